; RUN: sm_90 check-recursion

; A function that is reached along two paths is not recursive. It comes on both sides of the cycle, so that the search
; meets it first from either end.
define void @first_diamond() {
  call void @leaf()
  call void @middle()
  ret void
}

; Recursion through another function is refused, under a name that the source has.
; CHECK: error: '{{ping|pong}}' is recursive, which OpenCL does not allow
define internal void @_Z4pingv.own() {
  call void @_Z4pongv.own()
  ret void
}

define internal void @_Z4pongv.own() {
  call void @_Z4pingv.own()
  ret void
}

define void @leaf() {
  ret void
}

define void @middle() {
  call void @leaf()
  ret void
}

define void @last_diamond() {
  call void @middle()
  call void @leaf()
  ret void
}
