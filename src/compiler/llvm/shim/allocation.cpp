// Notes which blocks a job has allocated, so that they can be freed if it is abandoned. The linker's --wrap (see
// icd/build.rs) sends this library's calls here. Rust's allocator goes past them.
//
// LLVM runs jobs on several threads at once. So whatever one adds to the state that they share, it adds under a mutex,
// a `call_once` or the guard of a static variable. All else that it allocates is its own.

#include "job.h"

#include <pthread.h>

extern "C" {
void *__real_malloc(size_t);
void *__real_calloc(size_t, size_t);
void *__real_realloc(void *, size_t);
void *__real_aligned_alloc(size_t, size_t);
void __real_free(void *);
int __real_pthread_mutex_lock(pthread_mutex_t *);
int __real_pthread_mutex_unlock(pthread_mutex_t *);
int __real_pthread_once(pthread_once_t *, void (*)());
int __real___cxa_guard_acquire(uint64_t *);
void __real___cxa_guard_release(uint64_t *);
}

namespace {

template <typename Attempt> void *persist(size_t bytes, Attempt attempt) {
  void *block = attempt();
  if (block || !bytes || (ferricl_make_room(bytes) && (block = attempt())) || !presentJob)
    return block;
  presentJob->abandon(Job::OutOfMemory);
}

template <typename Attempt> void *allocate(size_t bytes, Attempt attempt) {
  void *block = persist(bytes, attempt);
  if (Job *job = presentJob; job && block && !job->locks)
    job->own.add(block);
  return block;
}

void countLocks(int change) {
  if (Job *job = presentJob; job && (change > 0 || job->locks > 0))
    job->locks += change;
}

} // namespace

extern "C" {

void *__wrap_malloc(size_t bytes) {
  return allocate(bytes, [&] { return __real_malloc(bytes); });
}

void *__wrap_calloc(size_t count, size_t size) {
  return allocate(count * size, [&] { return __real_calloc(count, size); });
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
  return allocate(bytes, [&] { return __real_aligned_alloc(alignment, bytes); });
}

void *__wrap_realloc(void *old, size_t bytes) {
  if (!old)
    return __wrap_malloc(bytes);
  void *block = persist(bytes, [&] { return __real_realloc(old, bytes); });
  if (Job *job = presentJob; job && job->own.remove(old) && block)
    job->own.add(block);
  return block;
}

void __wrap_free(void *block) {
  if (Job *job = presentJob)
    job->own.remove(block);
  __real_free(block);
}

int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex) {
  countLocks(1);
  return __real_pthread_mutex_lock(mutex);
}

int __wrap_pthread_mutex_unlock(pthread_mutex_t *mutex) {
  countLocks(-1);
  return __real_pthread_mutex_unlock(mutex);
}

int __wrap_pthread_once(pthread_once_t *once, void (*initialise)()) {
  countLocks(1);
  int status = __real_pthread_once(once, initialise);
  countLocks(-1);
  return status;
}

int __wrap___cxa_guard_acquire(uint64_t *guard) {
  int isFirst = __real___cxa_guard_acquire(guard);
  if (isFirst)
    countLocks(1);
  return isFirst;
}

void __wrap___cxa_guard_release(uint64_t *guard) {
  countLocks(-1);
  __real___cxa_guard_release(guard);
}
}
