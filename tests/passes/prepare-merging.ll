; RUN: sm_90 prepare-merging | mergeable=2
; RUN: gfx1100 prepare-merging | mergeable=2
; RUN(ALONE): sm_90 prepare-merging

; Merging needs one return, and has to see that a store goes to global memory and so leaves local variables alone.
; CHECK-LABEL: @two_returns(
; CHECK-NOT: ret void
; CHECK:     store i32 1, ptr addrspace(1) %out
; CHECK-NOT: store
; CHECK:     ret void
; CHECK-NOT: ret void

; A launch that cannot be merged is spared the work.
; ALONE-LABEL: @two_returns(
; ALONE: ret void
; ALONE: store i32 1, ptr %generic
; ALONE: ret void
define ptx_kernel void @two_returns(ptr addrspace(1) %out, i32 %n) {
entry:
  %is_empty = icmp eq i32 %n, 0
  br i1 %is_empty, label %early, label %work
early:
  ret void
work:
  %generic = addrspacecast ptr addrspace(1) %out to ptr
  store i32 1, ptr %generic
  ret void
}
