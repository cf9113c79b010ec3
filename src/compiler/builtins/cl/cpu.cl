// The built-in overlay for the CPU, where one thread runs all work-items of a group in turn.

#include "common.h"

PER_DIMENSION(local_id, 0)
PER_DIMENSION(group_id, 0)
__attribute__((convergent)) void __ferricl_barrier(void);

#define ATOMIC_ORDER __ATOMIC_SEQ_CST

HELPER void fence(memory_order order, memory_scope scope) {
  if (scope != memory_scope_device && scope != memory_scope_all_devices)
    COMPILER_FENCE();
  else if (order == memory_order_seq_cst)
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
  else
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

HELPER void meet(cl_mem_fence_flags flags, memory_scope scope) {
  fence(memory_order_release, scope);
  __ferricl_barrier();
  fence(memory_order_acquire, scope);
}

#include "library.h"
