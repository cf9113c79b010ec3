// Math functions that use no table, unlike libclc's, and branch only for rare arguments. Each polynomial is a minimax
// fit of the relative error.

// The coefficients go from the constant upwards.
#define POLYNOMIAL(x, ...)                                                                                             \
  ({                                                                                                                   \
    const __typeof__(x) at = x, factors[] = {__VA_ARGS__};                                                             \
    int degree = sizeof factors / sizeof at - 1;                                                                       \
    __typeof__(x) sum = factors[degree];                                                                               \
    _Pragma("unroll") while (degree > 0) sum = FMA(sum, at, factors[--degree]);                                        \
    sum;                                                                                                               \
  })

// Exponentials

// Adding 1.5 * 2^52 leaves a whole number in the low bits.
HELPER double two_to(double whole) { return as_double(as_ulong(whole + (0x1.8p52 + 1023)) << 52); }

BUILTIN double exp(double x) {
  x = x < -746 ? -746 : x;
  x = x > 710 ? 710 : x;
  double whole = RINT(x * M_LOG2E), part = RINT(whole * 0.5);
  double r = FMA(whole, -0x1.abc9e3b39803fp-56, FMA(whole, -M_LN2, x)), r2 = r * r;
  // Two chains, of the even powers and the odd ones, halve the latency.
  double even = ((0x1.28ad77c288d96p-22 * r2 + 0x1.a0199a04ee361p-16) * r2 + 0x1.6c16c1842dc40p-10) * r2;
  double odd = ((0x1.ad8b02922f5f0p-26 * r2 + 0x1.71df1e18ce491p-19) * r2 + 0x1.a01a012d7fbe8p-13) * r2;
  even = (even + 0x1.5555555550867p-5) * r2 + 0x1.000000000000ap-1;
  odd = (odd + 0x1.11111111272fep-7) * r2 + 0x1.55555555554fcp-3;
  return (((odd * r + even) * r2 + r) + 1) * two_to(part) * two_to(whole - part);
}
VECTORS_OF_1(double, exp, double)

// Logarithms

// log(1 + m) - m, for m within a third of zero.
HELPER float rest_of_logarithm(float m) {
  return m * m * POLYNOMIAL(m, -0x1.ffffd4p-2f, 0x1.555500p-2f, -0x1.0014b2p-2f, 0x1.99d21ap-3f, -0x1.502ceep-3f,
                            0x1.1ebf50p-3f, -0x1.3b43b0p-3f, 0x1.1ec386p-3f);
}

// x is 2^power * (1 + m).
HELPER float logarithm(float x, float of_two, float of_e) {
  bool is_tiny = x < FLT_MIN;
  uint bits = as_uint(is_tiny ? x * 0x1p23f : x), exponent = (bits - as_uint(2.0f / 3)) & 0xff800000;
  float m = as_float(bits - exponent) - 1, power = ((int)exponent >> 23) - (is_tiny ? 23 : 0);
  float result = FMA(power, of_two, FMA(m, of_e, rest_of_logarithm(m) * of_e));
  result = x < INFINITY ? result : x;
  result = x == 0 ? -INFINITY : result;
  return x < 0 ? NAN : result;
}

#ifndef HAS_LOGARITHM
FLOAT_1(log, logarithm(x, M_LN2_F, 1))
FLOAT_1(log2, logarithm(x, 1, M_LOG2E_F))
FLOAT_1(log10, logarithm(x, 0x1.344136p-2f, M_LOG10E_F))
#endif

// m comes from x itself, which has the bits that 1 + x has lost. A factor of 4 keeps the scale a normal number.
HELPER float logarithm_of_one_plus(float x) {
  uint exponent = (as_uint(1 + x) - as_uint(2.0f / 3)) & 0xff800000;
  float scale = as_float(as_uint(4.0f) - exponent), m = exponent == 0 ? x : FMA(0.25f * x, scale, FMA(0.25f, scale, -1.0f));
  float result = FMA((float)((int)exponent >> 23), M_LN2_F, m + rest_of_logarithm(m));
  result = x < INFINITY && x != 0 ? result : x;
  result = x == -1 ? -INFINITY : result;
  return x < -1 ? NAN : result;
}

FLOAT_1(log1p, logarithm_of_one_plus(x))

// log(1 + f) is 2 atanh(s), where s is f / (2 + f).
BUILTIN double log(double x) {
  bool is_tiny = x < DBL_MIN;
  double power, f = split_at(M_SQRT1_2, is_tiny ? x * 0x1p54 : x, &power) - 1, s = f / (2 + f), z = s * s;
  double p = ((0x1.2f0824851fdb5p-3 * z + 0x1.39a1777b5a841p-3) * z + 0x1.746641684083fp-3) * z + 0x1.c71c51fdb1f47p-3;
  p = (((p * z + 0x1.24924941fee5bp-2) * z + 0x1.999999997fcc8p-2) * z + 0x1.5555555555593p-1) * z;
  power -= is_tiny ? 54 : 0;
  double result = FMA(power, M_LN2, FMA(power, 0x1.abc9e3b39803fp-56, FMA(s, p - f, f)));
  result = x < INFINITY ? result : x;
  result = x == 0 ? -INFINITY : result;
  return x < 0 ? NAN : result;
}
VECTORS_OF_1(double, log, double)

// Sines and cosines. A cosine is the sine a quarter turn on.

// The sine of r plus a number of half turns, whose lowest bit comes as the highest of `sign`. |r| is at most 1.59.
HELPER float sine_of_rest(float r, uint sign) {
  float z = r * r, p = ((0x1.5d3f46p-19f * z - 0x1.9f676cp-13f) * z + 0x1.110ea8p-7f) * z - 0x1.55554ap-3f;
  return as_float(as_uint(FMA(p * z, r, r)) ^ sign);
}

