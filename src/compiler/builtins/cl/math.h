// Exponentials that are shorter than libclc's, and keep subnormal results.

#define FMA __builtin_elementwise_fma
#define RINT __builtin_elementwise_rint

// NaN stays as it is.
HELPER float within(float x, float low, float high) {
  x = x < low ? low : x;
  return x > high ? high : x;
}

// 2 to the power of x times a factor, which is split in two so that the fraction keeps all its bits.
#ifdef EXP2_TAKES_ANY_POWER
// The whole part stops at the ends of the normal numbers, and leaves the rest to the instruction. The constant that
// rounds it also leaves it in the low bits with an exponent's bias.
HELPER float exp2_of_product(float x, float high, float low) {
  const float rounder = 0x1.8p23f + 127;
  float biased = __builtin_fminf(__builtin_fmaxf(FMA(x, high, rounder), rounder - 126), rounder + 127);
  float fraction = FMA(x, high, rounder - biased);
  return exp2_of_fraction(low == 0 ? fraction : FMA(x, low, fraction)) * as_float(as_uint(biased) << 23);
}
#define BOUNDED(x, low, high) x
#else
HELPER float exp2_of_product(float x, float high, float low) {
  float whole = RINT(x * high), fraction = FMA(x, high, -whole);
  return scale(exp2_of_fraction(low == 0 ? fraction : FMA(x, low, fraction)), whole);
}
// The limits round to zero and to infinity.
#define BOUNDED within
#endif

HELPER float exp_in_range(float x) { return exp2_of_product(x, M_LOG2E_F, 0x1.4ae0c0p-26f); }

FLOAT_1(exp, exp_in_range(BOUNDED(x, -104, 89)))
FLOAT_1(exp2, exp2_of_product(BOUNDED(x, -151, 129), 1, 0))
FLOAT_1(exp10, exp2_of_product(BOUNDED(x, -46, 39), 0x1.a934f0p+1f, 0x1.2f346ep-24f))

// erfc(a) = exp(-a * a) * P(q) / (a + 2), where q = (a - 2) / (a + 2). P is a minimax fit, within 0.72 ulp up to
// a = 10.06, where the result rounds to zero.
HELPER float erfc_of_magnitude(float a) {
  a = a > 10.06f ? 10.06f : a;
  float reciprocal = native_recip(a + 2), q = (a - 2) * reciprocal;
  float p = -0x1.e409c4p-12f * q - 0x1.8bcbaap-11f;
  p = ((p * q + 0x1.8677d8p-9f) * q + 0x1.a5e25ep-8f) * q - 0x1.5ffc7ap-6f;
  p = (((p * q - 0x1.2a7a2cp-5f) * q + 0x1.1e2d4ap-2f) * q - 0x1.5fd390p-1f) * q + 0x1.058672p+0f;
  float square = a * a, rounded_away = __builtin_fmaf(a, a, -square);
  p *= reciprocal;
  return (p - p * rounded_away) * exp_in_range(-square);
}

HELPER float reflected(float x, float tail) { return x < 0 ? 2 - tail : tail; }

FLOAT_1(erfc, reflected(x, erfc_of_magnitude(__builtin_fabsf(x))))
