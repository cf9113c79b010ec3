; RUN: sm_90 check-calls

declare void @undefined(i32)
define void @takes_struct(ptr byval({ i32, i32 }) %pair) {
  ret void
}
define void @takes_integer(i32 %x) {
  ret void
}

; A struct of the same size may have another type, and a function with no body has nothing to disagree with.
define void @accepted(ptr %pair) {
  call void @takes_struct(ptr byval([2 x i32]) %pair)
  call void @undefined(float 1.0)
  ret void
}

; A call whose type is not the definition's is undefined behaviour.
; CHECK: error: 'takes_integer' is called with other types than it has
define void @refused() {
  call void @takes_integer(i64 1)
  ret void
}
