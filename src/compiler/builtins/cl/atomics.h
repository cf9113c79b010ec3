// The atomic functions of OpenCL 1.x and of C11.

HELPER void fence_before(memory_order order, memory_scope scope) {
  if (ATOMIC_ORDER == __ATOMIC_RELAXED && order != memory_order_relaxed && order != memory_order_acquire)
    fence(order == memory_order_seq_cst ? order : memory_order_release, scope);
}

HELPER void fence_after(memory_order order, memory_scope scope) {
  if (ATOMIC_ORDER == __ATOMIC_RELAXED && order != memory_order_relaxed && order != memory_order_release)
    fence(memory_order_acquire, scope);
}

// The widest scope that memory of each address space can be seen in, unless a program asks for all devices.
#define REACH_global __MEMORY_SCOPE_DEVICE
#define REACH_generic __MEMORY_SCOPE_DEVICE
#define REACH_local __MEMORY_SCOPE_WRKGRP

// OpenCL 1.x

#define OLD_BINARY(NAME, OP, SPACE, T)                                                                                 \
  BUILTIN T NAME(volatile SPACE T *p, T value) {                                                                       \
    return __scoped_atomic_##OP((SPACE T *)p, value, ATOMIC_ORDER, REACH_##SPACE);                                     \
  }

