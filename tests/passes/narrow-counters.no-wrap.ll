; RUN: sm_90 narrow-counters

; `shl nsw` reads the high half: it is defined for -1, and poison for -1's low half extended with zeros.
; So the flag has to go, or else the counter has to stay wide.
; CHECK-LABEL: @signed_shift(
; CHECK: {{shl i64|shl nsw i64 %counter,}}
define i64 @signed_shift(i1 %goes_on) "from-spirv" {
entry:
  br label %loop
loop:
  %counter = phi i64 [ -1, %entry ], [ %next, %loop ]
  %raised = shl nsw i64 %counter, 32
  %extended = ashr i64 %raised, 32
  %next = add i64 %extended, -1
  br i1 %goes_on, label %loop, label %exit
exit:
  ret i64 %extended
}

; A plain shift reads only the low half.
; CHECK-LABEL: @plain_shift(
; CHECK: phi i32
define i64 @plain_shift(i64 %x) "from-spirv" {
entry:
  br label %join
join:
  %joined = phi i64 [ %x, %entry ]
  %raised = shl i64 %joined, 32
  ret i64 %raised
}
