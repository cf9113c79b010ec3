// Math functions for a processor that has only arithmetic, written so that they vectorise like any other code.

// A power's logarithm is taken in double precision, since y magnifies its error.
HELPER float power_of_magnitude(float x, float y) {
  double a = __builtin_fabsf(x), power, m = split_at(2.0 / 3, a, &power), s = (m - 1) / (m + 1), z = s * s;
  double p = (0x1.64c10a065c645p-2 * z + 0x1.a51343e1b8f4fp-2) * z + 0x1.2778a5e3d52d6p-1;
  double log2 = ((p * z + 0x1.ec709b576b095p-1) * z + 0x1.71547652d828bp+1) * s + power;
  log2 = a < INFINITY ? log2 : a;
  double t = y * (a == 0 ? -INFINITY : log2);
  t = t < -151 ? -151 : t;
  t = t > 129 ? 129 : t;
  return scale(exp2_of_fraction(t - RINT(t)), RINT(t));
}

POWERS(float, uint)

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
