// Sub-groups: consecutive linear ids, a warp, a wavefront or a vector of them.
//
// `members` names the lanes that take part. It is all of them for the functions that the whole sub-group has to
// reach, which then need not trust the hardware to have brought them together.

HELPER uint group_items(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }
HELPER uint in_sub_groups(uint items) { return (items + lane_count() - 1) / lane_count(); }

BUILTIN uint get_max_sub_group_size(void) { return lane_count(); }
BUILTIN uint get_sub_group_local_id(void) { return lane_id(); }
BUILTIN uint get_sub_group_id(void) { return first_in_sub_group(get_local_linear_id()) / lane_count(); }
BUILTIN uint get_num_sub_groups(void) { return in_sub_groups(group_items()); }
BUILTIN uint get_enqueued_num_sub_groups(void) {
  return in_sub_groups(get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2));
}
BUILTIN uint get_sub_group_size(void) {
  uint left = group_items() - get_sub_group_id() * lane_count();
  return left < lane_count() ? left : lane_count();
}

// `count` is at least 1.
HELPER Lanes lowest_lanes(uint count) { return ~(Lanes)0 >> (8 * sizeof(Lanes) - count); }
HELPER Lanes lanes_below(void) { return lowest_lanes(lane_id() + 1) >> 1; }
HELPER Lanes all_lanes(void) { return lowest_lanes(get_sub_group_size()); }
HELPER Lanes cluster_of(uint size) { return lowest_lanes(min(size, lane_count())) << (lane_id() & -size); }
// -1 if there is none.
HELPER int last_of(Lanes lanes) { return lane_count() <= 32 ? 31 - clz((uint)lanes) : 63 - clz((ulong)lanes); }
HELPER int first_of(Lanes lanes) { return last_of(lanes & -lanes); }

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  bool is_wider = scope != memory_scope_sub_group;
  is_wider ? fence(memory_order_release, scope) : COMPILER_FENCE();
  meet_lanes(all_lanes());
  is_wider ? fence(memory_order_acquire, scope) : COMPILER_FENCE();
}
BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) { sub_group_barrier(flags, memory_scope_sub_group); }

// Votes

BUILTIN int sub_group_any(int vote) { return ballot(vote, all_lanes()) != 0; }
BUILTIN int sub_group_all(int vote) { return ballot(!vote, all_lanes()) == 0; }
BUILTIN int sub_group_non_uniform_any(int vote) { return ballot(vote, active_lanes()) != 0; }
BUILTIN int sub_group_non_uniform_all(int vote) { return ballot(!vote, active_lanes()) == 0; }
BUILTIN int sub_group_elect(void) { return (active_lanes() & lanes_below()) == 0; }

HELPER uint4 as_ballot(Lanes lanes) { return (uint4)((uint)lanes, (uint)((ulong)lanes >> 32), 0, 0); }
HELPER Lanes lanes_in(uint4 ballot) { return as_ulong(ballot.xy) & lowest_lanes(lane_count()); }

BUILTIN uint4 sub_group_ballot(int vote) { return as_ballot(ballot(vote, active_lanes())); }
BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint lane) { return as_ulong(ballot.xy) >> lane & 1; }
BUILTIN int sub_group_inverse_ballot(uint4 ballot) { return sub_group_ballot_bit_extract(ballot, lane_id()); }
BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) { return popcount(lanes_in(ballot)); }
BUILTIN uint sub_group_ballot_inclusive_scan(uint4 b) { return popcount(lanes_in(b) & lowest_lanes(lane_id() + 1)); }
BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) { return popcount(lanes_in(ballot) & lanes_below()); }
BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) { return first_of(lanes_in(ballot)); }
BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) { return last_of(lanes_in(ballot)); }
BUILTIN uint4 get_sub_group_eq_mask(void) { return as_ballot((Lanes)1 << lane_id()); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return as_ballot(lanes_below()); }
BUILTIN uint4 get_sub_group_le_mask(void) { return as_ballot(lowest_lanes(lane_id() + 1)); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return as_ballot(all_lanes() & ~lanes_below()); }
BUILTIN uint4 get_sub_group_gt_mask(void) { return as_ballot(all_lanes() & ~lowest_lanes(lane_id() + 1)); }

