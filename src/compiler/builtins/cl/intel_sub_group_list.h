// The overloads of cl_intel_subgroups and its kin. The library defines them by this list, and a source gets their
// declarations by it, since clang has none.

#define __INTEL_WIDTHS(T)                                                                                              \
  __INTEL_SHUFFLES(T) __INTEL_SHUFFLES(T##2) __INTEL_SHUFFLES(T##3) __INTEL_SHUFFLES(T##4) __INTEL_SHUFFLES(T##8)      \
  __INTEL_SHUFFLES(T##16)
__INTEL_WIDTHS(char) __INTEL_WIDTHS(uchar) __INTEL_WIDTHS(short) __INTEL_WIDTHS(ushort) __INTEL_WIDTHS(int) __INTEL_WIDTHS(uint)
__INTEL_WIDTHS(long) __INTEL_WIDTHS(ulong) __INTEL_WIDTHS(half) __INTEL_WIDTHS(float) __INTEL_WIDTHS(double)

#define __INTEL_SCANS(KIND, T) __INTEL_SCAN(KIND##_add, T) __INTEL_SCAN(KIND##_min, T) __INTEL_SCAN(KIND##_max, T)
#define __INTEL_NARROW(T)                                                                                              \
  __INTEL_BROADCAST(T) __INTEL_BROADCAST(T##2) __INTEL_BROADCAST(T##3) __INTEL_BROADCAST(T##4) __INTEL_BROADCAST(T##8) \
  __INTEL_SCANS(reduce, T) __INTEL_SCANS(scan_exclusive, T) __INTEL_SCANS(scan_inclusive, T)
__INTEL_NARROW(char) __INTEL_NARROW(uchar) __INTEL_NARROW(short) __INTEL_NARROW(ushort)

#if defined(__opencl_c_read_write_images) || __OPENCL_C_VERSION__ == 200
#define __INTEL_IF_READ_WRITE(...) __VA_ARGS__
#else
#define __INTEL_IF_READ_WRITE(...)
#endif

// Only SPIR-V has these.
#ifdef __INTEL_HAS_GENERIC_BLOCKS
#define __INTEL_IF_GENERIC(...) __VA_ARGS__
#else
#define __INTEL_IF_GENERIC(...)
#endif

#define __INTEL_ACCESSES(READ, WRITE, T, V)                                                                            \
  __INTEL_BUFFER_ACCESSES(READ, WRITE, __global, T, V)                                                                 \
  __INTEL_BUFFER_ACCESSES(READ, WRITE, __local, T, V)                                                                  \
  __INTEL_IF_GENERIC(__INTEL_BUFFER_ACCESSES(READ, WRITE, __generic, T, V))                                            \
  __INTEL_IMAGE_READ(READ, __read_only image2d_t, T, V)                                                                \
  __INTEL_IMAGE_WRITE(WRITE, __write_only image2d_t, T, V)                                                             \
  __INTEL_IF_READ_WRITE(__INTEL_IMAGE_READ(READ, __read_write image2d_t, T, V))                                        \
  __INTEL_IF_READ_WRITE(__INTEL_IMAGE_WRITE(WRITE, __read_write image2d_t, T, V))
#define __INTEL_BLOCK(END, T, N)                                                                                       \
  __INTEL_ACCESSES(intel_sub_group_block_read##END##N, intel_sub_group_block_write##END##N, T, T##N)
#define __INTEL_BLOCKS(END, T)                                                                                         \
  __INTEL_BLOCK(END, T, ) __INTEL_BLOCK(END, T, 2) __INTEL_BLOCK(END, T, 4) __INTEL_BLOCK(END, T, 8) __INTEL_BLOCK(END, T, 16)
__INTEL_BLOCKS(, uint) __INTEL_BLOCKS(_uc, uchar) __INTEL_BLOCKS(_us, ushort) __INTEL_BLOCKS(_ui, uint) __INTEL_BLOCKS(_ul, ulong)
