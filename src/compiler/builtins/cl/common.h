// What every file of the overlay uses. Each target's .cl file defines its primitives, then includes library.h.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define BUILTIN __attribute__((overloadable, always_inline))
#define HELPER static inline __attribute__((overloadable, always_inline))
#define PURE __attribute__((const))

// A value per dimension, which a pass of the compiler supplies. NAME_of(d) is OUTSIDE for d above 2.
#define PER_DIMENSION(NAME, OUTSIDE)                                                                                   \
  PURE ulong __ferricl_##NAME##_0(void);                                                                               \
  PURE ulong __ferricl_##NAME##_1(void);                                                                               \
  PURE ulong __ferricl_##NAME##_2(void);                                                                               \
  HELPER ulong NAME##_of(uint d) {                                                                                     \
    return BY_DIMENSION(d, __ferricl_##NAME##_0(), __ferricl_##NAME##_1(), __ferricl_##NAME##_2(), OUTSIDE);           \
  }
#define BY_DIMENSION(D, X, Y, Z, OUTSIDE) ((D) == 0 ? (X) : (D) == 1 ? (Y) : (D) == 2 ? (Z) : (OUTSIDE))

#define LIST(...) __VA_ARGS__

// M(N, ...) for each vector's width, and with no N for a scalar.
#define EACH_VECTOR(M, ...) M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
#define EACH_WIDTH(M, ...) M(, __VA_ARGS__) EACH_VECTOR(M, __VA_ARGS__)

// M(T, LEAST, MOST) for each type.
#define EACH_WIDE_INTEGER(M)                                                                                           \
  M(int, INT_MIN, INT_MAX) M(uint, 0, UINT_MAX) M(long, LONG_MIN, LONG_MAX) M(ulong, 0, ULONG_MAX)
#define EACH_INTEGER(M)                                                                                                \
  M(char, CHAR_MIN, CHAR_MAX) M(uchar, 0, UCHAR_MAX) M(short, SHRT_MIN, SHRT_MAX) M(ushort, 0, USHRT_MAX)              \
  EACH_WIDE_INTEGER(M)
#define EACH_FLOAT(M) M(half, -INFINITY, INFINITY) M(float, -INFINITY, INFINITY) M(double, -INFINITY, INFINITY)
#define EACH_NUMBER(M) EACH_INTEGER(M) EACH_FLOAT(M)

// The vector overloads of a function, lane by lane from the scalar one.
#define VECTORS_OF_1(R, NAME, A)                                                                                       \
  BUILTIN R##2 NAME(A##2 a) { return (R##2)(NAME(a.x), NAME(a.y)); }                                                   \
  BUILTIN R##3 NAME(A##3 a) { return (R##3)(NAME(a.xy), NAME(a.z)); }                                                  \
  BUILTIN R##4 NAME(A##4 a) { return (R##4)(NAME(a.lo), NAME(a.hi)); }                                                 \
  BUILTIN R##8 NAME(A##8 a) { return (R##8)(NAME(a.lo), NAME(a.hi)); }                                                 \
  BUILTIN R##16 NAME(A##16 a) { return (R##16)(NAME(a.lo), NAME(a.hi)); }

#define VECTORS_OF_2(R, NAME, A, B)                                                                                    \
  BUILTIN R##2 NAME(A##2 a, B##2 b) { return (R##2)(NAME(a.x, b.x), NAME(a.y, b.y)); }                                 \
  BUILTIN R##3 NAME(A##3 a, B##3 b) { return (R##3)(NAME(a.xy, b.xy), NAME(a.z, b.z)); }                               \
  BUILTIN R##4 NAME(A##4 a, B##4 b) { return (R##4)(NAME(a.lo, b.lo), NAME(a.hi, b.hi)); }                             \
  BUILTIN R##8 NAME(A##8 a, B##8 b) { return (R##8)(NAME(a.lo, b.lo), NAME(a.hi, b.hi)); }                             \
  BUILTIN R##16 NAME(A##16 a, B##16 b) { return (R##16)(NAME(a.lo, b.lo), NAME(a.hi, b.hi)); }

#define VECTORS_OF_3(R, NAME, A, B, C)                                                                                 \
  BUILTIN R##2 NAME(A##2 a, B##2 b, C##2 c) { return (R##2)(NAME(a.x, b.x, c.x), NAME(a.y, b.y, c.y)); }               \
  BUILTIN R##3 NAME(A##3 a, B##3 b, C##3 c) { return (R##3)(NAME(a.xy, b.xy, c.xy), NAME(a.z, b.z, c.z)); }            \
  BUILTIN R##4 NAME(A##4 a, B##4 b, C##4 c) { return (R##4)(NAME(a.lo, b.lo, c.lo), NAME(a.hi, b.hi, c.hi)); }         \
  BUILTIN R##8 NAME(A##8 a, B##8 b, C##8 c) { return (R##8)(NAME(a.lo, b.lo, c.lo), NAME(a.hi, b.hi, c.hi)); }         \
  BUILTIN R##16 NAME(A##16 a, B##16 b, C##16 c) { return (R##16)(NAME(a.lo, b.lo, c.lo), NAME(a.hi, b.hi, c.hi)); }

// Defines a function of floats for every width.
#define FLOAT_1(NAME, BODY)                                                                                            \
  BUILTIN float NAME(float x) { return BODY; }                                                                         \
  VECTORS_OF_1(float, NAME, float)
#define DOUBLE_1(NAME, BODY)                                                                                           \
  BUILTIN double NAME(double x) { return BODY; }                                                                       \
  VECTORS_OF_1(double, NAME, double)
#define FLOAT_2(NAME, BODY)                                                                                            \
  BUILTIN float NAME(float x, float y) { return BODY; }                                                                \
  VECTORS_OF_2(float, NAME, float, float)

// scale() for a target with no such instruction: the power is split, so that each factor is a normal number. Adding
// 1.5 * 2^23 leaves it in the low bits, where a conversion would be undefined for NaN.
HELPER float scale_in_two_steps(float x, float power) {
  int n = as_int(power + 0x1.8p23f) - as_int(0x1.8p23f), first = n >> 1;
  return x * as_float((uint)(first + 127) << 23) * as_float((uint)(n - first + 127) << 23);
}

// Keeps the optimiser from moving memory accesses past this point. It has no machine code.
#define COMPILER_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)