// Values from other lanes

#define NARROW(T, BITS)                                                                                                \
  HELPER T from_lane(T x, uint lane, Lanes members) { return as_##T((BITS)read_lane(as_##BITS(x), lane, members)); }
#define WIDE(T)                                                                                                        \
  HELPER T from_lane(T x, uint lane, Lanes members) {                                                                  \
    return as_##T((uint2)(read_lane(as_uint2(x).x, lane, members), read_lane(as_uint2(x).y, lane, members)));          \
  }
NARROW(char, uchar) NARROW(uchar, uchar) NARROW(short, ushort) NARROW(ushort, ushort) NARROW(half, ushort)
NARROW(int, uint) NARROW(uint, uint) NARROW(float, uint) WIDE(long) WIDE(ulong) WIDE(double)

#define BROADCASTS(T)                                                                                                  \
  BUILTIN T sub_group_broadcast(T x, uint lane) { return from_lane(x, lane, all_lanes()); }                            \
  BUILTIN T sub_group_non_uniform_broadcast(T x, uint lane) { return from_lane(x, lane, active_lanes()); }

#define VECTOR_BROADCASTS(N, T)                                                                                        \
  HELPER T##N from_lane(T##N x, uint lane, Lanes members) {                                                            \
    for (int i = 0; i < N; i++)                                                                                        \
      x[i] = from_lane(x[i], lane, members);                                                                           \
    return x;                                                                                                          \
  }                                                                                                                    \
  BROADCASTS(T##N)

#define SHUFFLES(T, ...)                                                                                               \
  BROADCASTS(T)                                                                                                        \
  EACH_VECTOR(VECTOR_BROADCASTS, T)                                                                                    \
  BUILTIN T sub_group_shuffle(T x, uint lane) { return from_lane(x, lane, active_lanes()); }                           \
  BUILTIN T sub_group_shuffle_xor(T x, uint mask) { return sub_group_shuffle(x, lane_id() ^ mask); }                   \
  BUILTIN T sub_group_shuffle_up(T x, uint delta) { return sub_group_shuffle(x, lane_id() - delta); }                  \
  BUILTIN T sub_group_shuffle_down(T x, uint delta) { return sub_group_shuffle(x, lane_id() + delta); }                \
  BUILTIN T sub_group_broadcast_first(T x) { return sub_group_shuffle(x, first_of(active_lanes())); }                  \
  BUILTIN T sub_group_clustered_rotate(T x, int delta, uint size) {                                                    \
    return sub_group_shuffle(x, (lane_id() & -size) | ((lane_id() + delta) & (size - 1)));                             \
  }                                                                                                                    \
  BUILTIN T sub_group_rotate(T x, int delta) { return sub_group_clustered_rotate(x, delta, lane_count()); }            \
  BUILTIN int sub_group_non_uniform_all_equal(T x) { return sub_group_non_uniform_all(x == sub_group_broadcast_first(x)); }
EACH_NUMBER(SHUFFLES)

// Scans. OP is an expression of a and b, and NOTHING changes no value under it.

#define COMBINE(NAME, T, OP)                                                                                           \
  HELPER T combine_##NAME(T a, T b) { return OP; }

#define UNIFORM_SCANS(NAME, T, NOTHING)                                                                                \
  BUILTIN T sub_group_scan_inclusive_##NAME(T x) {                                                                     \
    for (uint gap = 1; gap < lane_count(); gap *= 2) {                                                                 \
      T before = from_lane(x, lane_id() - gap, all_lanes());                                                           \
      x = lane_id() >= gap ? combine_##NAME(before, x) : x;                                                            \
    }                                                                                                                  \
    return x;                                                                                                          \
  }                                                                                                                    \
  BUILTIN T sub_group_scan_exclusive_##NAME(T x) {                                                                     \
    T before = from_lane(sub_group_scan_inclusive_##NAME(x), lane_id() - 1, all_lanes());                              \
    return lane_id() ? before : NOTHING;                                                                               \
  }                                                                                                                    \
  BUILTIN T sub_group_reduce_##NAME(T x) {                                                                             \
    return sub_group_broadcast(sub_group_scan_inclusive_##NAME(x), get_sub_group_size() - 1);                          \
  }

