// The work-item functions, over the launch header of abi.rs.

PER_DIMENSION(global_offset, 0)
PER_DIMENSION(global_size, 1)
PER_DIMENSION(local_size, 1)
PER_DIMENSION(enqueued_size, 1)
PER_DIMENSION(group_count, 1)
PER_DIMENSION(first_group, 0)
PER_DIMENSION(first_item, 0)
PURE ulong __ferricl_dimensions(void);

// The CPU has to see which kernels care for nothing but their global ids.
#ifdef HAS_GLOBAL_ID
PER_DIMENSION(global_id, 0)
#else
HELPER ulong global_id_of(uint d) { return first_item_of(d) + group_id_of(d) * local_size_of(d) + local_id_of(d); }
#endif

BUILTIN uint get_work_dim(void) { return __ferricl_dimensions(); }
BUILTIN size_t get_global_offset(uint d) { return global_offset_of(d); }
BUILTIN size_t get_global_size(uint d) { return global_size_of(d); }
BUILTIN size_t get_local_size(uint d) { return local_size_of(d); }
BUILTIN size_t get_enqueued_local_size(uint d) { return enqueued_size_of(d); }
BUILTIN size_t get_num_groups(uint d) { return group_count_of(d); }
BUILTIN size_t get_local_id(uint d) { return local_id_of(d); }
BUILTIN size_t get_group_id(uint d) { return first_group_of(d) + group_id_of(d); }
BUILTIN size_t get_global_id(uint d) { return global_id_of(d); }

BUILTIN size_t get_local_linear_id(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

HELPER size_t from_origin(uint d) { return get_global_id(d) - get_global_offset(d); }

BUILTIN size_t get_global_linear_id(void) {
  return (from_origin(2) * get_global_size(1) + from_origin(1)) * get_global_size(0) + from_origin(0);
}
