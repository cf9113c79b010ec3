; RUN: sm_90 check-sizes

define void @fixed() {
  %array = alloca [16 x i32]
  ret void
}

; A kernel's stack has a fixed size, so a length that is known only at run time is refused.
; CHECK: error: 'varying' allocates stack as it runs
define void @varying(i32 %count) {
  %array = alloca i32, i32 %count
  ret void
}
