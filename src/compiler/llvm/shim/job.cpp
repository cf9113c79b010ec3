// Runs a job, and leaves it at a fatal error or when memory runs out.

#include "job.h"

#include <llvm/ADT/bit.h>
#include <llvm/Support/ErrorHandling.h>

#include <atomic>
#include <unistd.h>

__thread Job *presentJob;

Blocks::Region *Blocks::find(uintptr_t address) {
  Region *region = bucketOf(address);
  while (region && address - region->start >= RegionBytes)
    region = region->next;
  return region;
}

Blocks::~Blocks() {
  for (Region *region : buckets)
    while (region)
      free(std::exchange(region, region->next));
}

void Blocks::add(void *block) {
  auto address = reinterpret_cast<uintptr_t>(block);
  Region *region = find(address);
  if (!region) {
    Job *job = std::exchange(presentJob, nullptr);
    // The compiler takes it that `calloc` reads none of our variables.
    static void *(*volatile allocate)(size_t, size_t) = calloc;
    region = static_cast<Region *>(allocate(1, sizeof(Region)));
    presentJob = job;
    if (!region)
      job->abandon(Job::OutOfMemory);
    region->start = address / RegionBytes * RegionBytes;
    region->next = std::exchange(bucketOf(address), region);
  }
  uintptr_t bit = address % RegionBytes / Alignment;
  region->words[bit / 64] |= 1ull << bit % 64;
}

bool Blocks::remove(void *block) {
  auto address = reinterpret_cast<uintptr_t>(block);
  Region *region = find(address);
  uintptr_t bit = address % RegionBytes / Alignment;
  uint64_t found = region ? region->words[bit / 64] & 1ull << bit % 64 : 0;
  if (found)
    region->words[bit / 64] ^= found;
  return found;
}

void Blocks::freeAll() {
  for (Region *region : buckets)
    for (; region; region = region->next)
      for (uintptr_t index = 0; index < std::size(region->words); index++)
        for (uint64_t word = std::exchange(region->words[index], 0); word; word &= word - 1)
          free(reinterpret_cast<void *>(region->start + (index * 64 + llvm::countr_zero(word)) * Alignment));
}

static std::atomic<bool (*)(size_t)> spendReserve;

// LLVM exits the process if this returns.
static void onFatalError(void *, const char *reason, bool) {
  while (!presentJob)
    pause();
  presentJob->reason(reason);
  presentJob->abandon(Job::FatalError);
}

extern "C" void ferricl_watch_failures(bool (*spend)(size_t)) {
  spendReserve = spend;
  llvm::install_fatal_error_handler(onFatalError);
}

extern "C" bool ferricl_make_room(size_t bytes) {
  if (presentJob && !presentJob->locks)
    presentJob->abandon(Job::OutOfMemory);
  bool (*spend)(size_t) = spendReserve;
  return spend && spend(bytes);
}

// The job lies in the caller's frame, since a jump leaves this frame's own changed variables indeterminate.
[[gnu::noinline]] static Job::Ending attempt(Job &job, void (*body)(void *), void *data) {
  switch (_setjmp(job.start)) {
  case 0:
    body(data);
    return Job::Returned;
  case Job::FatalError:
    return Job::FatalError;
  default:
    return Job::OutOfMemory;
  }
}

// With `is_locked`, the body works on state that outlives it, and so none of its memory is freed.
extern "C" Job::Ending ferricl_run_job(void (*body)(void *), void *data, bool is_locked, Sink reason) {
  Job job{reason, is_locked, {}, {}};
  Job *outer = std::exchange(presentJob, &job);
  Job::Ending ending = attempt(job, body, data);
  presentJob = outer;
  if (ending != Job::Returned)
    job.own.freeAll();
  return ending;
}
