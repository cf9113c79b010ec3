; RUN: sm_90 set-registers

; CHECK-LABEL: @join(
; CHECK: %word = phi i32 [ 0, %start ], [ %loaded, %load ]
; CHECK: %pair = phi <2 x float> [ %given, %start ], [ zeroinitializer, %load ]
define i32 @join(i1 %skips, ptr %p, <2 x float> %given) {
start:
  br i1 %skips, label %end, label %load
load:
  %loaded = load i32, ptr %p
  br label %end
end:
  %word = phi i32 [ poison, %start ], [ %loaded, %load ]
  %pair = phi <2 x float> [ %given, %start ], [ undef, %load ]
  store <2 x float> %pair, ptr %p
  ret i32 %word
}
