// Makes declarations of the list in builtins/cl/intel_sub_group_list.h, which comes next.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define __INTEL_DECLARE __attribute__((__overloadable__, __convergent__))
#define __INTEL_SHUFFLES(T)                                                                                            \
  __INTEL_DECLARE T intel_sub_group_shuffle(T, uint);                                                                  \
  __INTEL_DECLARE T intel_sub_group_shuffle_xor(T, uint);                                                              \
  __INTEL_DECLARE T intel_sub_group_shuffle_down(T, T, uint);                                                          \
  __INTEL_DECLARE T intel_sub_group_shuffle_up(T, T, uint);
#define __INTEL_BROADCAST(T) __INTEL_DECLARE T intel_sub_group_broadcast(T, uint);
#define __INTEL_SCAN(NAME, T) __INTEL_DECLARE T intel_sub_group_##NAME(T);
#define __INTEL_IMAGE_READ(NAME, I, T, V) __INTEL_DECLARE V NAME(I, int2);
#define __INTEL_IMAGE_WRITE(NAME, I, T, V) __INTEL_DECLARE void NAME(I, int2, V);
#define __INTEL_BUFFER_ACCESSES(READ, WRITE, SPACE, T, V)                                                              \
  __INTEL_DECLARE V READ(const SPACE T *);                                                                             \
  __INTEL_DECLARE void WRITE(SPACE T *, V);
