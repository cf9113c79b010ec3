// cl_ext_float_atomics, on the macros of atomics.h.

typedef enum { UPDATE_EXCHANGE, UPDATE_ADD, UPDATE_SUB, UPDATE_MIN, UPDATE_MAX } Update;

// A sum that is no number keeps an operand's payload, so that devices that share a half agree on its bits.
HELPER half sum_of(half x, half y) {
  return x + y == x + y ? x + y : as_half((ushort)(0x200 | (x != x ? as_ushort(x) : y != y ? as_ushort(y) : 0xfc00)));
}
HELPER float sum_of(float x, float y) { return x + y; }

#define UPDATED(T)                                                                                                     \
  HELPER T updated(T old, Update update, T value) {                                                                    \
    return update == UPDATE_ADD   ? sum_of(old, value)                                                                 \
           : update == UPDATE_SUB ? sum_of(old, isnan(value) ? value : -value)                                         \
           : update == UPDATE_MIN ? fmin(old, value)                                                                   \
           : update == UPDATE_MAX ? fmax(old, value)                                                                   \
                                  : value;                                                                             \
  }
UPDATED(half)
UPDATED(float)

HELPER half half_in(uint word, uint shift) { return as_half((ushort)(word >> shift)); }
HELPER uint with_half(uint word, uint shift, half x) {
  return (word & ~(0xffffu << shift)) | (uint)as_ushort(x) << shift;
}

HELPER bool replace(volatile generic atomic_uint *word, generic uint *seen, uint new, memory_scope scope) {
  return atomic_compare_exchange_strong_explicit(word, seen, new, memory_order_relaxed, memory_order_relaxed, scope);
}

// Exchanges the word that holds a half until nobody else has. LLVM 22's own loop for that loses updates where it knows
// the word's alignment: it never looks at the half again.
//
// Of all who try at once only one succeeds, so a thousand lanes would need a thousand round trips to memory. Instead,
// in each round the last lane that waits leads those with the same half. They apply their operands in the order of
// their lanes, and the leader stores the outcome for all. The other lanes try alone.
HELPER half update_together(volatile generic atomic_uint *word, uint shift, Update update, half value,
                            memory_order order, memory_scope scope) {
  Lanes present = active_lanes();
  meet_lanes(present);
  fence_before(order, scope);
  uint seen = atomic_load_explicit(word, memory_order_relaxed, scope);
  // A private address is another half in each lane.
  uint manner = (is_private((generic void *)word) ? lane_id() << 16 : 0) | scope << 8 | shift;
  half old = 0;
  bool is_done = false;
  for (Lanes waiting = present; waiting; waiting = ballot(!is_done, present)) {
    uint leader = last_of(waiting), seen_by_leader = from_lane(seen, leader, present);
    bool has_word = from_lane((ulong)word, leader, present) == (ulong)word;
    bool is_member = from_lane(manner, leader, present) == manner && has_word && !is_done;
    if (!is_done)
      old = half_in(is_member ? seen_by_leader : seen, shift);
    for (Lanes rest = ballot(is_member, present); rest & rest - 1; rest &= rest - 1) {
      half earlier = from_lane(value, first_of(rest), present);
      if (is_member && first_of(rest) < lane_id())
        old = updated(old, update, earlier);
    }
    if (!is_done && (!is_member || lane_id() == leader))
      is_done = replace(word, &seen, with_half(seen, shift, updated(old, update, value)), scope);
    is_done |= from_lane((uint)is_done, leader, present) && is_member;
  }
  fence_after(order, scope);
  meet_lanes(present);
  return old;
}

#define HALF_MODIFY(NAME, UPDATE, SPACE)                                                                               \
  BUILTIN half NAME##_explicit(volatile SPACE atomic_half *p, half value, memory_order order, memory_scope scope) {    \
    uint skipped = (size_t)p % 4, shift = 8 * skipped;                                                                 \
    volatile SPACE atomic_uint *word = (volatile SPACE atomic_uint *)((volatile SPACE char *)p - skipped);             \
    if (LANES_CONTEND)                                                                                                 \
      return update_together(word, shift, UPDATE, value, order, scope);                                                \
    if (UPDATE == UPDATE_EXCHANGE) {                                                                                   \
      ORDERED(SPACE, exchange_n, (SPACE ushort *)p, as_ushort(value))                                                  \
      return as_half((ushort)result);                                                                                  \
    }                                                                                                                  \
    for (uint seen = atomic_load_explicit(word, memory_order_relaxed, scope);;) {                                      \
      uint changed = with_half(seen, shift, updated(half_in(seen, shift), UPDATE, value));                             \
      if (atomic_compare_exchange_strong_explicit(word, &seen, changed, order, memory_order_relaxed, scope))           \
        return half_in(seen, shift);                                                                                   \
    }                                                                                                                  \
  }                                                                                                                    \
  DEFAULTS(half, NAME, (volatile SPACE atomic_half * p, half value), (p, value))

