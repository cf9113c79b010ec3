// What only the CPU replaces in libclc: the native functions, fmin and fmax.

// libclc leaves the native functions to the C library.

FLOAT_1(native_sin, with_sign_of(x, near_sine(__builtin_fabsf(x), false)))
FLOAT_1(native_cos, near_sine(__builtin_fabsf(x), true))
FLOAT_1(native_tan, native_sin(x) / native_cos(x))

// As on the GPUs, results that would be subnormal may be zero. The rounding constant leaves the whole part in the low
// bits, as an exponent. Between 2^127.5 and the largest float, the result is infinite.
HELPER float quick_exp2_of_product(float x, float factor) {
  const float rounder = 0x1.8p23f + 127;
  x = within(x, -127 / factor, 128 / factor);
  float biased = FMA(x, factor, rounder);
  return exp2_of_fraction(FMA(x, factor, rounder - biased)) * as_float(as_uint(biased) << 23);
}

FLOAT_1(native_exp, quick_exp2_of_product(x, M_LOG2E_F))
FLOAT_1(native_exp2, quick_exp2_of_product(x, 1))
FLOAT_1(native_exp10, quick_exp2_of_product(x, 0x1.a934f0p+1f))
FLOAT_1(native_log, log(x))
FLOAT_1(native_log2, log2(x))
FLOAT_1(native_log10, log10(x))
FLOAT_2(native_powr, native_exp2(y * log2(x)))

// libclc's also order zeros of different signs, which takes twice the instructions.
#define EXTREMES(T)                                                                                                    \
  BUILTIN T fmax(T x, T y) { return x != x ? y : x < y ? y : x; }                                                      \
  BUILTIN T fmin(T x, T y) { return x != x ? y : y < x ? y : x; }
#define EXTREMES_OF(T) EXTREMES(T) EXTREMES(T##2) EXTREMES(T##3) EXTREMES(T##4) EXTREMES(T##8) EXTREMES(T##16)
EXTREMES_OF(float)
EXTREMES_OF(double)
