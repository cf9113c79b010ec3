// The built-in overlay for NVIDIA GPUs.

#include "common.h"

HELPER ulong local_id_of(uint d) {
  return (uint)BY_DIMENSION(d, __nvvm_read_ptx_sreg_tid_x(), __nvvm_read_ptx_sreg_tid_y(),
                            __nvvm_read_ptx_sreg_tid_z(), 0);
}

HELPER ulong group_id_of(uint d) {
  return (uint)BY_DIMENSION(d, __nvvm_read_ptx_sreg_ctaid_x(), __nvvm_read_ptx_sreg_ctaid_y(),
                            __nvvm_read_ptx_sreg_ctaid_z(), 0);
}

bool in_shared_window(generic void *p) __asm("llvm.nvvm.isspacep.shared");
bool in_local_window(generic void *p) __asm("llvm.nvvm.isspacep.local");
HELPER bool is_local(generic void *p) { return in_shared_window(p); }
HELPER bool is_private(generic void *p) { return in_local_window(p); }

#define ATOMIC_ORDER __ATOMIC_RELAXED
// The addition of floats flushes subnormals.
#define FLOAT_ATOMICS_ARE_EXACT false
#define LANES_CONTEND true
#define CAN_CALL_HOST 0

HELPER void fence(memory_order order, memory_scope scope) {
  COMPILER_FENCE();
  if (scope == memory_scope_all_devices)
    __nvvm_membar_sys();
  else if (scope == memory_scope_device)
    __nvvm_membar_gl();
  else
    __nvvm_membar_cta();
  COMPILER_FENCE();
}

// The instruction itself orders all memory within the group.
HELPER void meet(cl_mem_fence_flags flags, memory_scope scope) {
  bool wider = scope == memory_scope_device || scope == memory_scope_all_devices;
  if (wider)
    fence(memory_order_release, scope);
  COMPILER_FENCE();
  __syncthreads();
  COMPILER_FENCE();
  if (wider)
    fence(memory_order_acquire, scope);
}

#define EXP2_TAKES_ANY_POWER
HELPER float exp2_of_fraction(float x) { return __nvvm_ex2_approx_ftz_f(x); }
HELPER float scale(float x, float power) { return scale_in_two_steps(x, power); }

#define HAS_WIDE_PRODUCTS
#define RARE always_inline
#define IMAGE_ACCESS noinline
#define IMAGE_SPACE global

// Clang's own names for these need a version of PTX, which the library is compiled without.
typedef uint Lanes;
Lanes active_mask(void) __asm("llvm.nvvm.activemask");
Lanes ballot_sync(Lanes members, bool vote) __asm("llvm.nvvm.vote.ballot.sync");
uint shuffle_sync(Lanes members, uint x, uint lane, uint limits) __asm("llvm.nvvm.shfl.sync.idx.i32");
void warp_sync(Lanes members) __asm("llvm.nvvm.bar.warp.sync");

HELPER uint warp_lane(void) { return __nvvm_read_ptx_sreg_laneid(); }
HELPER uint warp_size(void) { return 32; }
HELPER uint first_in_warp(uint x) { return x; }
HELPER Lanes warp_active(void) { return active_mask(); }
HELPER Lanes warp_ballot(bool vote, Lanes members) { return ballot_sync(members, vote); }
HELPER uint warp_read(uint x, uint lane, Lanes members) { return shuffle_sync(members, x, lane, 31); }
HELPER void warp_meet(Lanes members) { warp_sync(members); }

ulong device_clock(void) __asm("llvm.nvvm.read.ptx.sreg.globaltimer");
ulong unit_clock(void) __asm("llvm.nvvm.read.ptx.sreg.clock64");

PURE int __ferricl_has_dp4a(void);
#define DECLARE_DP4A(SIGNS, NAME) PURE uint dp4a_##SIGNS(uint, uint, uint) __asm("llvm.nvvm.idp4a." NAME);
#define BY_DP4A(SIGNS, a, b)                                                                                           \
  if (__ferricl_has_dp4a())                                                                                            \
    return dp4a_##SIGNS(a, b, 0);

#include "warps.h"

#include "library.h"
#include "half.h"

// libclc leaves these to LLVM, whose NVPTX has no instruction for most of them.
FLOAT_1(native_exp2, __nvvm_ex2_approx_ftz_f(x))
FLOAT_1(native_exp, native_exp2(x * M_LOG2E_F))
FLOAT_1(native_exp10, native_exp2(x * (M_LN10_F * M_LOG2E_F)))
FLOAT_1(native_log2, __nvvm_lg2_approx_ftz_f(x))
FLOAT_1(native_log, native_log2(x) * M_LN2_F)
FLOAT_1(native_log10, native_log2(x) * (M_LN2_F * M_LOG10E_F))
FLOAT_1(native_sin, __nvvm_sin_approx_ftz_f(x))
FLOAT_1(native_cos, __nvvm_cos_approx_ftz_f(x))
FLOAT_1(native_sqrt, __nvvm_sqrt_approx_ftz_f(x))
FLOAT_1(native_rsqrt, __nvvm_rsqrt_approx_ftz_f(x))
FLOAT_1(native_recip, __nvvm_rcp_approx_ftz_f(x))
FLOAT_2(native_divide, __nvvm_div_approx_ftz_f(x, y))
FLOAT_2(native_powr, native_exp2(y * native_log2(x)))
FLOAT_1(native_tan, native_divide(native_sin(x), native_cos(x)))

// Within the 2 ulp that OpenCL allows, subnormals included.
FLOAT_1(rsqrt, __nvvm_rsqrt_approx_f(x))
DOUBLE_1(rsqrt, __nvvm_rsqrt_approx_d(x))
