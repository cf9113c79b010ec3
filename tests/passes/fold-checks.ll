; RUN: x86-64-v3 fold-checks | sanitize=default

declare void @__ferricl_report(i64, i32, i32, i64, i64, i64) cold nounwind willreturn memory(inaccessiblemem: readwrite)

; The loop's bound decides the first check, and not the second.
; CHECK-LABEL: @k(
; CHECK-NOT: call void @__ferricl_report(i64 0, i32 0, i32 0, i64 1,
; CHECK:     call void @__ferricl_report(i64 0, i32 0, i32 0, i64 2,
; CHECK-NOT: call void @__ferricl_report(i64 0, i32 0, i32 0, i64 1,
define ptx_kernel void @k(i64 %size) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %is_in_array = icmp ult i64 %i, 16
  br i1 %is_in_array, label %second, label %first_fails
first_fails:
  call void @__ferricl_report(i64 0, i32 0, i32 0, i64 1, i64 4, i64 0)
  br label %second
second:
  %is_in_buffer = icmp ult i64 %i, %size
  br i1 %is_in_buffer, label %latch, label %second_fails
second_fails:
  call void @__ferricl_report(i64 0, i32 0, i32 0, i64 2, i64 4, i64 0)
  br label %latch
latch:
  %next = add i64 %i, 1
  %goes_on = icmp ult i64 %next, 16
  br i1 %goes_on, label %loop, label %end
end:
  ret void
}
