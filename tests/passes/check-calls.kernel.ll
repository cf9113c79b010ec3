; RUN: sm_90 check-calls

; A unit that knew it for a kernel would have called its body, which clang puts in another function.
; CHECK: error: 'entry' is a kernel in one unit and a plain function in another
define ptx_kernel void @entry() {
  ret void
}

define void @caller() {
  call void @entry()
  ret void
}
