// The integer functions that libclc gets wrong.

// The sum is exact in 128 bits, and fits a long if its high half only extends the sign of its low half.
BUILTIN long mad_sat(long a, long b, long c) {
  ulong low = (ulong)a * (ulong)b + (ulong)c;
  long high = mul_hi(a, b) + (c >> 63) + (low < (ulong)c);
  return high == (long)low >> 63 ? (long)low : high < 0 ? LONG_MIN : LONG_MAX;
}
VECTORS_OF_3(long, mad_sat, long, long, long)
