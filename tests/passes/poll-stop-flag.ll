; RUN: x86-64-v3 lower-cpu-signature poll-stop-flag | stoppable
; RUN(PLAIN): x86-64-v3 lower-cpu-signature poll-stop-flag

; Each round reads the flag afresh, and returns once it is set. Code outside loops does not poll.
; CHECK-LABEL: @k(
; CHECK-SAME: i64 noundef [[ADDRESS:%[^,]+]],
; CHECK-NOT:  load volatile
; CHECK:      [[I:%.+]] = phi i32
; CHECK-NEXT: [[FLAG:%.+]] = inttoptr i64 [[ADDRESS]] to ptr
; CHECK-NEXT: [[VALUE:%.+]] = load volatile i8, ptr [[FLAG]]
; CHECK-NEXT: [[IS_SET:%.+]] = icmp ne i8 [[VALUE]], 0
; CHECK-NEXT: br i1 [[IS_SET]], label %[[STOP:.+]], label %[[BODY:.+]]
; CHECK:      {{^}}[[BODY]]:
; CHECK-NEXT: store i32 [[I]],
; CHECK-NOT:  load volatile
; CHECK:      {{^}}[[STOP]]:
; CHECK-NEXT: ret void

; A kernel that never has to stop pays nothing.
; PLAIN-LABEL: @k(
; PLAIN-NOT: load volatile
define ptx_kernel void @k(ptr addrspace(1) %out, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr addrspace(1) %out
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}
