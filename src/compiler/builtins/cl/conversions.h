// The conversions that libclc gets wrong: saturating NaN, and rounding tiny values to halves away from zero.

// The largest value of a wide integer rounds up as a float, so it is never converted back.
#define SATURATING(MODE, ROUND, FROM, T, LEAST, MOST)                                                                  \
  BUILTIN T convert_##T##_sat##MODE(FROM x) {                                                                          \
    FROM whole = ROUND(x);                                                                                             \
    whole = LEAST != 0 && whole != whole ? 0 : whole;                                                                  \
    whole = whole > (FROM)LEAST ? whole : (FROM)LEAST;                                                                 \
    if (sizeof(T) < 4)                                                                                                 \
      return (int)(whole < (FROM)MOST ? whole : (FROM)MOST);                                                           \
    return whole < (FROM)MOST ? (T)whole : MOST;                                                                       \
  }                                                                                                                    \
  BUILTIN T##2 convert_##T##2_sat##MODE(FROM##2 x) { BY_HALVES(T, 2, , , _sat##MODE, x.x, x.y); }                      \
  BUILTIN T##3 convert_##T##3_sat##MODE(FROM##3 x) { BY_HALVES(T, 3, 2, , _sat##MODE, x.xy, x.z); }                    \
  BUILTIN T##4 convert_##T##4_sat##MODE(FROM##4 x) { BY_HALVES(T, 4, 2, 2, _sat##MODE, x.lo, x.hi); }                  \
  BUILTIN T##8 convert_##T##8_sat##MODE(FROM##8 x) { BY_HALVES(T, 8, 4, 4, _sat##MODE, x.lo, x.hi); }                  \
  BUILTIN T##16 convert_##T##16_sat##MODE(FROM##16 x) { BY_HALVES(T, 16, 8, 8, _sat##MODE, x.lo, x.hi); }
#define BY_HALVES(T, N, LOW, HIGH, SUFFIX, low, high)                                                                  \
  return (T##N)(convert_##T##LOW##SUFFIX(low), convert_##T##HIGH##SUFFIX(high))

#define SATURATING_FROM(...)                                                                                           \
  SATURATING(, , __VA_ARGS__)                                                                                          \
  SATURATING(_rtz, , __VA_ARGS__)                                                                                      \
  SATURATING(_rte, __builtin_elementwise_rint, __VA_ARGS__)                                                            \
  SATURATING(_rtp, __builtin_elementwise_ceil, __VA_ARGS__)                                                            \
  SATURATING(_rtn, __builtin_elementwise_floor, __VA_ARGS__)
#define SATURATING_TO(...) SATURATING_FROM(float, __VA_ARGS__) SATURATING_FROM(double, __VA_ARGS__)
EACH_INTEGER(SATURATING_TO)

// Rounding to the nearest gives one of the two neighbours, also by way of a float.
#define HALF_BITS(FROM)                                                                                                \
  HELPER ushort half_bits_rtp(FROM x) {                                                                                \
    half near = (float)x;                                                                                              \
    return as_ushort(near) + ((FROM)near < x ? as_short(near) < 0 ? -1 : 1 : 0);                                       \
  }                                                                                                                    \
  HELPER ushort half_bits_rtn(FROM x) { return half_bits_rtp(-x) ^ 0x8000; }
HALF_BITS(float)
HALF_BITS(double)

#define STORE_HALVES(NAME, N, STEP, MODE, FROM, SPACE)                                                                 \
  BUILTIN void NAME##N##MODE(FROM##N x, size_t at, SPACE half *p) {                                                    \
    for (int i = 0; i < N; i++)                                                                                        \
      ((SPACE ushort *)p)[at * STEP + i] = half_bits##MODE(x[i]);                                                      \
  }
#define STORE_VECTOR(N, ...) STORE_HALVES(vstore_half, N, N, __VA_ARGS__) STORE_HALVES(vstorea_half, N, (N + N % 2), __VA_ARGS__)
#define STORE_ALL(MODE, FROM, SPACE)                                                                                   \
  BUILTIN void vstore_half##MODE(FROM x, size_t at, SPACE half *p) { ((SPACE ushort *)p)[at] = half_bits##MODE(x); }   \
  EACH_VECTOR(STORE_VECTOR, MODE, FROM, SPACE)
#define DIRECTED_STORES(SPACE)                                                                                         \
  STORE_ALL(_rtp, float, SPACE) STORE_ALL(_rtn, float, SPACE) STORE_ALL(_rtp, double, SPACE) STORE_ALL(_rtn, double, SPACE)
DIRECTED_STORES(global)
DIRECTED_STORES(local)
DIRECTED_STORES(generic)
