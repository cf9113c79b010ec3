; RUN: x86-64-v3 simplify-for-lanes

declare void @first()
declare void @both()

; A short loop is unrolled, so that the private array that it indexes becomes values.
; CHECK-LABEL: @short_loop(
; CHECK-NOT: {{alloca|br i1}}
; CHECK:     ret i32 %x
define i32 @short_loop(i32 %x) {
entry:
  %array = alloca [4 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %array, i64 %i
  store i32 %x, ptr %at
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, 4
  br i1 %again, label %loop, label %done
done:
  %third = getelementptr i32, ptr %array, i64 2
  %value = load i32, ptr %third
  ret i32 %value
}

; A loop is neither unswitched nor partly unrolled: work-items meet again after the branch, in one copy of the code.
; CHECK-LABEL: @meets_again(
; CHECK-NOT: call void @both()
; CHECK:     br i1 %is_chosen
; CHECK:     call void @both()
; CHECK-NOT: call void @both()
; CHECK:     {{^}}}
define void @meets_again(i1 %is_chosen, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %join ]
  br i1 %is_chosen, label %then, label %join
then:
  call void @first()
  br label %join
join:
  call void @both()
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}
