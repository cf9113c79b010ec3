; RUN: sm_90 fit-spirv-calls

; Only structs have several ways to be passed. A float for an int is the program's fault.
; CHECK: error: 'takes_integer' is called with other types than it has
define void @takes_integer(i32 %x) {
  ret void
}

define void @caller(float %x) "from-spirv" {
  call void @takes_integer(float %x)
  ret void
}
