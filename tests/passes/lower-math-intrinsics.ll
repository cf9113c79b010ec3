; RUN: sm_90 lower-math-intrinsics

; An intrinsic that needs a C library becomes the overload of the built-in, under its Itanium name.
; CHECK-LABEL: @same_name(
; CHECK-NEXT: call half @_Z4exp2Dh(half %h)
; CHECK-NEXT: call double @_Z3logd(double %d)
; CHECK-NEXT: [[POWER:%.+]] = call <4 x float> @_Z3powDv4_fS_(<4 x float> %x, <4 x float> %y)
; CHECK-NEXT: ret <4 x float> [[POWER]]
define <4 x float> @same_name(half %h, double %d, <4 x float> %x, <4 x float> %y) {
  %exponential = call half @llvm.exp2(half %h)
  %logarithm = call double @llvm.log(double %d)
  %power = call <4 x float> @llvm.pow(<4 x float> %x, <4 x float> %y)
  ret <4 x float> %power
}

; `frem` is `fmod`, and `powi` is `pown`.
; CHECK-LABEL: @other_name(
; CHECK-NEXT: [[REST:%.+]] = call float @_Z4fmodff(float %x, float %y)
; CHECK-NEXT: call float @_Z4pownfi(float [[REST]], i32 %n)
define float @other_name(float %x, float %y, i32 %n) {
  %rest = frem float %x, %y
  %power = call float @llvm.powi(float %rest, i32 %n)
  ret float %power
}

; OpenCL C has no `lround`, so it rounds and then converts.
; CHECK-LABEL: @to_integer(
; CHECK-NEXT: [[ROUNDED:%.+]] = call float @_Z5roundf(float %x)
; CHECK-NEXT: [[INTEGER:%.+]] = fptosi float [[ROUNDED]] to i64
; CHECK-NEXT: ret i64 [[INTEGER]]
define i64 @to_integer(float %x) {
  %nearest = call i64 @llvm.lround.i64.f32(float %x)
  ret i64 %nearest
}

; What every target has an instruction for stays, and so does a type that OpenCL C lacks.
; CHECK-LABEL: @left_alone(
; CHECK-NEXT: call float @llvm.sqrt.f32(
; CHECK-NEXT: call fp128 @llvm.sin.f128(
define void @left_alone(float %x, fp128 %wide) {
  %root = call float @llvm.sqrt(float %x)
  %sine = call fp128 @llvm.sin(fp128 %wide)
  ret void
}
