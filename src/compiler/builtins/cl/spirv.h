// What the SPIR-V reader calls beside OpenCL C's own functions. A module may work out a scope or an order as it runs.

BUILTIN memory_scope __spirv_scope(uint scope) {
  return scope == 0   ? memory_scope_all_devices
         : scope == 1 ? memory_scope_device
         : scope == 2 ? memory_scope_work_group
         : scope == 3 ? memory_scope_sub_group
                      : memory_scope_work_item;
}

BUILTIN memory_order __spirv_order(uint semantics) {
  return semantics & 0x10  ? memory_order_seq_cst
         : semantics & 0x8 ? memory_order_acq_rel
         : semantics & 0x4 ? memory_order_release
         : semantics & 0x2 ? memory_order_acquire
                           : memory_order_relaxed;
}

BUILTIN cl_mem_fence_flags __spirv_fence_flags(uint semantics) {
  return (semantics & 0x100 ? CLK_LOCAL_MEM_FENCE : 0) | (semantics & 0x200 ? CLK_GLOBAL_MEM_FENCE : 0) |
         (semantics & 0x800 ? CLK_IMAGE_MEM_FENCE : 0);
}

// Returns what was there.
#define EXCHANGE_IF_EQUAL(SPACE, T)                                                                                    \
  BUILTIN T __spirv_compare_exchange(volatile SPACE atomic_##T *p, T value, T expected, memory_order order,            \
                                     memory_order failure, memory_scope scope) {                                       \
    atomic_compare_exchange_strong_explicit(p, &expected, value, order, failure, scope);                               \
    return expected;                                                                                                   \
  }
#define EXCHANGES_IN(SPACE) EXCHANGE_IF_EQUAL(SPACE, int) EXCHANGE_IF_EQUAL(SPACE, long)
EXCHANGES_IN(global)
EXCHANGES_IN(local)
EXCHANGES_IN(generic)
