// Converts between an image's pixels and colours. A format is its channel order above its channel type.

#define FORMAT(ORDER, TYPE) (CLK_##ORDER << 16 | CLK_##TYPE)

HELPER uint order_of(uint format) { return format >> 16; }
HELPER uint type_of(uint format) { return format & 0xffff; }
HELPER bool is_srgb(uint format) { return order_of(format) == CLK_sRGBA || order_of(format) == CLK_sBGRA; }

// Each set has a bit for each channel type in it.
HELPER uint channel_bits(uint format) {
  const uint narrow = 1 << 0 | 1 << 2 | 1 << 7 | 1 << 10, wide = 1 << 9 | 1 << 12 | 1 << 14 | 1 << 15;
  uint type = 1 << (type_of(format) - CLK_SNORM_INT8);
  return type & narrow ? 8 : type & wide ? 32 : 16;
}

HELPER uint pixel_bytes(uint format) {
  uint order = order_of(format);
  bool is_single = order <= CLK_A || order == CLK_INTENSITY || order == CLK_LUMINANCE || order == CLK_DEPTH;
  // A stencil value is the low byte of a word with 24 bits of depth, or has a word of its own after a float.
  is_single |= type_of(format) == CLK_UNORM_INT24;
  return channel_bits(format) / 8 * (is_single ? 1 : order == CLK_RG || order == CLK_DEPTH_STENCIL ? 2 : 4);
}

// The channels in the order of memory, with zeros above their bits.
HELPER uint4 load_pixel(uint format, global const uchar *p) {
  uint4 words = 0;
  switch (pixel_bytes(format)) {
  case 1: words.x = *p; break;
  case 2: words.x = *(global const ushort *)p; break;
  case 4: words.x = *(global const uint *)p; break;
  case 8: words.xy = *(global const uint2 *)p; break;
  default: words = *(global const uint4 *)p;
  }
  uint bits = channel_bits(format);
  return bits == 8    ? words.xxxx >> (uint4)(0, 8, 16, 24) & 0xff
         : bits == 16 ? words.xxyy >> (uint4)(0, 16, 0, 16) & 0xffff
                      : words;
}

HELPER void store_pixel(uint format, global uchar *p, uint4 channels) {
  uint4 words = channels;
  if (channel_bits(format) == 8)
    words.x = (channels.x & 0xff) | (channels.y & 0xff) << 8 | (channels.z & 0xff) << 16 | channels.w << 24;
  else if (channel_bits(format) == 16)
    words.xy = (channels.xz & 0xffff) | channels.yw << 16;
  else if (format == FORMAT(DEPTH_STENCIL, UNORM_INT24))
    words.x = channels.x << 8 | *p;
  switch (order_of(format) == CLK_DEPTH_STENCIL ? 4 : pixel_bytes(format)) {
  case 1: *p = words.x; break;
  case 2: *(global ushort *)p = words.x; break;
  case 4: *(global uint *)p = words.x; break;
  case 8: *(global uint2 *)p = words.xy; break;
  default: *(global uint4 *)p = words;
  }
}

// From the order of memory to red, green, blue and alpha. Zeros give the border's colour.
#define COLOUR_OF(T)                                                                                                   \
  HELPER T##4 colour_of(uint format, T##4 c) {                                                                         \
    switch (order_of(format)) {                                                                                        \
    case CLK_R: case CLK_DEPTH: case CLK_DEPTH_STENCIL: return (T##4)(c.x, 0, 0, 1);                                   \
    case CLK_A: return (T##4)(0, 0, 0, c.x);                                                                           \
    case CLK_RG: return (T##4)(c.xy, 0, 1);                                                                            \
    case CLK_BGRA: case CLK_sBGRA: return c.zyxw;                                                                      \
    case CLK_ARGB: return c.yzwx;                                                                                      \
    case CLK_INTENSITY: return c.xxxx;                                                                                 \
    case CLK_LUMINANCE: return (T##4)(c.xxx, 1);                                                                       \
    default: return c;                                                                                                 \
    }                                                                                                                  \
  }
COLOUR_OF(float)
COLOUR_OF(int)
COLOUR_OF(uint)

HELPER uint4 in_memory_order(uint format, uint4 colour) {
  uint order = order_of(format);
  return order == CLK_BGRA || order == CLK_sBGRA ? colour.zyxw : order == CLK_A || order == CLK_ARGB ? colour.wxyz : colour;
}

HELPER int4 to_signed(uint format, uint4 channels) {
  uint spare = 32 - channel_bits(format);
  return as_int4(channels << spare) >> spare;
}

HELPER float4 to_float(uint format, uint4 channels) {
  float4 value;
  switch (type_of(format)) {
  case CLK_FLOAT: return as_float4(channels);
  case CLK_HALF_FLOAT: return __builtin_convertvector(as_half4(convert_ushort4(channels)), float4);
  case CLK_UNORM_INT24: return (float4)((channels.x >> 8) * (1.0f / 0xffffff), 0, 0, 0);
  case CLK_SNORM_INT8: case CLK_SNORM_INT16:
    value = __builtin_convertvector(to_signed(format, channels), float4);
    value *= channel_bits(format) == 8 ? 1.0f / 127 : 1.0f / 32767;
    return value < -1 ? -1 : value;
  default:
    value = __builtin_convertvector(as_int4(channels), float4) * (channel_bits(format) == 8 ? 1.0f / 255 : 1.0f / 65535);
    if (is_srgb(format))
      value.xyz = value.xyz <= 0.04045f ? value.xyz / 12.92f : native_powr((value.xyz + 0.055f) / 1.055f, 2.4f);
    return value;
  }
}

HELPER uint4 channels_of(uint format, float4 colour) {
  if (type_of(format) == CLK_FLOAT)
    return as_uint4(colour);
  if (type_of(format) == CLK_HALF_FLOAT)
    return convert_uint4(as_ushort4(__builtin_convertvector(colour, half4)));
  bool is_signed = type_of(format) <= CLK_SNORM_INT16;
  float least = is_signed ? -1 : 0;
  colour = colour != colour ? 0 : colour < least ? least : colour > 1 ? 1 : colour;
  if (is_srgb(format))
    colour.xyz = colour.xyz < 0.0031308f ? colour.xyz * 12.92f : 1.055f * native_powr(colour.xyz, 1 / 2.4f) - 0.055f;
  float most = type_of(format) == CLK_UNORM_INT24 ? 0xffffff : (1 << (channel_bits(format) - is_signed)) - 1;
  return as_uint4(__builtin_convertvector(__builtin_elementwise_rint(colour * most), int4));
}

HELPER uint4 channels_of(uint format, int4 colour) {
  int most = INT_MAX >> (32 - channel_bits(format));
  return as_uint4(colour > most ? most : colour < ~most ? ~most : colour);
}

HELPER uint4 channels_of(uint format, uint4 colour) {
  uint most = UINT_MAX >> (32 - channel_bits(format));
  return colour > most ? most : colour;
}
