// cl_amd_media_ops and cl_amd_media_ops2.

HELPER uint byte_of(uint word, uint index) { return word >> 8 * index & 255; }
HELPER uint difference(uint a, uint b) { return a > b ? a - b : b - a; }
#define MIN(a, b) __builtin_elementwise_min(a, b)
#define MAX(a, b) __builtin_elementwise_max(a, b)

// What AMD's GPUs have an instruction for that LLVM would not find by itself.
#ifndef HAS_MEDIA_INSTRUCTIONS
#define EACH_BYTE(TERM) (TERM(0) + TERM(1) + TERM(2) + TERM(3))
#define AVERAGE(i) ((byte_of(a, i) + byte_of(b, i) + (byte_of(c, i) & 1)) >> 1 << 8 * i)
#define DISTANCE(i) difference(byte_of(a, i), byte_of(b, i))
#define MASKED_DISTANCE(i) (byte_of(b, i) ? DISTANCE(i) : 0)
#define SAD_FIELD(i) ((ulong)(ushort)media_sad(a >> 8 * i, b, c >> 16 * i) << 16 * i)
#define MSAD_FIELD(i) ((ulong)(ushort)media_msad(a >> 8 * i, b, c >> 16 * i) << 16 * i)

HELPER uint media_bytealign(uint a, uint b, uint c) { return __builtin_elementwise_fshr(a, b, 8 * c); }
HELPER uint media_lerp(uint a, uint b, uint c) { return EACH_BYTE(AVERAGE); }
HELPER uint media_sad(uint a, uint b, uint c) { return c + EACH_BYTE(DISTANCE); }
HELPER uint media_sadhi(uint a, uint b, uint c) { return c + (EACH_BYTE(DISTANCE) << 16); }
HELPER uint media_sadw(uint a, uint b, uint c) {
  return c + difference(a & 0xffff, b & 0xffff) + difference(a >> 16, b >> 16);
}
HELPER uint media_msad(uint a, uint b, uint c) { return c + EACH_BYTE(MASKED_DISTANCE); }
HELPER ulong media_qsad(ulong a, uint b, ulong c) { return EACH_BYTE(SAD_FIELD); }
HELPER ulong media_mqsad(ulong a, uint b, ulong c) { return EACH_BYTE(MSAD_FIELD); }
HELPER uint media_pack_byte(float x, uint index, uint word) { return word | ((uint)x & 255) << 8 * index; }

#define FIELD (width == 0 ? 0 : offset + width < 32 ? a << (32 - offset - width) >> (32 - width) : a >> offset)
HELPER uint media_ubfe(uint a, uint offset, uint width) { return offset &= 31, width &= 31, FIELD; }
HELPER int media_sbfe(int a, uint offset, uint width) { return offset &= 31, width &= 31, FIELD; }
HELPER float media_median(float a, float b, float c) { return fmax(fmin(a, b), fmin(fmax(a, b), c)); }
#endif

#define TERNARY(R, NAME, A, B, C, BODY)                                                                                \
  BUILTIN R NAME(A a, B b, C c) { return BODY; }                                                                       \
  VECTORS_OF_3(R, NAME, A, B, C)
#define ON_WORDS(NAME, BODY) TERNARY(uint, NAME, uint, uint, uint, BODY)

ON_WORDS(amd_bitalign, __builtin_elementwise_fshr(a, b, c))
ON_WORDS(amd_bytealign, media_bytealign(a, b, c))
ON_WORDS(amd_lerp, media_lerp(a, b, c))
ON_WORDS(amd_sad, media_sad(a, b, c))
ON_WORDS(amd_sadhi, media_sadhi(a, b, c))
ON_WORDS(amd_sadw, media_sadw(a, b, c))
ON_WORDS(amd_sadd, MAX(a, b) - MIN(a, b) + c)
ON_WORDS(amd_msad, media_msad(a, b, c))
ON_WORDS(amd_bfe, media_ubfe(a, b, c))
TERNARY(int, amd_bfe, int, uint, uint, media_sbfe(a, b, c))
TERNARY(ulong, amd_qsad, ulong, uint, ulong, media_qsad(a, b, c))
TERNARY(ulong, amd_mqsad, ulong, uint, ulong, media_mqsad(a, b, c))

#define OF_THREE(T, LEAST, MOST, MEDIAN)                                                                               \
  TERNARY(T, amd_min3, T, T, T, LEAST(LEAST(a, b), c))                                                                 \
  TERNARY(T, amd_max3, T, T, T, MOST(MOST(a, b), c))                                                                   \
  TERNARY(T, amd_median3, T, T, T, MEDIAN)
OF_THREE(int, MIN, MAX, MAX(MIN(a, b), MIN(MAX(a, b), c)))
OF_THREE(uint, MIN, MAX, MAX(MIN(a, b), MIN(MAX(a, b), c)))
OF_THREE(float, fmin, fmax, media_median(a, b, c))

BUILTIN uint amd_bfm(uint width, uint offset) { return ((1u << width) - 1) << offset; }
VECTORS_OF_2(uint, amd_bfm, uint, uint)

BUILTIN uint amd_sad4(uint4 a, uint4 b, uint c) {
  return media_sad(a.w, b.w, media_sad(a.z, b.z, media_sad(a.y, b.y, media_sad(a.x, b.x, c))));
}

BUILTIN uint amd_pack(float4 v) {
  return media_pack_byte(v.w, 3, media_pack_byte(v.z, 2, media_pack_byte(v.y, 1, media_pack_byte(v.x, 0, 0))));
}

#define UNPACK(INDEX)                                                                                                  \
  BUILTIN float amd_unpack##INDEX(uint word) { return byte_of(word, INDEX); }                                          \
  VECTORS_OF_1(float, amd_unpack##INDEX, uint)
UNPACK(0)
UNPACK(1)
UNPACK(2)
UNPACK(3)
