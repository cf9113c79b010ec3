// cl_khr_extended_bit_ops and cl_khr_integer_dot_product.

// A count of 0 is allowed, and then an offset of the whole width. Shifts count modulo the width, or that of an int.
#define BIT_FIELDS(N, T, S, U)                                                                                         \
  BUILTIN U##N bitfield_extract_unsigned(T##N base, uint offset, uint count) {                                         \
    return (U##N)(as_##U##N(base) >> (U)offset) & (U)low_bits(count);                                                  \
  }                                                                                                                    \
  BUILTIN S##N bitfield_extract_signed(T##N base, uint offset, uint count) {                                           \
    U##N highest = as_##U##N(base) << (U)(8 * sizeof(T) - offset - count);                                             \
    return count == 0 ? (S##N)0 : as_##S##N(highest) >> (S)(8 * sizeof(T) - count);                                    \
  }                                                                                                                    \
  BUILTIN T##N bitfield_insert(T##N base, T##N insert, uint offset, uint count) {                                      \
    U mask = (U)low_bits(count) << offset;                                                                             \
    return as_##T##N((U##N)((as_##U##N(base) & (U)~mask) | (as_##U##N(insert) << (U)offset & mask)));                  \
  }                                                                                                                    \
  BUILTIN T##N bit_reverse(T##N base) { return __builtin_elementwise_bitreverse(base); }

HELPER ulong low_bits(uint count) { return count == 0 ? 0 : ~0UL >> (64 - count); }

#define BIT_FIELDS_OF(S, U) EACH_WIDTH(BIT_FIELDS, S, S, U) EACH_WIDTH(BIT_FIELDS, U, S, U)
BIT_FIELDS_OF(char, uchar)
BIT_FIELDS_OF(short, ushort)
BIT_FIELDS_OF(int, uint)
BIT_FIELDS_OF(long, ulong)

// AMD's code generator finds its instructions by itself.
#ifndef BY_DP4A
#define BY_DP4A(SIGNS, a, b)
#define DECLARE_DP4A(SIGNS, NAME)
#endif

DECLARE_DP4A(uu, "u.u") DECLARE_DP4A(ss, "s.s") DECLARE_DP4A(us, "u.s") DECLARE_DP4A(su, "s.u")

// No product of four bytes overflows, so only the last addition saturates.
#define DOT_PRODUCTS(SIGNS, R, A, B)                                                                                   \
  BUILTIN R dot(A##4 a, B##4 b) {                                                                                      \
    BY_DP4A(SIGNS, as_uint(a), as_uint(b))                                                                             \
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;                                                              \
  }                                                                                                                    \
  BUILTIN R dot_acc_sat(A##4 a, B##4 b, R sum) { return __builtin_elementwise_add_sat(dot(a, b), sum); }               \
  BUILTIN R dot_4x8packed_##SIGNS##_##R(uint a, uint b) { return dot(as_##A##4(a), as_##B##4(b)); }                    \
  BUILTIN R dot_acc_sat_4x8packed_##SIGNS##_##R(uint a, uint b, R sum) {                                               \
    return dot_acc_sat(as_##A##4(a), as_##B##4(b), sum);                                                               \
  }
DOT_PRODUCTS(uu, uint, uchar, uchar)
DOT_PRODUCTS(ss, int, char, char)
DOT_PRODUCTS(us, int, uchar, char)
DOT_PRODUCTS(su, int, char, uchar)
