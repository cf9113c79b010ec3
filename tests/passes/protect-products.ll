; RUN: x86-64-v4 protect-products

; CHECK-LABEL: @narrow(
; CHECK:      [[BITS:%.+]] = bitcast <8 x i64> %product to <8 x double>
; CHECK-NEXT: [[HIDDEN:%.+]] = call <8 x double> @llvm.arithmetic.fence.v8f64(<8 x double> [[BITS]])
; CHECK-NEXT: [[BACK:%.+]] = bitcast <8 x double> [[HIDDEN]] to <8 x i64>
; CHECK-NEXT: %high = lshr <8 x i64> [[BACK]], splat (i64 20)
define <8 x i64> @narrow(<8 x i64> %a, <8 x i64> %b) {
  %product = mul <8 x i64> %a, %b
  %high = lshr <8 x i64> %product, splat (i64 20)
  ret <8 x i64> %high
}

; A factor of 32 bits rules the instruction out.
; CHECK-LABEL: @wide(
; CHECK: %high = lshr <8 x i64> %product
define <8 x i64> @wide(<8 x i64> %a) {
  %product = mul <8 x i64> %a, splat (i64 3528531795)
  %high = lshr <8 x i64> %product, splat (i64 32)
  ret <8 x i64> %high
}
