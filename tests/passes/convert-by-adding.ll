; RUN: sm_90 convert-by-adding

; 1.5 * 2^23 is 0x4B400000 (1262485504) as a float's bits, and its last place is worth 1.
; CHECK-LABEL: @unsigned_short(
; CHECK-NEXT: [[WORD:%.+]] = zext i16 %x to i32
; CHECK-NEXT: [[BITS:%.+]] = or i32 [[WORD]], 1262485504
; CHECK-NEXT: [[BIASED:%.+]] = bitcast i32 [[BITS]] to float
; CHECK-NEXT: fsub float [[BIASED]], 0x4168000000000000
define float @unsigned_short(i16 %x) {
  %converted = uitofp i16 %x to float
  ret float %converted
}

; A signed number is added, so that a negative one borrows from the bias.
; CHECK-LABEL: @signed_byte(
; CHECK-NEXT: [[WORD:%.+]] = sext i8 %x to i32
; CHECK-NEXT: [[BITS:%.+]] = add i32 [[WORD]], 1262485504
; CHECK-NEXT: [[BIASED:%.+]] = bitcast i32 [[BITS]] to float
; CHECK-NEXT: fsub float [[BIASED]], 0x4168000000000000
define float @signed_byte(i8 %x) {
  %converted = sitofp i8 %x to float
  ret float %converted
}

; The selectors 0x7650 to 0x7653 put each byte of a uchar4 under the bias's three high bytes.
; CHECK-LABEL: @four_bytes(
; CHECK: [[WORD:%.+]] = bitcast <4 x i8> %x to i32
; CHECK: @llvm.nvvm.prmt(i32 [[WORD]], i32 1262485504, i32 30288)
; CHECK: @llvm.nvvm.prmt(i32 %{{.+}}, i32 1262485504, i32 30289)
; CHECK: @llvm.nvvm.prmt(i32 %{{.+}}, i32 1262485504, i32 30290)
; CHECK: @llvm.nvvm.prmt(i32 %{{.+}}, i32 1262485504, i32 30291)
define <4 x float> @four_bytes(<4 x i8> %x) {
  %converted = uitofp <4 x i8> %x to <4 x float>
  ret <4 x float> %converted
}

; An int does not fit the low bits, and the bias is that of a float.
; CHECK-LABEL: @left_alone(
; CHECK-NEXT: sitofp i32 %word to float
; CHECK-NEXT: uitofp i8 %byte to double
define void @left_alone(i32 %word, i8 %byte) {
  %from_int = sitofp i32 %word to float
  %to_double = uitofp i8 %byte to double
  ret void
}