// An addend of this size gives the same sum whether or not subnormals are flushed.
HELPER bool is_native(Update update, float value) {
  return FLOAT_ATOMICS_ARE_EXACT || update == UPDATE_MIN || update == UPDATE_MAX || __builtin_fabsf(value) >= 0x1p-100f;
}

#define FLOAT_MODIFY(NAME, OP, UPDATE, SPACE)                                                                          \
  BUILTIN float NAME##_explicit(volatile SPACE atomic_float *p, float value, memory_order order, memory_scope scope) { \
    if (is_native(UPDATE, value)) {                                                                                    \
      ORDERED(SPACE, OP, (SPACE float *)p, value)                                                                      \
      return result;                                                                                                   \
    }                                                                                                                  \
    /* Adding a zero can change only -0, so it needs no second try. */                                                 \
    for (float old = value == 0 ? -0.0f : atomic_load_explicit(p, memory_order_relaxed, scope);;)                      \
      if (atomic_compare_exchange_strong_explicit(p, &old, updated(old, UPDATE, value), order, memory_order_relaxed,   \
                                                  scope) || value == 0)                                                \
        return old;                                                                                                    \
  }                                                                                                                    \
  DEFAULTS(float, NAME, (volatile SPACE atomic_float * p, float value), (p, value))

#define ARITHMETIC(OP, UPDATE, SPACE)                                                                                  \
  HALF_MODIFY(atomic_##OP, UPDATE, SPACE)                                                                              \
  FLOAT_MODIFY(atomic_##OP, OP, UPDATE, SPACE)                                                                         \
  MODIFY(atomic_##OP, OP, SPACE, double, double, double)

// Clang declares these two with an atomic type for their value.
#define AS_CLANG_HAS_IT(R, NAME, SPACE)                                                                                \
  HELPER R half_##NAME(volatile SPACE atomic_half *p, atomic_half *x, memory_order order, memory_scope scope) {        \
    return NAME##_explicit(p, *(half *)x, order, scope);                                                               \
  }                                                                                                                    \
  BUILTIN R NAME##_explicit(volatile SPACE atomic_half *p, atomic_half x, memory_order order, memory_scope scope) {    \
    return half_##NAME(p, &x, order, scope);                                                                           \
  }                                                                                                                    \
  BUILTIN R NAME##_explicit(volatile SPACE atomic_half *p, atomic_half x, memory_order order) {                        \
    return half_##NAME(p, &x, order, memory_scope_device);                                                             \
  }                                                                                                                    \
  BUILTIN R NAME(volatile SPACE atomic_half *p, atomic_half x) {                                                       \
    return half_##NAME(p, &x, memory_order_seq_cst, memory_scope_device);                                              \
  }

#define FLOAT_ATOMICS_IN(SPACE)                                                                                        \
  ATOMIC_ACCESS(SPACE, half, ushort)                                                                                   \
  EXPECTED_FOR_##SPACE(SPACE, half, ushort)                                                                            \
  HALF_MODIFY(atomic_exchange, UPDATE_EXCHANGE, SPACE)                                                                 \
  AS_CLANG_HAS_IT(void, atomic_store, SPACE)                                                                           \
  AS_CLANG_HAS_IT(half, atomic_exchange, SPACE)                                                                        \
  ARITHMETIC(fetch_add, UPDATE_ADD, SPACE)                                                                             \
  ARITHMETIC(fetch_sub, UPDATE_SUB, SPACE)                                                                             \
  ARITHMETIC(fetch_min, UPDATE_MIN, SPACE)                                                                             \
  ARITHMETIC(fetch_max, UPDATE_MAX, SPACE)

FLOAT_ATOMICS_IN(global)
FLOAT_ATOMICS_IN(local)
FLOAT_ATOMICS_IN(generic)
