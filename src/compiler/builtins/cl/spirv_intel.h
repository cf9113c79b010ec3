// What the SPIR-V reader calls for Intel's extensions. It takes every integer as unsigned.

// A shuffle that leaves the sub-group goes on in a second value.
#define INTEL_SHUFFLES(N, T)                                                                                           \
  BUILTIN T##N __spirv_shuffle_xor(T##N x, uint mask) { return from_lane(x, lane_id() ^ mask, active_lanes()); }       \
  BUILTIN T##N __spirv_shuffle_down(T##N current, T##N next, uint delta) {                                             \
    uint lane = lane_id() + delta;                                                                                     \
    T##N near = from_lane(current, lane, active_lanes()), far = from_lane(next, lane, active_lanes());                 \
    return lane < lane_count() ? near : far;                                                                           \
  }                                                                                                                    \
  BUILTIN T##N __spirv_shuffle_up(T##N previous, T##N current, uint delta) {                                           \
    return __spirv_shuffle_down(previous, current, lane_count() - delta);                                              \
  }

// A block holds the first element of every lane, then the second, and so on.
#define VECTOR_BLOCKS(N, T, SPACE)                                                                                     \
  BUILTIN T##N __spirv_block_read##N(SPACE T *block) {                                                                 \
    T##N x;                                                                                                            \
    for (int i = 0; i < N; i++)                                                                                        \
      x[i] = __spirv_block_read(block + i * lane_count());                                                             \
    return x;                                                                                                          \
  }                                                                                                                    \
  BUILTIN void __spirv_block_write(SPACE T *block, T##N x) {                                                           \
    for (int i = 0; i < N; i++)                                                                                        \
      __spirv_block_write(block + i * lane_count(), x[i]);                                                             \
  }
#define BLOCKS(T, SPACE)                                                                                               \
  BUILTIN T __spirv_block_read(SPACE T *block) { return block[lane_id()]; }                                            \
  BUILTIN void __spirv_block_write(SPACE T *block, T x) { block[lane_id()] = x; }                                      \
  EACH_VECTOR(VECTOR_BLOCKS, T, SPACE)

#define INTEL_INTEGER(T) EACH_WIDTH(INTEL_SHUFFLES, T) BLOCKS(T, global) BLOCKS(T, local) BLOCKS(T, generic)
INTEL_INTEGER(uchar) INTEL_INTEGER(ushort) INTEL_INTEGER(uint) INTEL_INTEGER(ulong)
EACH_WIDTH(INTEL_SHUFFLES, half) EACH_WIDTH(INTEL_SHUFFLES, float) EACH_WIDTH(INTEL_SHUFFLES, double)

// A bfloat16 is the high half of a float. Ties round to even, and NaN stays NaN though its high bits are clear.
BUILTIN ushort __spirv_to_bfloat16(float x) {
  uint bits = as_uint(x);
  return (bits << 1 > 0xff000000 ? bits | 1 << 22 : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
BUILTIN float __spirv_from_bfloat16(ushort x) { return as_float((uint)x << 16); }
VECTORS_OF_1(ushort, __spirv_to_bfloat16, float)
VECTORS_OF_1(float, __spirv_from_bfloat16, ushort)
