// The integer functions that libclc gets wrong, or makes long.

// A GPU's code generator builds these of multiply-adds that carry. A CPU's vectors have no such instruction.
#ifdef HAS_WIDE_PRODUCTS
BUILTIN long mul_hi(long a, long b) { return (__int128)a * b >> 64; }
BUILTIN ulong mul_hi(ulong a, ulong b) { return (unsigned __int128)a * b >> 64; }
VECTORS_OF_2(long, mul_hi, long, long)
VECTORS_OF_2(ulong, mul_hi, ulong, ulong)
#endif

// The sum is exact in 128 bits, and fits a long if its high half only extends the sign of its low half.
BUILTIN long mad_sat(long a, long b, long c) {
  ulong low = (ulong)a * (ulong)b + (ulong)c;
  long high = mul_hi(a, b) + (c >> 63) + (low < (ulong)c);
  return high == (long)low >> 63 ? (long)low : high < 0 ? LONG_MIN : LONG_MAX;
}
VECTORS_OF_3(long, mad_sat, long, long, long)
