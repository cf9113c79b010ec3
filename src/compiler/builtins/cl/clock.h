// cl_khr_kernel_clock.

#define CLOCK(SCOPE, TICKS)                                                                                            \
  BUILTIN ulong clock_read_##SCOPE(void) { return TICKS; }                                                             \
  BUILTIN uint2 clock_read_hilo_##SCOPE(void) { return as_uint2(clock_read_##SCOPE()); }
CLOCK(device, device_clock())
CLOCK(work_group, unit_clock())
CLOCK(sub_group, unit_clock())
