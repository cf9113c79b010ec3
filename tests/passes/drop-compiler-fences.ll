; RUN: sm_90 drop-compiler-fences

; The single-thread fences round a barrier were only for the optimiser.
; CHECK-LABEL: @barrier(
; CHECK-NEXT: call void @llvm.nvvm.barrier
; CHECK-NEXT: ret void
define void @barrier() {
  fence syncscope("singlethread") seq_cst
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  fence syncscope("singlethread") seq_cst
  ret void
}

; A fence that other work-items rely on stays, and so does an access of single-thread scope.
; CHECK-LABEL: @left_alone(
; CHECK-NEXT: fence syncscope("block") release
; CHECK-NEXT: fence seq_cst
; CHECK-NEXT: store atomic i32 1
define void @left_alone(ptr %p) {
  fence syncscope("block") release
  fence seq_cst
  store atomic i32 1, ptr %p syncscope("singlethread") monotonic, align 4
  ret void
}
