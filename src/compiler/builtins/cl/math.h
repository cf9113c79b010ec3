// Math functions that are shorter or more accurate than libclc's.

// For -104 <= x <= 89, or NaN. log2(e) is split in two, so that the fraction keeps all its bits.
HELPER float exp_in_range(float x) {
  float whole = __builtin_rintf(x * M_LOG2E_F);
  float fraction = __builtin_fmaf(x, 0x1.4ae0c0p-26f, __builtin_fmaf(x, M_LOG2E_F, -whole));
  return scale(exp2_of_fraction(fraction), whole);
}

// The limits round to zero and to infinity.
FLOAT_1(exp, exp_in_range(x < -104 ? -104 : x > 89 ? 89 : x))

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
