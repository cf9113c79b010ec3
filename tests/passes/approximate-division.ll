; RUN: sm_90 approximate-division

; Where OpenCL's 2.5 and 3 ulp are allowed, the fast instructions do.
; CHECK-LABEL: @allowed(
; CHECK-NEXT: [[QUOTIENT:%.+]] = call float @llvm.nvvm.div.full(float %x, float %y)
; CHECK-NEXT: [[ROOT:%.+]] = call float @llvm.nvvm.sqrt.approx.f(float [[QUOTIENT]])
; CHECK-NEXT: ret float [[ROOT]]
define float @allowed(float %x, float %y) {
  %quotient = fdiv float %x, %y, !fpmath !{float 2.5}
  %root = call float @llvm.sqrt.f32(float %quotient), !fpmath !{float 3.0}
  ret float %root
}

; A vector is divided lane by lane.
; CHECK-LABEL: @vector(
; CHECK:      call float @llvm.nvvm.div.full(
; CHECK:      [[X:%.+]] = extractelement <2 x float> %x, i{{32|64}} 1
; CHECK-NEXT: [[Y:%.+]] = extractelement <2 x float> %y, i{{32|64}} 1
; CHECK-NEXT: [[LANE:%.+]] = call float @llvm.nvvm.div.full(float [[X]], float [[Y]])
; CHECK-NEXT: insertelement <2 x float> %{{.+}}, float [[LANE]], i{{32|64}} 1
define <2 x float> @vector(<2 x float> %x, <2 x float> %y) {
  %quotient = fdiv <2 x float> %x, %y, !fpmath !{float 2.5}
  ret <2 x float> %quotient
}

; A correctly rounded division stays, as does one of doubles. With afn the code generator has a faster one still.
; CHECK-LABEL: @left_alone(
; CHECK-NEXT: fdiv float %x, %y
; CHECK-NEXT: fdiv double %wide, 3.0
; CHECK-NEXT: fdiv afn float %x, %y
define void @left_alone(float %x, float %y, double %wide) {
  %exact = fdiv float %x, %y
  %of_doubles = fdiv double %wide, 3.0, !fpmath !{float 2.5}
  %relaxed = fdiv afn float %x, %y, !fpmath !{float 2.5}
  ret void
}
