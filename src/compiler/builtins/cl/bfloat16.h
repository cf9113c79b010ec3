// The conversions of SPV_INTEL_bfloat16_conversion. A bfloat16 is the high half of a float.

// Ties round to even, and NaN stays NaN though its high bits are clear.
BUILTIN ushort __spirv_to_bfloat16(float x) {
  uint bits = as_uint(x);
  return (bits << 1 > 0xff000000 ? bits | 1 << 22 : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
BUILTIN float __spirv_from_bfloat16(ushort x) { return as_float((uint)x << 16); }
VECTORS_OF_1(ushort, __spirv_to_bfloat16, float)
VECTORS_OF_1(float, __spirv_from_bfloat16, ushort)
