; RUN: sm_90 relax-math | fast-math
; RUN: gfx1100 relax-math | fast-math
; RUN(STRICT): sm_90 relax-math

; Under -cl-fast-relaxed-math, floats and their vectors take the native_ forms.
; CHECK-LABEL: @floats(
; CHECK-NEXT: call float @_Z10native_sinf(float %x)
; CHECK-NEXT: call <4 x float> @_Z12native_exp10Dv4_f(<4 x float> %v)
; Without the option they do not.
; STRICT-LABEL: @floats(
; STRICT-NEXT: call float @_Z3sinf(float %x)
define void @floats(float %x, <4 x float> %v) {
  %sine = call float @_Z3sinf(float %x)
  %power = call <4 x float> @_Z5exp10Dv4_f(<4 x float> %v)
  ret void
}

; Doubles have no native_ forms, tan is not among the relaxed functions, and the program's own cos is no built-in.
; CHECK-LABEL: @others(
; CHECK-NEXT: call double @_Z3sind(double %wide)
; CHECK-NEXT: call float @_Z3tanf(float %x)
; CHECK-NEXT: call float @_Z3cosf(float %x)
define void @others(float %x, double %wide) {
  %sine = call double @_Z3sind(double %wide)
  %tangent = call float @_Z3tanf(float %x)
  %own = call float @_Z3cosf(float %x)
  ret void
}

define float @_Z3cosf(float %x) {
  ret float %x
}

declare float @_Z3sinf(float)
declare <4 x float> @_Z5exp10Dv4_f(<4 x float>)
declare double @_Z3sind(double)
declare float @_Z3tanf(float)