// For 0 <= a < 2^17. Pi is split in three.
HELPER float near_sine(float a, bool is_cosine) {
  float shifted = FMA(a, M_1_PI_F, is_cosine ? 0.5f : 0), halves = RINT(shifted) - (is_cosine ? 0.5f : 0);
  float r = FMA(halves, 0x1.ee59dap-49f, FMA(halves, 0x1.777a5cp-24f, FMA(halves, -M_PI_F, a)));
  return sine_of_rest(r, as_uint(RINT(shifted) + 0x1.8p23f) << 31);
}

// Payne and Hanek's reduction: only the 128 bits of 1 / pi from the exponent on affect a / pi modulo 2.
static __attribute__((RARE, const)) float far_sine(float a, bool is_cosine) {
  static constant ulong INVERSE_PI[] = {0, 0x517cc1b727220a94, 0xfe13abe8fa9a6ee0, 0x6db14acc9e21c820,
                                        0xff28b1d5ef5de2b0};
  if (!(a < INFINITY))
    return NAN;
  uint first = (as_uint(a) >> 23) - 150 + 63, word = first / 64, shift = first % 64;
  ulong high = INVERSE_PI[word] << shift | INVERSE_PI[word + 1] >> 1 >> (63 - shift);
  ulong low = INVERSE_PI[word + 1] << shift | INVERSE_PI[word + 2] >> 1 >> (63 - shift);
  ulong mantissa = (as_uint(a) & 0x7fffff) | 0x800000, quarter = 1UL << 62;
  ulong halves = mantissa * high + (mantissa * (low >> 32) >> 32) + (is_cosine ? quarter : 0);
  return sine_of_rest((long)(halves << 1) * (M_PI * 0x1p-64), (halves + quarter) >> 63 << 31);
}

HELPER float with_sign_of(float x, float value) { return as_float(as_uint(value) ^ (as_uint(x) & 1u << 31)); }

HELPER float sine(float a, bool is_cosine) {
  float near = near_sine(a, is_cosine);
  return __builtin_expect(a < 0x1p17f, 1) ? near : far_sine(a, is_cosine);
}

FLOAT_1(sin, with_sign_of(x, sine(__builtin_fabsf(x), false)))
FLOAT_1(cos, sine(__builtin_fabsf(x), true))

// The rest after whole quarter turns is at most 0.8, and an odd number of them inverts its tangent.
HELPER float tangent(float a) {
  if (__builtin_expect(!(a < 0x1p17f), 0))
    return (double)far_sine(a, false) / far_sine(a, true);
  float rounded = FMA(a, M_2_PI_F, 0x1.8p23f), quarters = rounded - 0x1.8p23f;
  float r = FMA(quarters, 0x1.ee59dap-50f, FMA(quarters, 0x1.777a5cp-25f, FMA(quarters, -M_PI_2_F, a)));
  float p = POLYNOMIAL(r * r, 0x1.5554b8p-2f, 0x1.11358p-3f, 0x1.b48994p-5f, 0x1.9774f8p-6f, 0x1.3cba2ep-9f, 0x1.41283ep-7f);
  float t = FMA(p * (r * r), r, r);
  return as_uint(rounded) & 1 ? -native_recip(t) : t;
}

FLOAT_1(tan, with_sign_of(x, tangent(__builtin_fabsf(x))))

// Sines and cosines of doubles. libclc has the reduction for large ones.
HELPER double near_sine(double a, bool is_cosine) {
  double rounded = FMA(a, M_1_PI, is_cosine ? 0.5 : 0) + 0x1.8p52, halves = (rounded - 0x1.8p52) - (is_cosine ? 0.5 : 0);
  double r = FMA(halves, 0x1.f1976b7ed8fbcp-109, FMA(halves, -0x1.1a62633145c07p-53, FMA(halves, -M_PI, a)));
  double p = POLYNOMIAL(r * r, -0x1.5555555555555p-3, 0x1.11111111110c1p-7, -0x1.a01a01a014893p-13, 0x1.71de3a5286ab9p-19,
                        -0x1.ae6454cad40d1p-26, 0x1.6123cb07a2430p-33, -0x1.ae4314cc8a044p-41, 0x1.8828b2c12ec04p-49);
  return as_double(as_ulong(FMA(p * (r * r), r, r)) ^ as_ulong(rounded) << 63);
}

HELPER double with_sign_of(double x, double value) { return as_double(as_ulong(value) ^ (as_ulong(x) & 1UL << 63)); }

PURE double libclc_sin(double);
PURE double libclc_cos(double);
static __attribute__((RARE, const)) double far_sine_of_double(double a, bool is_cosine) {
  return is_cosine ? libclc_cos(a) : libclc_sin(a);
}

HELPER double sine(double a, bool is_cosine) {
  double near = near_sine(a, is_cosine);
  return __builtin_expect(a < 0x1p30, 1) ? near : far_sine_of_double(a, is_cosine);
}

DOUBLE_1(sin, with_sign_of(x, sine(__builtin_fabs(x), false)))
DOUBLE_1(cos, sine(__builtin_fabs(x), true))

#define SINCOS_IN(N, T, SPACE)                                                                                         \
  BUILTIN T##N sincos(T##N x, SPACE T##N *cosine) {                                                                    \
    *cosine = cos(x);                                                                                                  \
    return sin(x);                                                                                                     \
  }
#define SINCOS(SPACE) EACH_WIDTH(SINCOS_IN, float, SPACE) EACH_WIDTH(SINCOS_IN, double, SPACE)
SINCOS(global)
SINCOS(local)
SINCOS(generic)
