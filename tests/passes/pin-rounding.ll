; RUN: sm_90 pin-rounding
; RUN: gfx1100 pin-rounding

; What may be fused is fused now.
; CHECK-LABEL: @multiply_add(
; CHECK-NEXT: call float @llvm.fma.f32(float %a, float %b, float %c)
define float @multiply_add(float %a, float %b, float %c) {
  %sum = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
  ret float %sum
}

; c - a * b is fma(-a, b, c), and a * b - c is fma(a, b, -c).
; CHECK-LABEL: @differences(
; CHECK:      [[MINUS_A:%.+]] = fneg float %a
; CHECK-NEXT: [[FIRST:%.+]] = call float @llvm.fma.f32(float [[MINUS_A]], float %b, float %c)
; CHECK-NEXT: [[MINUS_FIRST:%.+]] = fneg float [[FIRST]]
; CHECK-NEXT: call float @llvm.fma.f32(float %a, float %b, float [[MINUS_FIRST]])
define float @differences(float %a, float %b, float %c) {
  %product = fmul contract float %a, %b
  %first = fsub contract float %c, %product
  %second = fsub contract float %product, %first
  ret float %second
}

; A product that has to be rounded stays, and the sum loses its flags.
; CHECK-LABEL: @rounded_product(
; CHECK-NEXT: %product = fmul float %a, %b
; CHECK-NEXT: %sum = fadd float %product, %c
define float @rounded_product(float %a, float %b, float %c) {
  %product = fmul float %a, %b
  %sum = fadd fast float %product, %c
  ret float %sum
}

; An approximate operation stays so, behind a fence. A constant, or another approximate result, needs no fence.
; CHECK-LABEL: @approximate(
; CHECK-NEXT: [[FENCED:%.+]] = call float @llvm.arithmetic.fence.f32(float %x)
; CHECK-NEXT: %inverse = fdiv float 1.000000e+00, [[FENCED]], !fpmath
; CHECK-NEXT: %root = call contract afn float @llvm.sqrt.f32(float %inverse)
define float @approximate(float %x) {
  %inverse = fdiv float 1.0, %x, !fpmath !{float 2.5}
  %root = call fast float @llvm.sqrt.f32(float %inverse)
  ret float %root
}

; A correctly rounded division gives the same bits whoever works it out.
; CHECK-LABEL: @exact(
; CHECK-NEXT: fdiv float %x, %y
define float @exact(float %x, float %y) {
  %quotient = fdiv float %x, %y
  ret float %quotient
}
