// A job is a run of LLVM that can be abandoned half way: see ../isolate.rs.
#pragma once

#include "shim.h"

#include <csetjmp>
#include <cstdint>

// A set of heap blocks, as a bit for each address at which one may start.
class Blocks {
  static constexpr uintptr_t Alignment = 8, RegionBytes = 1 << 20, BucketCount = 1024;

  struct Region {
    uintptr_t start;
    Region *next;
    uint64_t words[RegionBytes / Alignment / 64];
  };
  Region *buckets[BucketCount] = {};

  Region *&bucketOf(uintptr_t address) { return buckets[address / RegionBytes % BucketCount]; }
  Region *find(uintptr_t address);

public:
  ~Blocks();
  void add(void *block);
  // Returns whether it was there.
  bool remove(void *block);
  void freeAll();
};

struct Job {
  enum Ending { Returned, FatalError, OutOfMemory };

  Sink reason;
  // While this is not 0 the job may be changing LLVM's shared state, and what it allocates is not its own.
  unsigned locks;
  Blocks own;
  jmp_buf start;

  [[noreturn]] void abandon(Ending ending) { _longjmp(start, ending); }
};

extern __thread Job *presentJob;

// For an allocator that has failed. Abandons the thread's job if that is safe, and otherwise returns whether another
// try may succeed.
extern "C" bool ferricl_make_room(size_t bytes);
