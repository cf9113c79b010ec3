// Functions of a whole work-group: each sub-group leaves its part in local memory, and all read the parts in order.

// Eight bytes for each sub-group that a group can have. A pass of the compiler supplies it.
PURE local void *__ferricl_parts(void);

// The last barrier lets the next collective use the same memory.
#define GROUP_BROADCAST(T)                                                                                             \
  BUILTIN T work_group_broadcast(T x, size_t i, size_t j, size_t k) {                                                  \
    local T *shared = __ferricl_parts();                                                                               \
    if (get_local_linear_id() == (k * get_local_size(1) + j) * get_local_size(0) + i)                                  \
      *shared = x;                                                                                                     \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                                      \
    x = *shared;                                                                                                       \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                                      \
    return x;                                                                                                          \
  }                                                                                                                    \
  BUILTIN T work_group_broadcast(T x, size_t i, size_t j) { return work_group_broadcast(x, i, j, 0); }                 \
  BUILTIN T work_group_broadcast(T x, size_t i) { return work_group_broadcast(x, i, 0, 0); }

#define GROUP_SCANS(NAME, T, NOTHING)                                                                                  \
  /* The first `count` sub-groups together, given each one's inclusive scan. */                                        \
  HELPER T parts_##NAME(T scanned, uint count) {                                                                       \
    local T *parts = __ferricl_parts();                                                                                \
    if (lane_id() == get_sub_group_size() - 1)                                                                         \
      parts[get_sub_group_id()] = scanned;                                                                             \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                                      \
    T all = count ? parts[0] : NOTHING;                                                                                \
    for (uint i = 1; i < count; i++)                                                                                   \
      all = combine_##NAME(all, parts[i]);                                                                             \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                                      \
    return all;                                                                                                        \
  }                                                                                                                    \
  BUILTIN T work_group_reduce_##NAME(T x) {                                                                            \
    return parts_##NAME(sub_group_scan_inclusive_##NAME(x), get_num_sub_groups());                                     \
  }                                                                                                                    \
  BUILTIN T work_group_scan_inclusive_##NAME(T x) {                                                                    \
    x = sub_group_scan_inclusive_##NAME(x);                                                                            \
    return combine_##NAME(parts_##NAME(x, get_sub_group_id()), x);                                                     \
  }                                                                                                                    \
  BUILTIN T work_group_scan_exclusive_##NAME(T x) {                                                                    \
    x = sub_group_scan_inclusive_##NAME(x);                                                                            \
    T before = from_lane(x, lane_id() - 1, all_lanes()), others = parts_##NAME(x, get_sub_group_id());                 \
    return lane_id() ? combine_##NAME(others, before) : others;                                                        \
  }

// Only SPIR-V has the products, the bitwise operations and the narrow integers.
#define COLLECTIVES(T, LEAST, MOST)                                                                                    \
  GROUP_BROADCAST(T) GROUP_SCANS(add, T, 0) GROUP_SCANS(mul, T, 1) GROUP_SCANS(min, T, MOST) GROUP_SCANS(max, T, LEAST)
#define BITWISE_COLLECTIVES(T, ...) GROUP_SCANS(and, T, (T)-1) GROUP_SCANS(or, T, 0) GROUP_SCANS(xor, T, 0)
EACH_NUMBER(COLLECTIVES)
EACH_INTEGER(BITWISE_COLLECTIVES)

BUILTIN int work_group_any(int vote) { return parts_max(sub_group_any(vote), get_num_sub_groups()); }
BUILTIN int work_group_all(int vote) { return parts_min(sub_group_all(vote), get_num_sub_groups()); }
