; RUN: gfx1100 protect-carries

; The comparison would become a test of the carry, and a product's high word is a sum.
; CHECK-LABEL: @wraps(
; CHECK:      [[BITS:%.+]] = bitcast i64 %product to double
; CHECK-NEXT: [[HIDDEN:%.+]] = call double @llvm.amdgcn.softwqm.f64(double [[BITS]])
; CHECK-NEXT: [[BACK:%.+]] = bitcast double [[HIDDEN]] to i64
; CHECK-NEXT: %sum = add i64 [[BACK]], 1
define i1 @wraps(i64 %a, i64 %b) {
  %product = mul i64 %a, %b
  %sum = add i64 %product, 1
  %wraps = icmp eq i64 %sum, 0
  ret i1 %wraps
}

; CHECK-LABEL: @saturates(
; CHECK: call <2 x double> @llvm.amdgcn.softwqm.v2f64(
define <2 x i64> @saturates(<2 x i64> %a, <2 x i64> %b) {
  %product = mul <2 x i64> %a, %b
  %sum = call <2 x i64> @llvm.uadd.sat.v2i64(<2 x i64> %product, <2 x i64> splat (i64 5))
  ret <2 x i64> %sum
}

; Nothing asks for this sum's carry, so it may become a multiply-add.
; CHECK-LABEL: @plain(
; CHECK: %sum = add i64 %product, 1
define i64 @plain(i64 %a, i64 %b) {
  %product = mul i64 %a, %b
  %sum = add i64 %product, 1
  ret i64 %sum
}
