// The inverse trigonometric functions, with no table and no branch. Each polynomial is a minimax fit of the relative
// error, of f(s) / s - 1 over s^2.

HELPER float rest_of_arcsine(float z) {
  return POLYNOMIAL(z, 0x1.55550ap-3f, 0x1.3353dp-4f, 0x1.690cf8p-5f, 0x1.1f6ac6p-5f, 0x1.c64508p-9f, 0x1.a33dc8p-5f);
}

HELPER double rest_of_arcsine(double z) {
  return POLYNOMIAL(z, 0x1.55555555553efp-3, 0x1.333333336170fp-4, 0x1.6db6db4c46a6bp-5, 0x1.f1c728a55142ap-6,
                    0x1.6e8a51d306f7fp-6, 0x1.1c663cc0e8e21p-6, 0x1.c7617f37bc4bdp-7, 0x1.8d52df1ed8781p-7,
                    0x1.9dc9f83e4db1fp-8, 0x1.7a872a4184c52p-6, -0x1.2b95c67e7d11ep-5, 0x1.82a6f3493a950p-4,
                    -0x1.a5de349479325p-4, 0x1.25cb6775c6d7bp-4);
}

HELPER float rest_of_arctangent(float z) {
  return POLYNOMIAL(z, -0x1.5554dcp-2f, 0x1.9978f4p-3f, -0x1.230adep-3f, 0x1.b4e142p-4f, -0x1.3556eap-4f,
                    0x1.61fe52p-5f, -0x1.0c2caap-6f, 0x1.7ed35cp-9f);
}

HELPER double rest_of_arctangent(double z) {
  return POLYNOMIAL(z, -0x1.5555555555526p-2, 0x1.999999999554dp-3, -0x1.249249237e35bp-3, 0x1.c71c717f9842bp-4,
                    -0x1.745d11ab2e39ep-4, 0x1.3b13667878050p-4, -0x1.110e502fa2368p-4, 0x1.e1bb9bef3fba3p-5,
                    -0x1.ae5e47a2fa243p-5, 0x1.82da4f179a865p-5, -0x1.59a2aebc31ea0p-5, 0x1.2c2bd4200d80dp-5,
                    -0x1.e9f267c32cc65p-6, 0x1.6833cc73543b5p-6, -0x1.c77f88e2dd0c5p-7, 0x1.d7a2f11e9e1b5p-8,
                    -0x1.7a237b2ecae51p-9, 0x1.b3dc7aa8260efp-11, -0x1.3f1cc28004a9ep-13, 0x1.bbc5bdbacc947p-17);
}

#define ABS __builtin_elementwise_abs
// Beyond this bound, acos(a) is twice the arcsine of sqrt((1 - a) / 2).
#define IS_STEEP(x) (ABS(x) > 0.58f)

// A quarter turn is split in two.
#define ARCS(T, BITS, SQRT, QUARTER, QUARTER_LOW)                                                                      \
  HELPER T complement(T angle) { return (QUARTER - angle) + QUARTER_LOW; }                                             \
  HELPER T reduced_arcsine(T x) {                                                                                      \
    T a = ABS(x), z = IS_STEEP(x) ? FMA(a, (T)-0.5, (T)0.5) : a * a, s = IS_STEEP(x) ? SQRT(z) : a;                    \
    return FMA(rest_of_arcsine(z) * z, s, s);                                                                          \
  }                                                                                                                    \
  BUILTIN T asin(T x) {                                                                                                \
    T angle = reduced_arcsine(x);                                                                                      \
    return with_sign_of(x, IS_STEEP(x) ? complement(2 * angle) : angle);                                               \
  }                                                                                                                    \
  BUILTIN T acos(T x) {                                                                                                \
    T angle = reduced_arcsine(x);                                                                                      \
    return !IS_STEEP(x) ? complement(with_sign_of(x, angle)) : 2 * (x > 0 ? angle : complement(angle));                \
  }                                                                                                                    \
  /* The angle of the point (b, a) in the first quadrant. Two zeros give 0, and two infinities an eighth of a turn. */ \
  HELPER T arctangent(T a, T b) {                                                                                      \
    T ratio = (a > b ? b : a) / (a > b ? a : b), t = a != b ? ratio : a == 0 ? 0 : 1;                                  \
    T angle = FMA(rest_of_arctangent(t * t) * (t * t), t, t);                                                          \
    return a > b ? complement(angle) : angle;                                                                          \
  }                                                                                                                    \
  BUILTIN T atan(T x) { return with_sign_of(x, arctangent(ABS(x), (T)1)); }                                            \
  BUILTIN T atan2(T y, T x) {                                                                                          \
    T angle = arctangent(ABS(y), ABS(x));                                                                              \
    return with_sign_of(y, as_##BITS(x) < 0 ? (2 * QUARTER - angle) + 2 * QUARTER_LOW : angle);                        \
  }                                                                                                                    \
  VECTORS_OF_1(T, asin, T) VECTORS_OF_1(T, acos, T) VECTORS_OF_1(T, atan, T) VECTORS_OF_2(T, atan2, T, T)
ARCS(float, int, native_sqrt, M_PI_2_F, -0x1.777a5cp-25f)
ARCS(double, long, __builtin_sqrt, M_PI_2, 0x1.1a62633145c07p-54)

DOUBLE_1(asinpi, asin(x) * M_1_PI)
DOUBLE_1(atanpi, atan(x) * M_1_PI)
