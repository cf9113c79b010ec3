; RUN: sm_90 define-conversions

; A float that the integer cannot hold gives poison, so the result is frozen.
; CHECK-LABEL: @signed(
; CHECK:      [[FROZEN:%.+]] = freeze i32 %integer
; CHECK-NEXT: ret i32 [[FROZEN]]
define i32 @signed(float %x) {
  %integer = fptosi float %x to i32
  ret i32 %integer
}

; CHECK-LABEL: @unsigned(
; CHECK:      [[FROZEN:%.+]] = freeze <2 x i8> %integers
; CHECK-NEXT: ret <2 x i8> [[FROZEN]]
define <2 x i8> @unsigned(<2 x double> %x) {
  %integers = fptoui <2 x double> %x to <2 x i8>
  ret <2 x i8> %integers
}

; The pass runs twice, and adds no second freeze. A conversion to a float is never poison.
; CHECK-LABEL: @left_alone(
; CHECK-NEXT: fptosi
; CHECK-NEXT: %frozen = freeze i32 %integer
; CHECK-NEXT: %back = sitofp i32 %frozen
; CHECK-NEXT: ret float %back
define float @left_alone(float %x) {
  %integer = fptosi float %x to i32
  %frozen = freeze i32 %integer
  %back = sitofp i32 %frozen to float
  ret float %back
}
