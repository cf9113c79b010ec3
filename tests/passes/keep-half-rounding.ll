; RUN: x86-64-v4 keep-half-rounding

; A freeze keeps the code generator from merging the rounding of three halves into their conversion.
; CHECK-LABEL: @three_halves(
; CHECK:      [[FROZEN:%.+]] = freeze <3 x half> %rounded
; CHECK-NEXT: fptosi <3 x half> [[FROZEN]] to <3 x i16>
define <3 x i16> @three_halves(<3 x half> %x) {
  %rounded = call <3 x half> @llvm.rint.v3f16(<3 x half> %x)
  %whole = fptosi <3 x half> %rounded to <3 x i16>
  ret <3 x i16> %whole
}

; It merges other lengths and other types rightly.
; CHECK-LABEL: @four_halves(
; CHECK: fptosi <4 x half> %rounded
define <4 x i16> @four_halves(<4 x half> %x) {
  %rounded = call <4 x half> @llvm.rint.v4f16(<4 x half> %x)
  %whole = fptosi <4 x half> %rounded to <4 x i16>
  ret <4 x i16> %whole
}

; CHECK-LABEL: @three_floats(
; CHECK: fptosi <3 x float> %rounded
define <3 x i32> @three_floats(<3 x float> %x) {
  %rounded = call <3 x float> @llvm.rint.v3f32(<3 x float> %x)
  %whole = fptosi <3 x float> %rounded to <3 x i32>
  ret <3 x i32> %whole
}
