// The built-in overlay for the CPU, where one thread runs all work-items of a group in turn.

#include "common.h"

#define HAS_GLOBAL_ID
PER_DIMENSION(local_id, 0)
PER_DIMENSION(group_id, 0)
__attribute__((convergent)) void __ferricl_barrier(void);

// See CpuEntry in abi.rs.
PURE local ulong *__ferricl_local_memory(void);
generic void *stack_pointer(void) __asm("llvm.stacksave.p0");

HELPER bool is_between(generic void *p, ulong start, ulong end) { return (ulong)p - start < end - start; }
HELPER bool is_local(generic void *p) {
  return is_between(p, (ulong)__ferricl_local_memory(), __ferricl_local_memory()[-3]);
}
HELPER bool is_private(generic void *p) {
  const ulong red_zone = 128;
  return is_between(p, __ferricl_local_memory()[-3], __ferricl_local_memory()[-2]) ||
         is_between(p, (ulong)stack_pointer() - red_zone, __ferricl_local_memory()[-1]);
}

#define ATOMIC_ORDER __ATOMIC_SEQ_CST
#define FLOAT_ATOMICS_ARE_EXACT true
#define LANES_CONTEND false
#define CAN_CALL_HOST 1

HELPER void fence(memory_order order, memory_scope scope) {
  if (scope != memory_scope_device && scope != memory_scope_all_devices)
    COMPILER_FENCE();
  else if (order == memory_order_seq_cst)
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
  else
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

HELPER void meet(cl_mem_fence_flags flags, memory_scope scope) {
  fence(memory_order_release, scope);
  __ferricl_barrier();
  fence(memory_order_acquire, scope);
}

// A minimax fit of the relative error.
HELPER float exp2_of_fraction(float x) {
  float p = ((0x1.41ea16p-13f * x + 0x1.5f354ep-10f) * x + 0x1.3b2d5ap-7f) * x + 0x1.c6afp-5f;
  return ((p * x + 0x1.ebfbdcp-3f) * x + M_LN2_F) * x + 1;
}

HELPER float scale(float x, float power) { return scale_in_two_steps(x, power); }

#define RARE noinline
#define IMAGE_ACCESS always_inline
#define IMAGE_SPACE global

// See lanes/sub_groups.rs.
typedef uint Lanes;
PURE uint __ferricl_member(void);
PURE uint __ferricl_sub_group_width(void);
__attribute__((convergent)) ulong __ferricl_ballot(int vote);
__attribute__((convergent)) uint __ferricl_shuffle(uint x, uint lane);

HELPER uint lane_id(void) { return __ferricl_member(); }
HELPER uint lane_count(void) { return __ferricl_sub_group_width(); }
HELPER uint first_in_sub_group(uint x) { return x - lane_id(); }
HELPER Lanes active_lanes(void) { return __ferricl_ballot(1); }
HELPER Lanes ballot(bool vote, Lanes members) { return __ferricl_ballot(vote); }
HELPER uint read_lane(uint x, uint lane, Lanes members) { return __ferricl_shuffle(x, lane); }
// The lanes run in lockstep, but must not be taken for one work-item.
HELPER void meet_lanes(Lanes members) { __ferricl_ballot(0); }

ulong device_clock(void) __asm("llvm.readcyclecounter");
HELPER ulong unit_clock(void) { return device_clock(); }

#include "library.h"
#include "half.h"
#include "cpu_math.h"
