/* What the driver, Debian's static LLVM and its libstdc++ use of a glibc after 2.28. */
#include <malloc.h>
#include <stdint.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#pragma GCC visibility push(hidden)

/* False is always safe. */
char __libc_single_threaded;

pid_t gettid(void) { return syscall(SYS_gettid); }

uint32_t arc4random(void) {
  uint32_t bits = 0;
  return getrandom(&bits, sizeof bits, 0) == sizeof bits ? bits : __builtin_ia32_rdtsc();
}

/* LLVM's timers read only the bytes in use. */
struct mallinfo2 {
  size_t before[7], uordblks, after[2];
};
struct mallinfo2 mallinfo2(void) { return (struct mallinfo2){.uordblks = (unsigned)mallinfo().uordblks}; }
