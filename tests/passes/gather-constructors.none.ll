; RUN: sm_90 gather-constructors

; A program with no constructors gets no kernel to run them.
; CHECK-NOT: @llvm.global_ctors
; CHECK:     define ptx_kernel void @only(
; CHECK-NOT: __construct_program
@llvm.global_ctors = appending global [0 x { i32, ptr, ptr }] zeroinitializer

define ptx_kernel void @only() {
  ret void
}
