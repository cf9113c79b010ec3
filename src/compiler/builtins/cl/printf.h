// Passes on a call of printf, whose arguments are packed as abi.rs describes. The host formats them.

PURE ulong __ferricl_printf_buffer(void);

#if CAN_CALL_HOST

#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
typedef struct Host {
  void (*print)(global struct Host *host, constant char *format, private const uchar *packed, uint bytes);
} Host;

static __attribute__((noinline)) int append(ulong host, constant char *format, private const uchar *packed,
                                            uint bytes) {
  ((global Host *)host)->print((global Host *)host, format, packed, bytes);
  return 0;
}

#else

enum { TAG_CONSTANT_POINTER = 3, TAG_STRING = 4 };

typedef struct {
  uint claimed, room;
  uchar records[];
} PrintBuffer;

// Copies a string with its NUL to out + at, unless `out` is null. Returns where it ends.
HELPER uint put_string(global uchar *out, uint at, constant char *text) {
  do {
    if (out)
      out[at] = *text;
    at++;
  } while (*text++);
  return at;
}

// Moves past the next conversion of a format and returns its letter, or 0 at the end.
HELPER char next_conversion(constant char *private *format) {
  bool inside = false;
  for (char c; (c = **format);) {
    ++*format;
    if (c == '%')
      inside = !inside;
    else if (inside && (c | 32) >= 'a' && (c | 32) <= 'z' && c != 'v' && c != 'h' && c != 'l')
      return c;
  }
  return 0;
}

// Writes all of a record but its size, unless `out` is null. Returns that size.
HELPER uint put_record(global uchar *out, constant char *format, private const uchar *packed, uint bytes) {
  uint at = put_string(out, 4, format);
  for (uint from = 0; from < bytes;) {
    uint end = from + 3 + packed[from + 1] * packed[from + 2];
    if (next_conversion(&format) == 's' && packed[from] == TAG_CONSTANT_POINTER) {
      ulong address = 0;
      for (uint i = end; i > from + 3; i--)
        address = address << 8 | packed[i - 1];
      if (out)
        out[at] = TAG_STRING;
      at = put_string(out, at + 1, address ? (constant char *)address : "(null)");
      from = end;
    }
    for (; from < end; from++, at++)
      if (out)
        out[at] = packed[from];
  }
  return at;
}

static __attribute__((noinline)) int append(ulong address, constant char *format, private const uchar *packed,
                                            uint bytes) {
  global PrintBuffer *buffer = (global PrintBuffer *)address;
  // Claiming only what fits keeps the records contiguous and the count from wrapping.
  uint size = put_record(0, format, packed, bytes), start = 0;
  for (uint seen; start + size <= buffer->room; start = seen)
    if ((seen = atomic_cmpxchg(&buffer->claimed, start, start + size)) == start) {
      global uchar *out = buffer->records + start;
      for (int i = 0; i < 4; i++)
        out[i] = size >> 8 * i;
      put_record(out, format, packed, bytes);
      return 0;
    }
  global ulong *dropped = (global ulong *)address - 1;
  atom_inc(dropped);
  return -1;
}

#endif

int __printf_packed(constant char *format, private const uchar *packed, uint bytes) {
  return append(__ferricl_printf_buffer(), format, packed, bytes);
}
