// Math functions whose versions in libclc miss OpenCL's bounds for some arguments.

// Stirling's series, at an argument that is first raised to 8 or more. The result is `root` times `rest`, since it
// may be too large for the reflection of a negative argument.
BUILTIN double tgamma(double x) {
  double a = fmin(fabs(x), 200.0), y = a, product = 1, steps = 0;
  for (; y < 8; y = a + ++steps)
    product *= y;
  double w = 1 / y, z = w * w, rounded_away = a - (y - steps);
  double series = ((-3617.0 / 122400 * z + 1.0 / 156) * z - 691.0 / 360360) * z + 1.0 / 1188;
  series = ((((series * z - 1.0 / 1680) * z + 1.0 / 1260) * z - 1.0 / 360) * z + 1.0 / 12) * w;
  double root = pow(y, y / 2 - 0.25);
  double rest = root * exp(-y) * exp(series + rounded_away * log(y)) * (0x1.40d931ff62706p+1 / product);
  if (fabs(x) < 0x1p-54 || x != x)
    return 1 / x;
  return x > 0 ? root * rest : x == RINT(x) ? NAN : -M_PI / (sinpi(fabs(x)) * a * rest) / root;
}
VECTORS_OF_1(double, tgamma, double)
FLOAT_1(tgamma, tgamma((double)x))

// Returns m from `least` to twice that, such that x is m * 2^power. x is positive and normal.
HELPER double split_at(double least, double x, private double *power) {
  ulong exponent = (as_ulong(x) - as_ulong(least)) & 0xfffUL << 52;
  *power = (int)(exponent >> 32) >> 20;
  return as_double(as_ulong(x) - exponent);
}

static __attribute__((RARE, const)) double far_power(double x, int n);

// Given power_of_magnitude, which need not know that 1 to any power and anything to the power 0 are 1.
#define POWERS(T, BITS)                                                                                                \
  BUILTIN T pow(T x, T y) {                                                                                            \
    bool is_whole = RINT(y) == y, is_odd = is_whole && RINT(y / 2) != y / 2;                                           \
    T result = as_##T(as_##BITS(power_of_magnitude(x, y)) | (is_odd ? as_##BITS(x) & ~(~(BITS)0 >> 1) : 0));           \
    result = x < 0 && x > -INFINITY && !is_whole ? NAN : result;                                                       \
    return x == 1 || y == 0 || (x == -1 && __builtin_elementwise_abs(y) == INFINITY) ? 1 : y == 2 ? x * x : result;    \
  }                                                                                                                    \
  BUILTIN T powr(T x, T y) { return x < 0 ? NAN : power_of_magnitude(x, y); }                                          \
  /* Kernels mostly ask for a small constant power. A float cannot hold every n, but a double can. */                  \
  BUILTIN T pown(T x, int n) {                                                                                         \
    if ((uint)n <= 4)                                                                                                  \
      return (n & 1 ? x : 1) * (n >= 2 ? x * x : 1) * (n == 4 ? x * x : 1);                                            \
    if (sizeof(T) == 4 && __builtin_expect(n > 1 << 24 || n < -(1 << 24), 0))                                          \
      return far_power(x, n);                                                                                          \
    return as_##T(as_##BITS(power_of_magnitude(x, (T)n)) | (n & 1 ? as_##BITS(x) & ~(~(BITS)0 >> 1) : 0));             \
  }                                                                                                                    \
  VECTORS_OF_2(T, pown, T, int)                                                                                        \
  VECTORS_OF_2(T, pow, T, T)                                                                                           \
  VECTORS_OF_2(T, powr, T, T)

// The logarithm is kept as a sum of two doubles, since y magnifies its error. It is 2 atanh(s) for the mantissa.
HELPER double power_of_magnitude(double x, double y) {
#pragma OPENCL FP_CONTRACT OFF
  double a = __builtin_fabs(x), power, f = split_at(M_SQRT1_2, a < DBL_MIN ? a * 0x1p54 : a, &power) - 1;
  power -= a < DBL_MIN ? 54 : 0;
  double d = 2 + f, s = f / d, s_low = (FMA(-s, d, f) - s * (f - (d - 2))) / d;
  double z = s * s, cube = z * s, cube_low = FMA(z, s, -cube) + FMA(s, s, -z) * s + 3 * z * s_low, rest = 0;
#pragma unroll
  for (int odd = 25; odd > 3; odd -= 2)
    rest = (rest + 2.0 / odd) * z;
  double factor = 2.0 / 3 + rest, factor_low = (2.0 / 3 - factor) + rest + 0x1.5555555555555p-55;
  double term = cube * factor, part = 2 * s + term, whole = power * M_LN2, high = whole + part;
  double low = (2 * s - part) + term + (FMA(cube, factor, -term) + cube * factor_low + cube_low * factor) + 2 * s_low;
  low += (whole - high) + part + FMA(power, M_LN2, -whole) + power * 0x1.abc9e3b39803fp-56;
  high = a == 0 ? -INFINITY : a < INFINITY ? high : a;
  double t = y * high, t_low = __builtin_fabs(t) < 1000 ? FMA(y, high, -t) + y * low : 0, root = exp(t / 2);
  return root * (1 + t_low) * root;
}
POWERS(double, ulong)
static double far_power(double x, int n) { return pow(x, (double)n); }

