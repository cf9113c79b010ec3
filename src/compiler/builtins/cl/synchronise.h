// Barriers and fences.

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) { meet(flags, scope); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { meet(flags, memory_scope_work_group); }
BUILTIN void barrier(cl_mem_fence_flags flags) { meet(flags, memory_scope_work_group); }

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  if (order != memory_order_relaxed)
    fence(order, flags == CLK_LOCAL_MEM_FENCE ? memory_scope_work_group : scope);
}

// OpenCL 1.x gives these no scope, and programs use them to pass data between groups.
BUILTIN void mem_fence(cl_mem_fence_flags flags) {
  atomic_work_item_fence(flags, memory_order_acq_rel, memory_scope_device);
}
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) {
  atomic_work_item_fence(flags, memory_order_acquire, memory_scope_device);
}
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) {
  atomic_work_item_fence(flags, memory_order_release, memory_scope_device);
}

// A copy is done once every work-item has done its share.
BUILTIN void wait_group_events(int count, generic event_t *events) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
