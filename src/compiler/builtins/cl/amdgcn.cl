// The built-in overlay for AMD GPUs.

#include "common.h"

HELPER ulong local_id_of(uint d) {
  return BY_DIMENSION(d, __builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(),
                      __builtin_amdgcn_workitem_id_z(), 0);
}

HELPER ulong group_id_of(uint d) {
  return BY_DIMENSION(d, __builtin_amdgcn_workgroup_id_x(), __builtin_amdgcn_workgroup_id_y(),
                      __builtin_amdgcn_workgroup_id_z(), 0);
}

#define ATOMIC_ORDER __ATOMIC_RELAXED

// The builtin takes literals only.
#define FENCE_IN(SCOPE)                                                                                                \
  (order == memory_order_acquire   ? __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, SCOPE)                                   \
   : order == memory_order_release ? __builtin_amdgcn_fence(__ATOMIC_RELEASE, SCOPE)                                   \
                                   : __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, SCOPE))

HELPER void fence(memory_order order, memory_scope scope) {
  if (scope == memory_scope_all_devices)
    FENCE_IN("");
  else if (scope == memory_scope_device)
    FENCE_IN("agent");
  else
    FENCE_IN("workgroup");
}

HELPER void meet(cl_mem_fence_flags flags, memory_scope scope) {
  if (flags == CLK_LOCAL_MEM_FENCE) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
  } else {
    fence(memory_order_release, scope);
    __builtin_amdgcn_s_barrier();
    fence(memory_order_acquire, scope);
  }
}

#include "library.h"