// Each factor is a normal number. The early ones keep a mantissa's bits to spare, so that only the last rounds.
#define LDEXP_BY_SCALAR(N, T)                                                                                          \
  BUILTIN T##N ldexp(T##N x, int n) { return ldexp(x, (int##N)n); }
#define LDEXP(T, BITS, MOST, DIGITS)                                                                                   \
  HELPER T times_two_to(T x, int n) { return x * as_##T((BITS)(n + MOST) << (DIGITS - 1)); }                           \
  BUILTIN T ldexp(T x, int n) {                                                                                        \
    for (int step = 0; step < 2; step++) {                                                                             \
      int part = n > MOST ? MOST : n < 1 - MOST ? 1 - MOST + DIGITS : 0;                                               \
      x = times_two_to(x, part);                                                                                       \
      n -= part;                                                                                                       \
    }                                                                                                                  \
    return times_two_to(x, clamp(n, 1 - MOST, MOST));                                                                  \
  }                                                                                                                    \
  VECTORS_OF_2(T, ldexp, T, int)                                                                                       \
  EACH_VECTOR(LDEXP_BY_SCALAR, T)
LDEXP(float, uint, 127, FLT_MANT_DIG)
LDEXP(double, ulong, 1023, DBL_MANT_DIG)

// libclc's own take subnormal floats for zero.
FLOAT_2(remainder, remainder((double)x, (double)y))
BUILTIN float rootn(float x, int n) { return rootn((double)x, n); }
VECTORS_OF_2(float, rootn, float, int)
#define REMQUO(N, SPACE)                                                                                               \
  BUILTIN float##N remquo(float##N x, float##N y, SPACE int##N *quotient) {                                            \
    return convert_float##N(remquo(convert_double##N(x), convert_double##N(y), (int##N *)quotient));                   \
  }
EACH_WIDTH(REMQUO, global) EACH_WIDTH(REMQUO, local) EACH_WIDTH(REMQUO, generic)

// libclc gives the zeros of these the wrong signs. Pi is split in two.
#define HALF_TURNS(T, PI, PI_LOW)                                                                                      \
  HELPER T sine_of_half_turns(T r) {                                                                                   \
    T t = PI * r;                                                                                                      \
    return sin(t) + (FMA(PI, r, -t) + PI_LOW * r) * (1 - t * t / 2);                                                   \
  }                                                                                                                    \
  HELPER bool is_odd(T whole) { return RINT(whole / 2) != whole / 2; }                                                 \
  BUILTIN T sinpi(T x) {                                                                                               \
    T sine = sine_of_half_turns(x - RINT(x));                                                                          \
    return x - RINT(x) == 0 ? copysign((T)0, x) : is_odd(RINT(x)) ? -sine : sine;                                      \
  }                                                                                                                    \
  BUILTIN T cospi(T x) {                                                                                               \
    T cosine = sine_of_half_turns((T)0.5 - fabs(x - RINT(x)));                                                         \
    return is_odd(RINT(x)) ? 0 - cosine : cosine;                                                                      \
  }                                                                                                                    \
  VECTORS_OF_1(T, sinpi, T)                                                                                            \
  VECTORS_OF_1(T, cospi, T)
HALF_TURNS(float, M_PI_F, -0x1.777a5cp-24f)
HALF_TURNS(double, M_PI, 0x1.1a62633145c07p-53)

DOUBLE_1(tanpi, sinpi(x) / cospi(x))
FLOAT_1(tanpi, tanpi((double)x))

// libclc's read outside a table for NaN and large arguments. Half of exp(|x|) is finite a little further than the whole.
HELPER float half_of_exp(float a) {
  a = within(a, 0, 90);
  float whole = RINT(a * M_LOG2E_F);
  return scale(exp2_of_fraction(FMA(a, 0x1.4ae0c0p-26f, FMA(a, M_LOG2E_F, -whole))), whole - 1);
}
HELPER double half_of_exp(double a) {
  double factor = exp(a > 700 ? a / 2 : a);
  return factor / 2 * (a > 700 ? factor : 1);
}
#define HYPERBOLIC(T, DEGREE)                                                                                          \
  BUILTIN T cosh(T x) { return half_of_exp(fabs(x)) + (T)0.25 / half_of_exp(fabs(x)); }                                \
  BUILTIN T sinh(T x) {                                                                                                \
    T rising = half_of_exp(fabs(x)), series = 0;                                                                       \
    _Pragma("unroll") for (int odd = DEGREE; odd > 1; odd -= 2)                                                        \
      series = FMA(series, x * x, x * x) * (T)(1.0 / (odd * (odd - 1)));                                               \
    return fabs(x) < 2 ? FMA(series, x, x) : copysign(rising - (T)0.25 / rising, x);                                   \
  }                                                                                                                    \
  VECTORS_OF_1(T, cosh, T)                                                                                             \
  VECTORS_OF_1(T, sinh, T)
HYPERBOLIC(float, 15)
HYPERBOLIC(double, 25)
