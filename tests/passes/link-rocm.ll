; RUN(CALLED): gfx1100 link-rocm
; RUN(UNUSED): gfx1100 drop-unused link-rocm

; A function of ROCm's is defined if ROCm is installed. If not, the build log names the function and the cause.
; CALLED: {{define .*@__ocml_cbrt_f32\(|error: '__ocml_cbrt_f32' needs ROCm's device libraries, which are not in}}
define internal float @cube_root(float %x) {
  %root = call float @__ocml_cbrt_f32(float %x)
  ret float %root
}

; With that call dropped the program needs no ROCm, and other undefined names are left for a later check.
; UNUSED-NOT: __ocml
; UNUSED:     declare void @elsewhere()
; UNUSED-NOT: __ocml
define amdgpu_kernel void @k() {
  call void @elsewhere()
  ret void
}

declare float @__ocml_cbrt_f32(float)
declare void @elsewhere()
