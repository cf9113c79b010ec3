; RUN: sm_90 check-sizes

; Local memory has a limit of its own, and a declaration takes no room.
@tile = internal addrspace(3) global [2147483648 x i8] poison
@elsewhere = external addrspace(1) global [2147483648 x i8]

; A function may have exactly 1 GiB of private variables.
define void @at_limit() {
  %first = alloca [536870912 x i8]
  %second = alloca [536870912 x i8]
  ret void
}

; One byte more is refused, under the name that the source has.
; CHECK: error: 'past_limit' has more than 1 GiB of private variables
define internal void @_Z10past_limitv.own() {
  %first = alloca [1073741824 x i8]
  %second = alloca i8
  ret void
}
