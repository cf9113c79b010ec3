// What only the CPU replaces in libclc: the native functions, fmin and fmax.

// libclc leaves the native functions to the C library.

FLOAT_1(native_sin, with_sign_of(x, near_sine(__builtin_fabsf(x), false)))
FLOAT_1(native_cos, near_sine(__builtin_fabsf(x), true))
FLOAT_1(native_tan, native_sin(x) / native_cos(x))
FLOAT_1(native_exp, exp(x))
FLOAT_1(native_exp2, exp2(x))
FLOAT_1(native_exp10, exp10(x))
FLOAT_1(native_log, log(x))
FLOAT_1(native_log2, log2(x))
FLOAT_1(native_log10, log10(x))
FLOAT_2(native_powr, exp2(y * log2(x)))

// libclc's also order zeros of different signs, which takes twice the instructions.
#define EXTREMES(T)                                                                                                    \
  BUILTIN T fmax(T x, T y) { return x != x ? y : x < y ? y : x; }                                                      \
  BUILTIN T fmin(T x, T y) { return x != x ? y : y < x ? y : x; }
#define EXTREMES_OF(T) EXTREMES(T) EXTREMES(T##2) EXTREMES(T##3) EXTREMES(T##4) EXTREMES(T##8) EXTREMES(T##16)
EXTREMES_OF(float)
EXTREMES_OF(double)
