; RUN: sm_90 link-builtins
; RUN: x86-64-v3 link-builtins
; RUN: gfx1100 link-builtins
; RUN(UNUSED): x86-64-v3 link-builtins

; A built-in gets its body, and a name that the library lacks stays a declaration.
; CHECK-DAG: define {{.*}}float @_Z4tanhf(
; CHECK-DAG: define {{.*}}i64 @_Z13get_global_idj(
; CHECK-DAG: declare float @_Z7unknownf(

; Nothing that those bodies call is left undefined, and an overload that nobody calls is not linked.
; UNUSED-NOT: {{declare .*@_Z[0-9]+[^u0-9]|@_Z4tanhDv16_d}}
define float @caller(float %x) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %known = call float @_Z4tanhf(float %x)
  %unknown = call float @_Z7unknownf(float %known)
  ret float %unknown
}

declare i64 @_Z13get_global_idj(i32)
declare float @_Z4tanhf(float)
declare float @_Z7unknownf(float)
