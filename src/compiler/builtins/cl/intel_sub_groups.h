// cl_intel_subgroups and its kin, for sources and for SPIR-V.

// A shuffle that leaves the sub-group goes on in a second value.
#define __INTEL_SHUFFLES(T)                                                                                            \
  BUILTIN T intel_sub_group_shuffle(T x, uint lane) { return from_lane(x, lane, active_lanes()); }                     \
  BUILTIN T intel_sub_group_shuffle_xor(T x, uint mask) { return intel_sub_group_shuffle(x, lane_id() ^ mask); }       \
  BUILTIN T intel_sub_group_shuffle_down(T current, T next, uint delta) {                                              \
    uint lane = lane_id() + delta;                                                                                     \
    T near = intel_sub_group_shuffle(current, lane), far = intel_sub_group_shuffle(next, lane);                        \
    return lane < lane_count() ? near : far;                                                                           \
  }                                                                                                                    \
  BUILTIN T intel_sub_group_shuffle_up(T previous, T current, uint delta) {                                            \
    return intel_sub_group_shuffle_down(previous, current, lane_count() - delta);                                      \
  }

#define __INTEL_BROADCAST(T)                                                                                           \
  BUILTIN T intel_sub_group_broadcast(T x, uint lane) { return sub_group_broadcast(x, lane); }
#define __INTEL_SCAN(NAME, T)                                                                                          \
  BUILTIN T intel_sub_group_##NAME(T x) { return sub_group_##NAME(x); }

// In an image, a block is a column of rows, and each lane has its own bytes of each row. The format plays no part. A
// read outside the image gets the pixel at the edge, and a write there is dropped.

HELPER int row_bytes(Image image) { return image->size[0] * (int)pixel_bytes(image->format); }
HELPER global uchar *row_at(Image image, int y) { return image->pixels + (uint)y * image->row_pitch; }

HELPER ulong read_bytes(Image image, int2 at, int count) {
  global uchar *row = row_at(image, within(at.y, image->size[1]));
  int step = pixel_bytes(image->format);
  if (at.x >= 0 && at.x <= row_bytes(image) - 4 && count == 4 && (size_t)(row + at.x) % 4 == 0)
    return *(global uint *)(row + at.x);
  ulong bytes = 0;
  for (int i = 0; i < count; i++) {
    int x = (uint)at.x + i, in_pixel = x & (step - 1);
    bytes |= (ulong)row[within(x & -step, row_bytes(image) - step + 1) + in_pixel] << 8 * i;
  }
  return bytes;
}

HELPER void write_bytes(Image image, int2 at, int count, ulong bytes) {
  for (int i = 0; i < count; i++)
    if ((uint)at.x + i < row_bytes(image) && (uint)at.y < image->size[1])
      row_at(image, at.y)[(uint)at.x + i] = bytes >> 8 * i;
}

#define IN_BLOCK(T, at, row) as_int2(as_uint2(at) + (uint2)(lane_id() * sizeof(T), row))
#define EACH_PART(T, x) for (uint i = 0; i < sizeof(x) / sizeof(T); i++)
#define PART(T, x) ((private T *)&(x))[i]

#define __INTEL_IMAGE_READ(NAME, I, T, V)                                                                              \
  BUILTIN V NAME(I image, int2 at) {                                                                                   \
    V x;                                                                                                               \
    EACH_PART(T, x) PART(T, x) = read_bytes(IMAGE(image), IN_BLOCK(T, at, i), sizeof(T));                              \
    return x;                                                                                                          \
  }
#define __INTEL_IMAGE_WRITE(NAME, I, T, V)                                                                             \
  BUILTIN void NAME(I image, int2 at, V x) {                                                                           \
    EACH_PART(T, x) write_bytes(IMAGE(image), IN_BLOCK(T, at, i), sizeof(T), PART(T, x));                              \
  }

// In a buffer, a block holds the first element of every lane, then the second, and so on.
#define __INTEL_BUFFER_ACCESSES(READ, WRITE, SPACE, T, V)                                                              \
  BUILTIN V READ(const SPACE T *block) {                                                                               \
    V x;                                                                                                               \
    EACH_PART(T, x) PART(T, x) = block[i * lane_count() + lane_id()];                                                  \
    return x;                                                                                                          \
  }                                                                                                                    \
  BUILTIN void WRITE(SPACE T *block, V x) { EACH_PART(T, x) block[i * lane_count() + lane_id()] = PART(T, x); }

#define __INTEL_HAS_GENERIC_BLOCKS
#include "intel_sub_group_list.h"