#define OLD_FAMILY(PREFIX, SPACE, T)                                                                                   \
  OLD_BINARY(PREFIX##_add, fetch_add, SPACE, T)                                                                        \
  OLD_BINARY(PREFIX##_sub, fetch_sub, SPACE, T)                                                                        \
  OLD_BINARY(PREFIX##_min, fetch_min, SPACE, T)                                                                        \
  OLD_BINARY(PREFIX##_max, fetch_max, SPACE, T)                                                                        \
  OLD_BINARY(PREFIX##_and, fetch_and, SPACE, T)                                                                        \
  OLD_BINARY(PREFIX##_or, fetch_or, SPACE, T)                                                                          \
  OLD_BINARY(PREFIX##_xor, fetch_xor, SPACE, T)                                                                        \
  OLD_BINARY(PREFIX##_xchg, exchange_n, SPACE, T)                                                                      \
  BUILTIN T PREFIX##_inc(volatile SPACE T *p) { return PREFIX##_add(p, (T)1); }                                        \
  BUILTIN T PREFIX##_dec(volatile SPACE T *p) { return PREFIX##_add(p, (T)-1); }                                       \
  BUILTIN T PREFIX##_cmpxchg(volatile SPACE T *p, T expected, T value) {                                               \
    __scoped_atomic_compare_exchange_n((SPACE T *)p, &expected, value, false, ATOMIC_ORDER, ATOMIC_ORDER,              \
                                       REACH_##SPACE);                                                                 \
    return expected;                                                                                                   \
  }

#define OLD_IN(SPACE)                                                                                                  \
  OLD_FAMILY(atomic, SPACE, int)                                                                                       \
  OLD_FAMILY(atomic, SPACE, uint)                                                                                      \
  OLD_FAMILY(atom, SPACE, int)                                                                                         \
  OLD_FAMILY(atom, SPACE, uint)                                                                                        \
  OLD_FAMILY(atom, SPACE, long)                                                                                        \
  OLD_FAMILY(atom, SPACE, ulong)                                                                                       \
  BUILTIN float atomic_xchg(volatile SPACE float *p, float value) {                                                    \
    return as_float(atomic_xchg((volatile SPACE int *)p, as_int(value)));                                              \
  }

OLD_IN(global)
OLD_IN(local)
OLD_IN(generic)

// C11

// Given NAME_explicit with an order and a scope, defines the forms that leave them out.
#define DEFAULTS(R, NAME, PARAMETERS, ARGUMENTS)                                                                       \
  BUILTIN R NAME##_explicit(LIST PARAMETERS, memory_order order) {                                                     \
    return NAME##_explicit(LIST ARGUMENTS, order, memory_scope_device);                                                \
  }                                                                                                                    \
  BUILTIN R NAME(LIST PARAMETERS) { return NAME##_explicit(LIST ARGUMENTS, memory_order_seq_cst); }

// Calls a __scoped_atomic builtin, whose last argument is left out, between the fences that `order` asks for.
#define ORDERED(SPACE, OP, ...)                                                                                        \
  fence_before(order, scope);                                                                                          \
  __auto_type result = scope == memory_scope_all_devices                                                               \
                           ? __scoped_atomic_##OP(__VA_ARGS__, ATOMIC_ORDER, __MEMORY_SCOPE_SYSTEM)                    \
                           : __scoped_atomic_##OP(__VA_ARGS__, ATOMIC_ORDER, REACH_##SPACE);                           \
  fence_after(order, scope);

// T is the value's type, BITS the integer type that it is handled as, and OPERAND that of the second argument.
#define MODIFY(NAME, OP, SPACE, T, BITS, OPERAND)                                                                      \
  BUILTIN T NAME##_explicit(volatile SPACE atomic_##T *p, OPERAND value, memory_order order, memory_scope scope) {     \
    ORDERED(SPACE, OP, (SPACE BITS *)p, as_##BITS(value))                                                              \
    return as_##T((BITS)result);                                                                                       \
  }                                                                                                                    \
  DEFAULTS(T, NAME, (volatile SPACE atomic_##T * p, OPERAND value), (p, value))

#define COMPARE_EXCHANGE(NAME, SPACE, HOME, T, BITS)                                                                   \
  BUILTIN bool NAME##_explicit(volatile SPACE atomic_##T *p, HOME T *expected, T value, memory_order order,            \
                               memory_order failure, memory_scope scope) {                                             \
    BITS seen = as_##BITS(*expected);                                                                                  \
    ORDERED(SPACE, compare_exchange_n, (SPACE BITS *)p, &seen, as_##BITS(value), false, ATOMIC_ORDER)                  \
    if (!result) {                                                                                                     \
      if (order == memory_order_relaxed || order == memory_order_release)                                              \
        fence_after(failure, scope);                                                                                   \
      *expected = as_##T(seen);                                                                                        \
    }                                                                                                                  \
    return result;                                                                                                     \
  }                                                                                                                    \
  BUILTIN bool NAME##_explicit(volatile SPACE atomic_##T *p, HOME T *expected, T value, memory_order order,            \
                               memory_order failure) {                                                                 \
    return NAME##_explicit(p, expected, value, order, failure, memory_scope_device);                                   \
  }                                                                                                                    \
  BUILTIN bool NAME(volatile SPACE atomic_##T *p, HOME T *expected, T value) {                                         \
    return NAME##_explicit(p, expected, value, memory_order_seq_cst, memory_order_seq_cst);                            \
  }

#define EXPECTED_IN(HOME, SPACE, T, BITS)                                                                              \
  COMPARE_EXCHANGE(atomic_compare_exchange_strong, SPACE, HOME, T, BITS)                                               \
  COMPARE_EXCHANGE(atomic_compare_exchange_weak, SPACE, HOME, T, BITS)
#define EXPECTED_NAMED(...)                                                                                            \
  EXPECTED_IN(global, __VA_ARGS__) EXPECTED_IN(local, __VA_ARGS__) EXPECTED_IN(private, __VA_ARGS__)
#define EXPECTED_FOR_global(...) EXPECTED_NAMED(__VA_ARGS__)
#define EXPECTED_FOR_local(...) EXPECTED_NAMED(__VA_ARGS__)
#define EXPECTED_FOR_generic(...) EXPECTED_IN(generic, __VA_ARGS__)

#define ATOMIC_ACCESS(SPACE, T, BITS)                                                                                  \
  BUILTIN void atomic_init(volatile SPACE atomic_##T *p, T value) { *(volatile SPACE T *)p = value; }                  \
  BUILTIN T atomic_load_explicit(volatile SPACE atomic_##T *p, memory_order order, memory_scope scope) {               \
    ORDERED(SPACE, load_n, (SPACE BITS *)p)                                                                            \
    return as_##T((BITS)result);                                                                                       \
  }                                                                                                                    \
  DEFAULTS(T, atomic_load, (volatile SPACE atomic_##T * p), (p))                                                       \
  BUILTIN void atomic_store_explicit(volatile SPACE atomic_##T *p, T value, memory_order order, memory_scope scope) {  \
    fence_before(order, scope);                                                                                        \
    if (scope == memory_scope_all_devices)                                                                             \
      __scoped_atomic_store_n((SPACE BITS *)p, as_##BITS(value), ATOMIC_ORDER, __MEMORY_SCOPE_SYSTEM);                 \
    else                                                                                                               \
      __scoped_atomic_store_n((SPACE BITS *)p, as_##BITS(value), ATOMIC_ORDER, REACH_##SPACE);                         \
  }                                                                                                                    \
  DEFAULTS(void, atomic_store, (volatile SPACE atomic_##T * p, T value), (p, value))

#define ANY_TYPE(SPACE, T, BITS)                                                                                       \
  ATOMIC_ACCESS(SPACE, T, BITS)                                                                                        \
  MODIFY(atomic_exchange, exchange_n, SPACE, T, BITS, T)                                                               \
  EXPECTED_FOR_##SPACE(SPACE, T, BITS)

#define INTEGER_TYPE(SPACE, T)                                                                                         \
  ANY_TYPE(SPACE, T, T)                                                                                                \
  MODIFY(atomic_fetch_add, fetch_add, SPACE, T, T, T)                                                                  \
  MODIFY(atomic_fetch_sub, fetch_sub, SPACE, T, T, T)                                                                  \
  MODIFY(atomic_fetch_and, fetch_and, SPACE, T, T, T)                                                                  \
  MODIFY(atomic_fetch_or, fetch_or, SPACE, T, T, T)                                                                    \
  MODIFY(atomic_fetch_xor, fetch_xor, SPACE, T, T, T)                                                                  \
  MODIFY(atomic_fetch_min, fetch_min, SPACE, T, T, T)                                                                  \
  MODIFY(atomic_fetch_max, fetch_max, SPACE, T, T, T)

#define C11_IN(SPACE)                                                                                                  \
  INTEGER_TYPE(SPACE, int)                                                                                             \
  INTEGER_TYPE(SPACE, uint)                                                                                            \
  INTEGER_TYPE(SPACE, long)                                                                                            \
  INTEGER_TYPE(SPACE, ulong)                                                                                           \
  ANY_TYPE(SPACE, float, uint)                                                                                         \
  ANY_TYPE(SPACE, double, ulong)                                                                                       \
  /* atomic_uintptr_t moves by a ptrdiff_t. */                                                                         \
  MODIFY(atomic_fetch_add, fetch_add, SPACE, ulong, ulong, long)                                                       \
  MODIFY(atomic_fetch_sub, fetch_sub, SPACE, ulong, ulong, long)                                                       \
  BUILTIN bool atomic_flag_test_and_set_explicit(volatile SPACE atomic_flag *p, memory_order order,                    \
                                                 memory_scope scope) {                                                 \
    return atomic_exchange_explicit(p, 1, order, scope);                                                               \
  }                                                                                                                    \
  DEFAULTS(bool, atomic_flag_test_and_set, (volatile SPACE atomic_flag * p), (p))                                      \
  BUILTIN void atomic_flag_clear_explicit(volatile SPACE atomic_flag *p, memory_order order, memory_scope scope) {     \
    atomic_store_explicit(p, 0, order, scope);                                                                         \
  }                                                                                                                    \
  DEFAULTS(void, atomic_flag_clear, (volatile SPACE atomic_flag * p), (p))

C11_IN(global)
C11_IN(local)
C11_IN(generic)
