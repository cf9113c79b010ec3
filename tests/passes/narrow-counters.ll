; RUN: sm_90 narrow-counters

; A 64-bit counter whose users all take its low half is carried in 32 bits.
; CHECK-LABEL: @low_half(
; CHECK:      [[START:%.+]] = trunc i64 %start to i32
; CHECK:      [[NARROW:%.+]] = phi i32 [ [[START]], %entry ], [ [[NEXT:%.+]], %loop ]
; CHECK-NEXT: [[WIDE:%.+]] = {{[sz]}}ext i32 [[NARROW]] to i64
; CHECK-NEXT: shl i64 [[WIDE]], 32
; CHECK:      trunc i64 [[WIDE]] to i32
; CHECK:      [[NEXT]] = trunc i64 %next to i32
define void @low_half(i64 %start, i32 %end) "from-spirv" {
entry:
  br label %loop
loop:
  %counter = phi i64 [ %start, %entry ], [ %next, %loop ]
  %raised = shl i64 %counter, 32
  %extended = ashr i64 %raised, 32
  %next = add i64 %extended, 1
  %low = trunc i64 %counter to i32
  %goes_on = icmp slt i32 %low, %end
  br i1 %goes_on, label %loop, label %exit
exit:
  ret void
}

; Two edges from one block bring one and the same value.
; CHECK-LABEL: @two_edges(
; CHECK: phi i32 [ [[LOW:%[0-9a-z]+]], %entry ], [ [[LOW]], %entry ]
define i32 @two_edges(i64 %x, i1 %either) "from-spirv" {
entry:
  br i1 %either, label %join, label %join
join:
  %joined = phi i64 [ %x, %entry ], [ %x, %entry ]
  %low = trunc i64 %joined to i32
  ret i32 %low
}

; A shift by 31 keeps a bit of the high half.
; CHECK-LABEL: @high_bit(
; CHECK: %counter = phi i64
define i64 @high_bit(i64 %start, i1 %goes_on) "from-spirv" {
entry:
  br label %loop
loop:
  %counter = phi i64 [ %start, %entry ], [ %next, %loop ]
  %low = trunc i64 %counter to i32
  %next = shl i64 %counter, 31
  br i1 %goes_on, label %loop, label %exit
exit:
  ret i64 %next
}
