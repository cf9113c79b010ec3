; RUN: sm_90 guard-divisions

; A divisor that may be zero is replaced by 1 where it is.
; CHECK-LABEL: @unsigned_by_variable(
; CHECK:      [[FROZEN:%.+]] = freeze i32 %y
; CHECK-NEXT: [[IS_ZERO:%.+]] = icmp eq i32 [[FROZEN]], 0
; CHECK-NEXT: [[SAFE:%.+]] = select i1 [[IS_ZERO]], i32 1, i32 [[FROZEN]]
; CHECK-NEXT: udiv i32 %x, [[SAFE]]
define i32 @unsigned_by_variable(i32 %x, i32 %y) {
  %quotient = udiv i32 %x, %y
  ret i32 %quotient
}

; INT_MIN / -1 overflows, so a division by -1 becomes a negation.
; CHECK-LABEL: @signed_by_variable(
; CHECK: [[IS_MINUS_ONE:%.+]] = icmp eq <2 x i32> {{.+}}, splat (i32 -1)
; CHECK: [[QUOTIENT:%.+]] = sdiv <2 x i32> %x,
; CHECK: [[NEGATED:%.+]] = sub <2 x i32> zeroinitializer, %x
; CHECK: select <2 x i1> [[IS_MINUS_ONE]], <2 x i32> [[NEGATED]], <2 x i32> [[QUOTIENT]]
define <2 x i32> @signed_by_variable(<2 x i32> %x, <2 x i32> %y) {
  %quotient = sdiv <2 x i32> %x, %y
  ret <2 x i32> %quotient
}

; A harmless constant needs no guard.
; CHECK-LABEL: @by_constant(
; CHECK-NEXT: srem i32 %x, 7
define i32 @by_constant(i32 %x) {
  %rest = srem i32 %x, 7
  ret i32 %rest
}
