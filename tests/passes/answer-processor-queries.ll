; RUN: sm_90 answer-processor-queries
; RUN(OLD): sm_60 answer-processor-queries

; PTX has `dp4a` from sm_61 on.
; CHECK-LABEL: @has_dot_product(
; CHECK-NEXT: ret i32 1
; OLD-LABEL: @has_dot_product(
; OLD-NEXT: ret i32 0
define i32 @has_dot_product() {
  %answer = call i32 @__ferricl_has_dp4a()
  ret i32 %answer
}

; A question about the launch has no answer yet.
; CHECK-LABEL: @about_launch(
; CHECK-NEXT: call i64 @__ferricl_dimensions()
define i64 @about_launch() {
  %answer = call i64 @__ferricl_dimensions()
  ret i64 %answer
}

declare i32 @__ferricl_has_dp4a()
declare i64 @__ferricl_dimensions()
