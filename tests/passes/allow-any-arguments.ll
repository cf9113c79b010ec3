; RUN: sm_90 allow-any-arguments

; Passing an unset value or a NaN is no longer undefined behaviour. Other attributes stay.
; CHECK: define float @callee(float %x, ptr align 4 %p)
define noundef nofpclass(nan inf) float @callee(float noundef nofpclass(nan) %x, ptr noundef align 4 %p) {
  ret float %x
}

; CHECK: declare i32 @broadcast(i32)
declare noundef i32 @broadcast(i32 noundef)

; A call makes the same promises on its own.
; CHECK-LABEL: @caller(
; CHECK-NEXT: call float @callee(float %x, ptr align 4 %p)
define float @caller(float %x, ptr %p) {
  %result = call noundef nofpclass(inf) float @callee(float noundef nofpclass(nan) %x, ptr noundef align 4 %p)
  ret float %result
}
