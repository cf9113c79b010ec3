; RUN: sm_90 allow-type-punning

; A float's bits may be read as an int, so no access keeps its type. Other metadata stays.
; CHECK-LABEL: @pun(
; CHECK-NEXT: store float 1.0{{.*}}, align 4{{$}}
; CHECK-NEXT: load i32, ptr %as_int, align 4, !nontemporal !{{[0-9]+$}}
define i32 @pun(ptr %as_float, ptr %as_int) {
  store float 1.0, ptr %as_float, align 4, !tbaa !3
  %bits = load i32, ptr %as_int, align 4, !tbaa !4, !nontemporal !{i32 1}
  ret i32 %bits
}

; The copy of a struct loses its members' types.
; CHECK-LABEL: @copy(
; CHECK-NEXT: call void @llvm.memcpy{{.*}}, i1 false){{$}}
define void @copy(ptr %to, ptr %from) {
  call void @llvm.memcpy(ptr %to, ptr %from, i64 8, i1 false), !tbaa.struct !{i64 0, i64 4, !3, i64 4, i64 4, !4}
  ret void
}

!0 = !{!"Simple C/C++ TBAA"}
!1 = !{!"float", !0, i64 0}
!2 = !{!"int", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
