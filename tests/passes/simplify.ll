; RUN: sm_90 simplify
; RUN: gfx1100 simplify
; RUN(UNOPTIMISED): sm_90 simplify | unoptimised

; Calls are inlined and constants folded, unless optimisation is off.
; CHECK-LABEL: @folds(
; CHECK-NEXT: ret i32 42
; UNOPTIMISED-LABEL: @folds(
; UNOPTIMISED-NEXT: call i32 @twice(i32 21)
define i32 @folds() {
  %result = call i32 @twice(i32 21)
  ret i32 %result
}

define internal i32 @twice(i32 %x) {
  %sum = add i32 %x, %x
  ret i32 %sum
}

; A loop is not unrolled in part, even on request: a variant may yet learn its trip count.
; CHECK-LABEL: @keeps_loop(
; CHECK:     store i64
; CHECK-NOT: store
; CHECK:     ret void
; CHECK-NOT: store
; CHECK:     !"llvm.loop.unroll.count", i32 4
define void @keeps_loop(ptr addrspace(1) %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i64, ptr addrspace(1) %out, i64 %i
  store i64 %i, ptr addrspace(1) %at
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.count", i32 4}}
