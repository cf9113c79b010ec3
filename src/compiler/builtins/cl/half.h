// cl_khr_fp16 for the targets whose libclc lacks it. Nearly all is done in single precision, and rounded once more.

// Math

#define UP(N, x) convert_float##N(x)
#define HALF_1(N, NAME)                                                                                                \
  BUILTIN half##N NAME(half##N x) { return convert_half##N(NAME(UP(N, x))); }
#define HALF_2(N, NAME)                                                                                                \
  BUILTIN half##N NAME(half##N x, half##N y) { return convert_half##N(NAME(UP(N, x), UP(N, y))); }
#define HALF_3(N, NAME)                                                                                                \
  BUILTIN half##N NAME(half##N x, half##N y, half##N z) { return convert_half##N(NAME(UP(N, x), UP(N, y), UP(N, z))); }
#define HALF_AND_INT(N, NAME)                                                                                          \
  BUILTIN half##N NAME(half##N x, int##N n) { return convert_half##N(NAME(UP(N, x), n)); }

#define ONE(NAME) EACH_WIDTH(HALF_1, NAME)
ONE(acos) ONE(acosh) ONE(acospi) ONE(asin) ONE(asinh) ONE(asinpi) ONE(atan) ONE(atanh) ONE(atanpi) ONE(cbrt) ONE(ceil)
ONE(cos) ONE(cosh) ONE(cospi) ONE(erf) ONE(erfc) ONE(exp) ONE(exp2) ONE(exp10) ONE(expm1) ONE(floor) ONE(lgamma) ONE(log)
ONE(log2) ONE(log10) ONE(log1p) ONE(logb) ONE(rint) ONE(round) ONE(rsqrt) ONE(sin) ONE(sinh) ONE(sinpi) ONE(tan)
ONE(tanh) ONE(tanpi) ONE(tgamma) ONE(trunc) ONE(degrees) ONE(radians) ONE(sign)

#define TWO(NAME) EACH_WIDTH(HALF_2, NAME)
TWO(atan2) TWO(atan2pi) TWO(fdim) TWO(fmax) TWO(fmin) TWO(fmod) TWO(hypot) TWO(maxmag) TWO(minmag) TWO(pow) TWO(powr)
TWO(remainder) TWO(max) TWO(min) TWO(step)

EACH_WIDTH(HALF_3, clamp) EACH_WIDTH(HALF_3, mix) EACH_WIDTH(HALF_3, smoothstep)
EACH_WIDTH(HALF_AND_INT, ldexp) EACH_WIDTH(HALF_AND_INT, pown) EACH_WIDTH(HALF_AND_INT, rootn)

#define OWN_MATH(N, ...)                                                                                               \
  BUILTIN half##N fabs(half##N x) { return __builtin_elementwise_abs(x); }                                             \
  BUILTIN half##N sqrt(half##N x) { return __builtin_elementwise_sqrt(x); }                                            \
  BUILTIN half##N copysign(half##N x, half##N y) { return __builtin_elementwise_copysign(x, y); }                      \
  BUILTIN half##N fma(half##N x, half##N y, half##N z) { return __builtin_elementwise_fma(x, y, z); }                  \
  BUILTIN half##N mad(half##N x, half##N y, half##N z) { return x * y + z; }                                           \
  BUILTIN half##N nan(ushort##N code) { return as_half##N((ushort##N)(code | (ushort)0x7e00)); }                       \
  BUILTIN int##N ilogb(half##N x) { return ilogb(UP(N, x)); }
EACH_WIDTH(OWN_MATH)

BUILTIN half nextafter(half x, half y) {
  if (x != x || y != y || x == y)
    return x != x ? x : y;
  return x == 0 ? copysign(as_half((ushort)1), y) : as_half((ushort)(as_ushort(x) + ((x < y) == (x > 0) ? 1 : -1)));
}
VECTORS_OF_2(half, nextafter, half, half)

#define WITH_SCALARS(N, ...)                                                                                           \
  BUILTIN half##N fmax(half##N x, half y) { return fmax(x, (half##N)y); }                                              \
  BUILTIN half##N fmin(half##N x, half y) { return fmin(x, (half##N)y); }                                              \
  BUILTIN half##N max(half##N x, half y) { return max(x, (half##N)y); }                                                \
  BUILTIN half##N min(half##N x, half y) { return min(x, (half##N)y); }                                                \
  BUILTIN half##N ldexp(half##N x, int n) { return ldexp(x, (int##N)n); }                                              \
  BUILTIN half##N clamp(half##N x, half low, half high) { return clamp(x, (half##N)low, (half##N)high); }              \
  BUILTIN half##N mix(half##N x, half##N y, half a) { return mix(x, y, (half##N)a); }                                  \
  BUILTIN half##N step(half edge, half##N x) { return step((half##N)edge, x); }                                        \
  BUILTIN half##N smoothstep(half low, half high, half##N x) { return smoothstep((half##N)low, (half##N)high, x); }
EACH_VECTOR(WITH_SCALARS)

#define SECOND_HALF(NAME, N, SPACE, RESULT)                                                                            \
  BUILTIN half##N NAME(half##N x, SPACE half##N *out) {                                                                \
    float##N second, first = NAME(UP(N, x), &second);                                                                  \
    *out = convert_half##N(second);                                                                                    \
    return convert_half##N(RESULT);                                                                                    \
  }
