; RUN: sm_90 make-division-exact | exact-divide-sqrt
; RUN(DEFAULT): sm_90 make-division-exact

; Without `fpmath`, LLVM has to round correctly.
; CHECK:      fdiv float %x, %y{{$}}
; CHECK-NEXT: call float @llvm.sqrt.f32(float %quotient){{$}}

; By default, OpenCL allows 2.5 ulp for a division and 3 for a square root.
; DEFAULT:      fdiv float %x, %y, !fpmath
; DEFAULT-NEXT: call float @llvm.sqrt.f32(float %quotient), !fpmath
define float @root_of_quotient(float %x, float %y) {
  %quotient = fdiv float %x, %y, !fpmath !{float 2.5}
  %root = call float @llvm.sqrt(float %quotient), !fpmath !{float 3.0}
  ret float %root
}
