; RUN: sm_90 check-calls

; Both sides pass a pointer, but the callee would read past the caller's copy.
; CHECK: error: 'takes_struct' is called with other types than it has
define void @takes_struct(ptr byval({ i32, i32 }) %pair) {
  ret void
}

define void @caller(ptr %single) {
  call void @takes_struct(ptr byval({ i32 }) %single)
  ret void
}