#define TWO_RESULTS(N, SPACE)                                                                                          \
  SECOND_HALF(modf, N, SPACE, first)                                                                                   \
  SECOND_HALF(sincos, N, SPACE, first)                                                                                 \
  SECOND_HALF(fract, N, SPACE, first > 0x1.ffcp-1f ? 0x1.ffcp-1f : first)                                              \
  BUILTIN half##N frexp(half##N x, SPACE int##N *n) { return convert_half##N(frexp(UP(N, x), (int##N *)n)); }          \
  BUILTIN half##N lgamma_r(half##N x, SPACE int##N *n) { return convert_half##N(lgamma_r(UP(N, x), (int##N *)n)); }    \
  BUILTIN half##N remquo(half##N x, half##N y, SPACE int##N *n) {                                                      \
    return convert_half##N(remquo(UP(N, x), UP(N, y), (int##N *)n));                                                   \
  }
EACH_WIDTH(TWO_RESULTS, global) EACH_WIDTH(TWO_RESULTS, local) EACH_WIDTH(TWO_RESULTS, generic)

#define GEOMETRY(N)                                                                                                    \
  HALF_1(N, normalize)                                                                                                 \
  BUILTIN half dot(half##N x, half##N y) { return dot(UP(N, x), UP(N, y)); }                                           \
  BUILTIN half length(half##N x) { return length(UP(N, x)); }                                                          \
  BUILTIN half distance(half##N x, half##N y) { return distance(UP(N, x), UP(N, y)); }
GEOMETRY() GEOMETRY(2) GEOMETRY(3) GEOMETRY(4) HALF_2(3, cross) HALF_2(4, cross)

// Relations. A comparison's own type is the right one: int for scalars, and shorts for vectors.

#define RELATIONS(N, R)                                                                                                \
  BUILTIN R##N isequal(half##N x, half##N y) { return x == y; }                                                        \
  BUILTIN R##N isnotequal(half##N x, half##N y) { return x != y; }                                                     \
  BUILTIN R##N isgreater(half##N x, half##N y) { return x > y; }                                                       \
  BUILTIN R##N isgreaterequal(half##N x, half##N y) { return x >= y; }                                                 \
  BUILTIN R##N isless(half##N x, half##N y) { return x < y; }                                                          \
  BUILTIN R##N islessequal(half##N x, half##N y) { return x <= y; }                                                    \
  BUILTIN R##N islessgreater(half##N x, half##N y) { return x < y || x > y; }                                          \
  BUILTIN R##N isordered(half##N x, half##N y) { return x == x && y == y; }                                            \
  BUILTIN R##N isunordered(half##N x, half##N y) { return x != x || y != y; }                                          \
  BUILTIN R##N isnan(half##N x) { return x != x; }                                                                     \
  BUILTIN R##N isinf(half##N x) { return fabs(x) > HALF_MAX; }                                                         \
  BUILTIN R##N isfinite(half##N x) { return fabs(x) <= HALF_MAX; }                                                     \
  BUILTIN R##N isnormal(half##N x) { return fabs(x) >= HALF_MIN && fabs(x) <= HALF_MAX; }                              \
  BUILTIN R##N signbit(half##N x) { return as_short##N(x) < (short)0; }
RELATIONS(, int)
EACH_VECTOR(RELATIONS, short)

// What only moves bits is done on ushorts.

#define MOVES(N, ...)                                                                                                  \
  BUILTIN half##N bitselect(half##N a, half##N b, half##N c) {                                                         \
    return as_half##N(bitselect(as_ushort##N(a), as_ushort##N(b), as_ushort##N(c)));                                   \
  }                                                                                                                    \
  BUILTIN half##N select(half##N a, half##N b, short##N c) { return c ? b : a; }                                       \
  BUILTIN half##N select(half##N a, half##N b, ushort##N c) { return c ? b : a; }                                      \
  BUILTIN void prefetch(const global half##N *p, size_t count) {}                                                      \
  COPIES(N, local, global)                                                                                             \
  COPIES(N, global, local)
#define COPIES(N, TO, FROM)                                                                                            \
  BUILTIN event_t async_work_group_copy(TO half##N *to, const FROM half##N *from, size_t count, event_t event) {       \
    return async_work_group_copy((TO ushort##N *)to, (const FROM ushort##N *)from, count, event);                      \
  }                                                                                                                    \
  BUILTIN event_t async_work_group_strided_copy(TO half##N *to, const FROM half##N *from, size_t count, size_t stride, \
                                                event_t event) {                                                       \
    return async_work_group_strided_copy((TO ushort##N *)to, (const FROM ushort##N *)from, count, stride, event);      \
  }
EACH_WIDTH(MOVES)

#define LOAD(N, SPACE)                                                                                                 \
  BUILTIN half##N vload##N(size_t at, const SPACE half *p) { return as_half##N(vload##N(at, (const SPACE ushort *)p)); }
#define LOAD_AND_STORE(N, SPACE)                                                                                       \
  LOAD(N, SPACE)                                                                                                       \
  BUILTIN void vstore##N(half##N x, size_t at, SPACE half *p) { vstore##N(as_ushort##N(x), at, (SPACE ushort *)p); }
EACH_VECTOR(LOAD, constant)
EACH_VECTOR(LOAD_AND_STORE, global) EACH_VECTOR(LOAD_AND_STORE, local) EACH_VECTOR(LOAD_AND_STORE, generic)

#define SHUFFLE(M, N)                                                                                                  \
  BUILTIN half##N shuffle(half##M x, ushort##N mask) { return as_half##N(shuffle(as_ushort##M(x), mask)); }            \
  BUILTIN half##N shuffle2(half##M x, half##M y, ushort##N mask) {                                                     \
    return as_half##N(shuffle2(as_ushort##M(x), as_ushort##M(y), mask));                                               \
  }
#define SHUFFLES_OF(M) SHUFFLE(M, 2) SHUFFLE(M, 4) SHUFFLE(M, 8) SHUFFLE(M, 16)
SHUFFLES_OF(2) SHUFFLES_OF(4) SHUFFLES_OF(8) SHUFFLES_OF(16)
