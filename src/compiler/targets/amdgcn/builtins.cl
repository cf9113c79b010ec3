// The built-in overlay for AMD GPUs.

#include "common.h"

HELPER ulong local_id_of(uint d) {
  return BY_DIMENSION(d, __builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(),
                      __builtin_amdgcn_workitem_id_z(), 0);
}

HELPER ulong group_id_of(uint d) {
  return BY_DIMENSION(d, __builtin_amdgcn_workgroup_id_x(), __builtin_amdgcn_workgroup_id_y(),
                      __builtin_amdgcn_workgroup_id_z(), 0);
}

HELPER bool is_local(generic void *p) { return __builtin_amdgcn_is_shared(p); }
HELPER bool is_private(generic void *p) { return __builtin_amdgcn_is_private(p); }

// Clang's own names for these need a processor, which the library is compiled without.
#define HAS_MEDIA_INSTRUCTIONS
PURE uint media_bytealign(uint, uint, uint) __asm("llvm.amdgcn.alignbyte");
PURE uint media_lerp(uint, uint, uint) __asm("llvm.amdgcn.lerp");
PURE uint media_sad(uint, uint, uint) __asm("llvm.amdgcn.sad.u8");
PURE uint media_sadhi(uint, uint, uint) __asm("llvm.amdgcn.sad.hi.u8");
PURE uint media_sadw(uint, uint, uint) __asm("llvm.amdgcn.sad.u16");
PURE uint media_msad(uint, uint, uint) __asm("llvm.amdgcn.msad.u8");
PURE ulong media_qsad(ulong, uint, ulong) __asm("llvm.amdgcn.qsad.pk.u16.u8");
PURE ulong media_mqsad(ulong, uint, ulong) __asm("llvm.amdgcn.mqsad.pk.u16.u8");
PURE uint media_pack_byte(float, uint, uint) __asm("llvm.amdgcn.cvt.pk.u8.f32");
PURE uint media_ubfe(uint, uint, uint) __asm("llvm.amdgcn.ubfe.i32");
PURE int media_sbfe(int, uint, uint) __asm("llvm.amdgcn.sbfe.i32");
PURE float media_median(float, float, float) __asm("llvm.amdgcn.fmed3.f32");

#define ATOMIC_ORDER __ATOMIC_RELAXED
#define FLOAT_ATOMICS_ARE_EXACT true
#define LANES_CONTEND true
#define CAN_CALL_HOST 0

// The builtin takes literals only.
#define FENCE_IN(SCOPE)                                                                                                \
  (order == memory_order_acquire   ? __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, SCOPE)                                   \
   : order == memory_order_release ? __builtin_amdgcn_fence(__ATOMIC_RELEASE, SCOPE)                                   \
                                   : __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, SCOPE))

HELPER void fence(memory_order order, memory_scope scope) {
  if (scope == memory_scope_all_devices)
    FENCE_IN("");
  else if (scope == memory_scope_device)
    FENCE_IN("agent");
  else
    FENCE_IN("workgroup");
}

HELPER void meet(cl_mem_fence_flags flags, memory_scope scope) {
  if (flags == CLK_LOCAL_MEM_FENCE) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
  } else {
    fence(memory_order_release, scope);
    __builtin_amdgcn_s_barrier();
    fence(memory_order_acquire, scope);
  }
}

HELPER float exp2_of_fraction(float x) { return __builtin_amdgcn_exp2f(x); }

// The instruction converts NaN to 0, so the saturating conversion costs no more than the plain one.
PURE int saturate_to_int(float) __asm("llvm.fptosi.sat.i32.f32");
HELPER float scale(float x, float power) { return __builtin_ldexpf(x, saturate_to_int(power)); }

#define HAS_LOGARITHM
#define HAS_WIDE_PRODUCTS
#define RARE always_inline
#define IMAGE_ACCESS noinline
#define IMAGE_SPACE constant

typedef ulong Lanes;
Lanes wave_ballot(bool vote) __asm("llvm.amdgcn.ballot.i64");

HELPER uint warp_size(void) { return __builtin_amdgcn_wavefrontsize(); }
HELPER uint warp_lane(void) {
  uint low = __builtin_amdgcn_mbcnt_lo(~0u, 0);
  return warp_size() == 32 ? low : __builtin_amdgcn_mbcnt_hi(~0u, low);
}
HELPER uint first_in_warp(uint x) { return __builtin_amdgcn_readfirstlane(x); }
HELPER Lanes warp_active(void) { return wave_ballot(true); }
HELPER Lanes warp_ballot(bool vote, Lanes members) { return wave_ballot(vote); }
HELPER uint warp_read(uint x, uint lane, Lanes members) {
  return __builtin_amdgcn_ds_bpermute((lane & (warp_size() - 1)) * 4, x);
}
HELPER void warp_meet(Lanes members) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// A compute unit's own counter has only 20 bits on some processors.
ulong device_clock(void) __asm("llvm.readsteadycounter");
HELPER ulong unit_clock(void) { return device_clock(); }

#include "warps.h"

#include "library.h"

// Only on this target does a private pointer make another symbol than a generic one.
BUILTIN void wait_group_events(int count, private event_t *events) {
  wait_group_events(count, (generic event_t *)events);
}

DIRECTED_STORES(private)
EACH_WIDTH(REMQUO, private)
SINCOS(private)

// LLVM builds these on the hardware's instructions, within OpenCL's bounds; libclc uses tables.
FLOAT_1(log, __builtin_logf(x))
FLOAT_1(log2, __builtin_log2f(x))
FLOAT_1(log10, __builtin_log10f(x))
