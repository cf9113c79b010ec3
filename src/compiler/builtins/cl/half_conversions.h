// Conversions to and from halves.

#define CONVERT(x, T) __builtin_convertvector(x, T)
#define CAST_(x, T) ((T)(x))
#define CAST_2 CONVERT
#define CAST_3 CONVERT
#define CAST_4 CONVERT
#define CAST_8 CONVERT
#define CAST_16 CONVERT
#define EACH_ROUNDING(M, ...) M(, __VA_ARGS__) M(_rte, __VA_ARGS__) DIRECTED(M, __VA_ARGS__)
#define DIRECTED(M, ...) M(_rtz, __VA_ARGS__) M(_rtp, __VA_ARGS__) M(_rtn, __VA_ARGS__)

#define EXACTLY(MODE, N, TO, FROM)                                                                                     \
  BUILTIN TO##N convert_##TO##N##MODE(FROM##N x) { return CAST_##N(x, TO##N); }
#define BY_STORING(MODE, N, FROM)                                                                                      \
  BUILTIN half##N convert_half##N##MODE(FROM##N x) {                                                                   \
    half##N result;                                                                                                    \
    vstore_half##N##MODE(x, 0, (half *)&result);                                                                       \
    return result;                                                                                                     \
  }
// An integer that a float cannot hold is beyond every half.
#define WITH_INTEGER(MODE, N, T)                                                                                       \
  BUILTIN half##N convert_half##N##MODE(T##N x) { return convert_half##N##MODE(CAST_##N(x, float##N)); }               \
  BUILTIN T##N convert_##T##N##MODE(half##N x) { return convert_##T##N##MODE(convert_float##N(x)); }                   \
  BUILTIN T##N convert_##T##N##_sat##MODE(half##N x) { return convert_##T##N##_sat##MODE(convert_float##N(x)); }

#define FLOAT_CONVERSIONS(N, ...)                                                                                      \
  EACH_ROUNDING(EXACTLY, N, float, half)                                                                               \
  EACH_ROUNDING(EXACTLY, N, double, half)                                                                              \
  EACH_ROUNDING(EXACTLY, N, half, half)                                                                                \
  EXACTLY(, N, half, float)                                                                                            \
  EXACTLY(_rte, N, half, float)                                                                                        \
  DIRECTED(BY_STORING, N, float)                                                                                       \
  EACH_ROUNDING(BY_STORING, N, double)
EACH_WIDTH(FLOAT_CONVERSIONS)

#define INTEGER_WIDTH(N, T) EACH_ROUNDING(WITH_INTEGER, N, T)
#define INTEGER_CONVERSIONS(T, ...) EACH_WIDTH(INTEGER_WIDTH, T)
EACH_INTEGER(INTEGER_CONVERSIONS)
