// Images, sampled in linear memory. An image argument points at a descriptor, and a sampler is its literal's bits.

#include "pixels.h"

// See ImageDescriptor in abi.rs. The layers of a 1D array are its rows.
typedef struct {
  uint format;
  int size[3];
  global uchar *pixels;
  ulong row_pitch, slice_pitch;
} Descriptor;
typedef IMAGE_SPACE const Descriptor *Image;

#define IMAGE(image) __builtin_astype(image, Image)
#define SAMPLER(sampler) ((uint)__builtin_astype(sampler, ulong))
#define UNSAMPLED (CLK_ADDRESS_NONE | CLK_FILTER_NEAREST)

constant void *sampler_of(int bits) __asm("__translate_sampler_initializer");
constant void *sampler_of(int bits) { return (constant void *)(ulong)bits; }

HELPER uint addressing(uint sampler) { return sampler & 0xe; }
HELPER int within(int i, int size) { return i < 0 ? 0 : i < size ? i : size - 1; }

HELPER global uchar *pixel_at(Image image, uint format, int3 at) {
  return image->pixels + (at.x * pixel_bytes(format) + (uint)at.y * image->row_pitch + (uint)at.z * image->slice_pitch);
}

// Whatever the sampler, no access leaves the image. Of the `used` coordinates, the first `sampled` have a border.
HELPER uint4 fetch(Image image, uint format, uint sampler, int3 at, int sampled, int used) {
  int3 inside = 0;
  bool is_border = false;
  for (int d = 0; d < used; d++) {
    inside[d] = within(at[d], image->size[d]);
    is_border |= d < sampled && inside[d] != at[d];
  }
  uint4 channels = load_pixel(format, pixel_at(image, format, inside));
  return is_border && addressing(sampler) == CLK_ADDRESS_CLAMP ? 0 : channels;
}

