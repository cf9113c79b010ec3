; RUN: sm_90 split-variables | sanitize=default
; RUN(OFF): sm_90 split-variables

; A pointer in a struct becomes a value, which the checks can follow.
; CHECK-NOT: alloca
; CHECK:     store i32 1, ptr addrspace(1) %p
; OFF:       alloca
define ptx_kernel void @k(ptr addrspace(1) %p) {
  %view = alloca { ptr addrspace(1), i64 }
  store ptr addrspace(1) %p, ptr %view
  %again = load ptr addrspace(1), ptr %view
  store i32 1, ptr addrspace(1) %again
  ret void
}
