// More functions that are several times shorter than libclc's, built on those of polynomials.h.

// Powers

// The logarithm is kept as a sum of two floats, since y magnifies its error. It is 2 atanh(s) for the mantissa.
HELPER float power_of_magnitude(float x, float y) {
#pragma OPENCL FP_CONTRACT OFF
  const float factor = 2 * M_LOG2E_F, factor_low = 0x1.4ae0c0p-25f;
  float a = __builtin_fabsf(x);
  uint bits = as_uint(a < FLT_MIN ? a * 0x1p23f : a), exponent = (bits - as_uint(M_SQRT1_2_F)) & 0xff800000;
  float f = as_float(bits - exponent) - 1, power = ((int)exponent >> 23) - (a < FLT_MIN ? 23 : 0);
  float inverse = native_recip(2 + f), s = f * inverse, s_low = FMA(-s, f, FMA(-2.0f, s, f)) * inverse, z = s * s;
  float head = FMA(s, factor, power), rest = FMA(FMA(z, s_low, s_low), factor, FMA(s, factor_low, FMA(s, factor, power - head)));
  rest = FMA(s * z, POLYNOMIAL(z, 0x1.ec70d2p-1f, 0x1.274c44p-1f, 0x1.b94efap-2f), rest);
  float high = head + rest, low = rest - (high - head);
  high = a == 0 ? -INFINITY : a < INFINITY ? high : a;
  float t = y * high, bounded = within(t, -151, 129), whole = RINT(bounded);
  return scale(exp2_of_fraction(bounded == t ? FMA(y, low, FMA(y, high, -whole)) : bounded - whole), whole);
}

POWERS(float, uint)

// One step of Newton's method from a rough root.
HELPER float cube_root(float x) {
  bool is_tiny = __builtin_fabsf(x) < 0x1p-100f;
  float a = __builtin_fabsf(x) * (is_tiny ? 0x1p48f : 1), root = native_exp2(native_log2(a) * (1.0f / 3));
  root = FMA(FMA(a, native_recip(root * root), -root), 1.0f / 3, root);
  return a > 0 && a < INFINITY ? with_sign_of(x, root * (is_tiny ? 0x1p-16f : 1)) : x;
}

FLOAT_1(cbrt, cube_root(x))

// The scale keeps the larger square a normal number.
HELPER float hypotenuse(float a, float b) {
  float larger = __builtin_fmaxf(a, b), up = larger > 0x1p50f ? 0x1p-70f : larger < 0x1p-50f ? 0x1p100f : 1;
  float down = as_float(2 * as_uint(1.0f) - as_uint(up));
  return larger == INFINITY ? larger : sqrt(FMA(a * up, a * up, (b * up) * (b * up))) * down;
}

FLOAT_2(hypot, hypotenuse(__builtin_fabsf(x), __builtin_fabsf(y)))

// Whole parts

// Adding a half itself would carry the largest number below it up to 1.
FLOAT_1(round, __builtin_truncf(x + __builtin_copysignf(0x1.fffffep-2f, x)))
DOUBLE_1(round, __builtin_trunc(x + __builtin_copysign(0x1.fffffffffffffp-2, x)))

// Remainders

// A small quotient is off by one at most, and the remainder for the right one is exact. libclc's function for floats
// takes subnormals for zero.
HELPER float modulus(float x, float y) {
  float a = __builtin_fabsf(x), b = __builtin_fabsf(y), quotient = __builtin_truncf(a / b), rest = FMA(-quotient, b, a);
  if (__builtin_expect(!(quotient < 0x1p20f && b < INFINITY), 0))
    return fmod((double)x, (double)y);
  quotient += rest < 0 ? -1 : rest >= b ? 1 : 0;
  return with_sign_of(x, FMA(-quotient, b, a));
}

FLOAT_2(fmod, modulus(x, y))

// Functions that level off at 1

HELPER float erf_of_magnitude(float a) {
  float near = a * POLYNOMIAL(a * a, 0x1.20dd74p+0f, -0x1.81273ep-2f, 0x1.ce2cf8p-4f, -0x1.b7f90cp-6f, 0x1.5405a6p-8f,
                              -0x1.a3f6a8p-11f, 0x1.496948p-14f);
  float log2_of_rest = POLYNOMIAL(a > 4 ? 4 : a, -0x1.0b7546p-11f, -0x1.a03ffp+0f, -0x1.d76e7p-1f, -0x1.307052p-3f,
                                  0x1.01b508p-5f, -0x1.15eeb8p-8f, 0x1.18b93ap-12f);
  return a > 1 ? 1 - native_exp2(log2_of_rest) : near;
}

HELPER float tanh_of_magnitude(float a) {
  float p = POLYNOMIAL(a * a, -0x1.55553cp-2f, 0x1.110bep-3f, -0x1.b96206p-5f, 0x1.6008eep-6f, -0x1.045ee2p-7f,
                       0x1.2d9f82p-9f, -0x1.77d0c8p-12f);
  return a > 1 ? FMA(native_recip(native_exp2((a > 10 ? 10 : a) * (2 * M_LOG2E_F)) + 1), -2.0f, 1.0f) : FMA(p * (a * a), a, a);
}

HELPER double tanh_of_magnitude(double a) {
  if (a > 0.6)
    return 1 - 2 / (exp(a > 20 ? 40 : 2 * a) + 1);
  double p = POLYNOMIAL(a * a, -0x1.5555555555530p-2, 0x1.111111110e1c0p-3, -0x1.ba1ba1b781630p-5, 0x1.664f47f037579p-6,
                        -0x1.226e22961c30bp-7, 0x1.d6d0c68e526cap-9, -0x1.7d79ddc11218ap-10, 0x1.33db330a3ea78p-11,
                        -0x1.e32e320dd18c9p-13, 0x1.4caca36d9f8d2p-14, -0x1.2039dda596fa6p-16);
  return FMA(p * (a * a), a, a);
}

FLOAT_1(erf, with_sign_of(x, erf_of_magnitude(__builtin_fabsf(x))))
FLOAT_1(tanh, with_sign_of(x, tanh_of_magnitude(__builtin_fabsf(x))))
DOUBLE_1(tanh, with_sign_of(x, tanh_of_magnitude(__builtin_fabs(x))))
