; RUN: sm_90 finish
; RUN: gfx1100 finish

; A marked loop is unrolled by its count.
; CHECK-LABEL: @marked(
; CHECK-COUNT-4: store i64
; CHECK-NOT: store
; CHECK: br i1
define void @marked(ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i64 %i, ptr addrspace(1) %out
  call void @step()
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 4000
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; A buffer's alignment reaches its accesses, so that the code generator can join them.
; CHECK-LABEL: @aligned(
; CHECK-NEXT: load i32, ptr addrspace(1) %in, align 16
define i32 @aligned(ptr addrspace(1) align 16 %in) {
  %x = load i32, ptr addrspace(1) %in, align 4
  ret i32 %x
}

; Nothing is folded through the fence before an approximate operation.
; CHECK-LABEL: @pinned(
; CHECK-NEXT: %fenced = call float @llvm.arithmetic.fence.f32(float 3.000000e+00)
; CHECK-NEXT: fdiv float 1.000000e+00, %fenced
define float @pinned() {
  %fenced = call float @llvm.arithmetic.fence.f32(float 3.0)
  %inverse = fdiv float 1.0, %fenced, !fpmath !{float 2.5}
  ret float %inverse
}

declare void @step()

!0 = distinct !{!0, !{!"llvm.loop.unroll.count", i32 4}}