// A coordinate in pixels.
HELPER float unnormalised(uint sampler, float s, int size) {
  if (addressing(sampler) == CLK_ADDRESS_REPEAT)
    s -= __builtin_floorf(s);
  else if (addressing(sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
    s = __builtin_fabsf(s - 2 * __builtin_rintf(0.5f * s));
  return sampler & CLK_NORMALIZED_COORDS_TRUE ? s * size : s;
}

// The limits lie outside every image, and NaN becomes the lower one.
HELPER int to_index(float whole) {
  whole = whole > -2 ? whole : -2;
  return whole < 0x1p30f ? whole : 0x1p30f;
}

HELPER int wrapped(uint sampler, int i, int size) {
  return addressing(sampler) != CLK_ADDRESS_REPEAT ? i : i < 0 ? i + size : i >= size ? i - size : i;
}

HELPER int3 nearest(Image image, uint sampler, int3 at, int sampled) { return at; }

HELPER int3 nearest(Image image, uint sampler, float3 place, int sampled) {
  int3 at;
  for (int d = 0; d < 3; d++)
    at[d] = d < sampled ? wrapped(sampler, to_index(__builtin_floorf(unnormalised(sampler, place[d], image->size[d]))),
                                  image->size[d])
                        : to_index(__builtin_rintf(place[d]));
  return at;
}

HELPER float4 blend(Image image, uint format, uint sampler, float3 place, int sampled, int used) {
#pragma OPENCL FP_CONTRACT OFF
  int3 low = nearest(image, sampler, place, 0), high = low;
  float3 part = 0;
  for (int d = 0; d < sampled; d++) {
    float u = unnormalised(sampler, place[d], image->size[d]) - 0.5f, whole = __builtin_floorf(u);
    low[d] = wrapped(sampler, to_index(whole), image->size[d]);
    high[d] = wrapped(sampler, to_index(whole) + 1, image->size[d]);
    part[d] = u - whole;
  }
  float4 sum = 0;
  for (int corner = 0; corner < 1 << sampled; corner++) {
    int3 at = low;
    float weight = 1;
    for (int d = 0; d < sampled; d++) {
      at[d] = corner >> d & 1 ? high[d] : low[d];
      weight *= corner >> d & 1 ? part[d] : 1 - part[d];
    }
    sum = mad(to_float(format, fetch(image, format, sampler, at, sampled, used)), weight, sum);
  }
  return colour_of(format, sum);
}

#define NEAREST(PLACE)                                                                                                 \
  HELPER uint4 channels_at(Image image, uint sampler, PLACE place, int sampled, int used) {                            \
    return fetch(image, image->format, sampler, nearest(image, sampler, place, sampled), sampled, used);               \
  }
NEAREST(int3)
NEAREST(float3)

HELPER float4 sample(Image image, uint sampler, int3 at, int sampled, int used) {
  return colour_of(image->format, to_float(image->format, channels_at(image, sampler, at, sampled, used)));
}

HELPER float4 sample(Image image, uint sampler, float3 place, int sampled, int used) {
  return sampler & CLK_FILTER_LINEAR ? blend(image, image->format, sampler, place, sampled, used)
                                     : sample(image, sampler, nearest(image, sampler, place, sampled), sampled, used);
}

// A write outside the image is dropped.
HELPER void put(Image image, int3 at, int used, uint4 channels) {
  bool is_inside = true;
  for (int d = 0; d < used; d++)
    is_inside &= (uint)at[d] < image->size[d];
  if (is_inside)
    store_pixel(image->format, pixel_at(image, image->format, at), in_memory_order(image->format, channels));
}

#define PLACES_OF(T)                                                                                                   \
  HELPER T##3 place_of(T c) { return (T##3)(c, 0, 0); }                                                                \
  HELPER T##3 place_of(T##2 c) { return (T##3)(c, 0); }                                                                \
  HELPER T##3 place_of(T##4 c) { return c.xyz; }
PLACES_OF(int)
PLACES_OF(float)

// SPIR-V may leave it to the format whether integers are signed.
HELPER bool is_signed(uint format) { return type_of(format) < CLK_UNSIGNED_INT8; }

// An access takes hundreds of instructions until the format is known. `passes/images.rs` finds these by their names.
#define ACCESS __attribute__((overloadable, IMAGE_ACCESS))

// The functions below take an image type, its coordinates' type, how many of those are sampled and how many used.
// A read then has its own parameters, and the sampler that it uses.

#define READ_COLOUR(T, C, SAMPLED, USED, PARAMETERS, S)                                                                \
  ACCESS float4 read_imagef(T i, LIST PARAMETERS C c) { return sample(IMAGE(i), S, place_of(c), SAMPLED, USED); }      \
  ACCESS half4 read_imageh(T i, LIST PARAMETERS C c) {                                                                 \
    return __builtin_convertvector(sample(IMAGE(i), S, place_of(c), SAMPLED, USED), half4);                            \
  }                                                                                                                    \
  ACCESS uint4 read_imageui(T i, LIST PARAMETERS C c) {                                                                \
    return colour_of(IMAGE(i)->format, channels_at(IMAGE(i), S, place_of(c), SAMPLED, USED));                          \
  }                                                                                                                    \
  ACCESS int4 read_imagei(T i, LIST PARAMETERS C c) {                                                                  \
    uint format = IMAGE(i)->format;                                                                                    \
    return colour_of(format, to_signed(format, channels_at(IMAGE(i), S, place_of(c), SAMPLED, USED)));                 \
  }                                                                                                                    \
  ACCESS int4 __spirv_read_integers(T i, LIST PARAMETERS C c) {                                                        \
    uint format = IMAGE(i)->format;                                                                                    \
    uint4 channels = channels_at(IMAGE(i), S, place_of(c), SAMPLED, USED);                                             \
    return colour_of(format, is_signed(format) ? to_signed(format, channels) : as_int4(channels));                     \
  }

#define READ_DEPTH(T, C, SAMPLED, USED, PARAMETERS, S)                                                                 \
  ACCESS float read_imagef(T i, LIST PARAMETERS C c) { return sample(IMAGE(i), S, place_of(c), SAMPLED, USED).x; }

#define WRITE(NAME, T, C, USED, COLOUR, AS_FOUR)                                                                       \
  ACCESS void NAME(T i, C c, COLOUR colour) { put(IMAGE(i), place_of(c), USED, channels_of(IMAGE(i)->format, AS_FOUR)); }

#define WRITE_COLOUR(T, C, USED)                                                                                       \
  WRITE(write_imagef, T, C, USED, float4, colour)                                                                      \
  WRITE(write_imageh, T, C, USED, half4, __builtin_convertvector(colour, float4))                                      \
  WRITE(write_imagei, T, C, USED, int4, colour)                                                                        \
  WRITE(write_imageui, T, C, USED, uint4, colour)                                                                      \
  ACCESS void __spirv_write_integers(T i, C c, int4 colour) {                                                          \
    is_signed(IMAGE(i)->format) ? write_imagei(i, c, colour) : write_imageui(i, c, as_uint4(colour));                  \
  }

#define WRITE_DEPTH(T, C, USED) WRITE(write_imagef, T, C, USED, float, (float4)colour)

#define QUERY(R, NAME, T, VALUE)                                                                                       \
  BUILTIN R NAME(read_only T i) { return VALUE; }                                                                      \
  BUILTIN R NAME(write_only T i) { return VALUE; }                                                                     \
  BUILTIN R NAME(read_write T i) { return VALUE; }
#define SIDE(D) IMAGE(i)->size[D]

#define ANY_IMAGE(KIND, T, N, SAMPLED, USED)                                                                           \
  READ_##KIND(read_only T, int##N, SAMPLED, USED, (), UNSAMPLED)                                                       \
  READ_##KIND(read_write T, int##N, SAMPLED, USED, (), UNSAMPLED)                                                      \
  WRITE_##KIND(write_only T, int##N, USED)                                                                             \
  WRITE_##KIND(read_write T, int##N, USED)                                                                             \
  QUERY(int, get_image_width, T, SIDE(0))                                                                              \
  QUERY(int, get_image_channel_order, T, order_of(IMAGE(i)->format))                                                   \
  QUERY(int, get_image_channel_data_type, T, type_of(IMAGE(i)->format))

#define SAMPLED_IMAGE(KIND, T, N, SAMPLED, USED)                                                                       \
  ANY_IMAGE(KIND, T, N, SAMPLED, USED)                                                                                 \
  READ_##KIND(read_only T, int##N, SAMPLED, USED, (sampler_t s, ), SAMPLER(s))                                         \
  READ_##KIND(read_only T, float##N, SAMPLED, USED, (sampler_t s, ), SAMPLER(s))

#define FLAT_IMAGE(KIND, T, N, USED)                                                                                   \
  SAMPLED_IMAGE(KIND, T, N, 2, USED)                                                                                   \
  QUERY(int, get_image_height, T, SIDE(1))                                                                             \
  QUERY(int2, get_image_dim, T, (int2)(SIDE(0), SIDE(1)))

ANY_IMAGE(COLOUR, image1d_buffer_t, , 1, 1)
SAMPLED_IMAGE(COLOUR, image1d_t, , 1, 1)
SAMPLED_IMAGE(COLOUR, image1d_array_t, 2, 1, 2)
FLAT_IMAGE(COLOUR, image2d_t, 2, 2)
FLAT_IMAGE(COLOUR, image2d_array_t, 4, 3)
FLAT_IMAGE(DEPTH, image2d_depth_t, 2, 2)
FLAT_IMAGE(DEPTH, image2d_array_depth_t, 4, 3)
SAMPLED_IMAGE(COLOUR, image3d_t, 4, 3, 3)
QUERY(size_t, get_image_array_size, image1d_array_t, SIDE(1))
QUERY(size_t, get_image_array_size, image2d_array_t, SIDE(2))
QUERY(size_t, get_image_array_size, image2d_array_depth_t, SIDE(2))
QUERY(int, get_image_height, image3d_t, SIDE(1))
QUERY(int, get_image_depth, image3d_t, SIDE(2))
QUERY(int4, get_image_dim, image3d_t, (int4)(SIDE(0), SIDE(1), SIDE(2), 0))
