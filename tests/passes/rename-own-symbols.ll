; RUN: sm_90 rename-own-symbols

; The program's variables and functions get a suffix, so that they capture no call that the library makes.
; CHECK: @table.own = internal
@table = internal addrspace(4) constant float 1.0

; CHECK: define internal float @_Z3sinf.own(
define internal float @_Z3sinf(float %x) {
  ret float %x
}

; A kernel and a built-in that is only declared keep their names.
; CHECK-LABEL: define ptx_kernel void @entry(
; CHECK-NEXT: load float, ptr addrspace(4) @table.own
; CHECK-NEXT: call float @_Z3sinf.own(
; CHECK-NEXT: call float @_Z3cosf(
define ptx_kernel void @entry(ptr addrspace(1) %out) {
  %x = load float, ptr addrspace(4) @table
  %own = call float @_Z3sinf(float %x)
  %built_in = call float @_Z3cosf(float %own)
  store float %built_in, ptr addrspace(1) %out
  ret void
}

declare float @_Z3cosf(float)