// Each lane points at the nearest of its `peers` that it has not taken in yet, and so doubles its reach each round.
#define NON_UNIFORM_SCANS(NAME, T, NOTHING)                                                                            \
  HELPER T scan_##NAME(T x, Lanes members, Lanes peers, uint most) {                                                   \
    int next = last_of(peers & lanes_below());                                                                         \
    for (uint reach = 1; reach < most; reach *= 2) {                                                                   \
      T before = from_lane(x, next, members);                                                                          \
      int after_that = from_lane(next, next, members);                                                                 \
      x = next < 0 ? x : combine_##NAME(before, x);                                                                    \
      next = next < 0 ? next : after_that;                                                                             \
    }                                                                                                                  \
    return x;                                                                                                          \
  }                                                                                                                    \
  BUILTIN T sub_group_non_uniform_scan_inclusive_##NAME(T x) {                                                         \
    Lanes members = active_lanes();                                                                                    \
    return scan_##NAME(x, members, members, lane_count());                                                             \
  }                                                                                                                    \
  BUILTIN T sub_group_non_uniform_scan_exclusive_##NAME(T x) {                                                         \
    Lanes members = active_lanes();                                                                                    \
    T before = from_lane(scan_##NAME(x, members, members, lane_count()), last_of(members & lanes_below()), members);   \
    return members & lanes_below() ? before : NOTHING;                                                                 \
  }                                                                                                                    \
  BUILTIN T sub_group_clustered_reduce_##NAME(T x, uint size) {                                                        \
    Lanes members = active_lanes(), peers = members & cluster_of(size);                                                \
    return from_lane(scan_##NAME(x, members, peers, size), last_of(peers), members);                                   \
  }                                                                                                                    \
  BUILTIN T sub_group_non_uniform_reduce_##NAME(T x) { return sub_group_clustered_reduce_##NAME(x, lane_count()); }

#define OPERATION(NAME, T, OP, NOTHING)                                                                                \
  COMBINE(NAME, T, OP) NON_UNIFORM_SCANS(NAME, T, NOTHING) UNIFORM_SCANS(NAME, T, NOTHING)

// Integers wrap, as they would in whatever order they were combined.
#define INTEGER_OPERATIONS(T, LEAST, MOST)                                                                             \
  OPERATION(add, T, (ulong)a + (ulong)b, 0)                                                                            \
  OPERATION(min, T, a < b ? a : b, MOST)                                                                               \
  OPERATION(max, T, a > b ? a : b, LEAST)                                                                              \
  OPERATION(mul, T, (ulong)a * (ulong)b, 1)                                                                            \
  OPERATION(and, T, a & b, (T)-1)                                                                                      \
  OPERATION(or, T, a | b, 0)                                                                                           \
  OPERATION(xor, T, a ^ b, 0)
EACH_INTEGER(INTEGER_OPERATIONS)

#define FLOAT_OPERATIONS(T, LEAST, MOST)                                                                               \
  OPERATION(add, T, a + b, 0)                                                                                          \
  OPERATION(min, T, fmin(a, b), MOST)                                                                                  \
  OPERATION(max, T, fmax(a, b), LEAST)                                                                                 \
  OPERATION(mul, T, a * b, 1)
EACH_FLOAT(FLOAT_OPERATIONS)

#define LOGICAL(NAME)                                                                                                  \
  BUILTIN int sub_group_non_uniform_scan_inclusive_logical_##NAME(int x) {                                             \
    return sub_group_non_uniform_scan_inclusive_##NAME(x != 0);                                                        \
  }                                                                                                                    \
  BUILTIN int sub_group_non_uniform_scan_exclusive_logical_##NAME(int x) {                                             \
    return sub_group_non_uniform_scan_exclusive_##NAME(x != 0) & 1;                                                    \
  }                                                                                                                    \
  BUILTIN int sub_group_non_uniform_reduce_logical_##NAME(int x) { return sub_group_non_uniform_reduce_##NAME(x != 0); }\
  BUILTIN int sub_group_clustered_reduce_logical_##NAME(int x, uint size) {                                            \
    return sub_group_clustered_reduce_##NAME(x != 0, size);                                                            \
  }
LOGICAL(and) LOGICAL(or) LOGICAL(xor)
