; RUN: x86-64-v3 normalise

; A switch becomes branches.
; CHECK-LABEL: @choice(
; CHECK-NOT: switch
; CHECK:     icmp eq i32 %x, 7
; CHECK-NOT: switch
define i32 @choice(i32 %x) {
entry:
  switch i32 %x, label %other [ i32 7, label %seven ]
seven:
  ret i32 1
other:
  ret i32 0
}

; A loop gets one latch, and a value leaves it only through a phi in the exit block.
; CHECK-LABEL: @two_latches(
; CHECK:      {{^}}loop: {{.*}} preds = %{{[^,]+}}, %{{[^,]+$}}
; CHECK:      {{^}}exit:
; CHECK-NEXT: [[LAST:%.+]] = phi i32 [ %value, %second ]
; CHECK-NEXT: ret i32 [[LAST]]
define i32 @two_latches(ptr %p, i1 %a, i1 %b) {
entry:
  br label %loop
loop:
  %value = load i32, ptr %p
  br i1 %a, label %loop, label %second
second:
  br i1 %b, label %loop, label %exit
exit:
  ret i32 %value
}

; Both ways out of a loop go to one block, which then picks the old target.
; CHECK-LABEL: @two_exits(
; CHECK: br i1 %a, label %[[EXIT:[^,]+]], label %latch
; CHECK: br i1 %b, label %[[EXIT]], label %loop
; CHECK: {{^}}[[EXIT]]:
; CHECK: br i1 {{%.+}}, label %{{early, label %late|late, label %early}}
define i32 @two_exits(i1 %a, i1 %b) {
entry:
  br label %loop
loop:
  br i1 %a, label %early, label %latch
latch:
  br i1 %b, label %late, label %loop
early:
  ret i32 1
late:
  ret i32 2
}

; A cycle with two entries gets one header, so each of its old entries is left with one predecessor.
; CHECK-LABEL: @two_entries(
; CHECK-DAG: {{^}}left: {{.*}} preds = %{{[^,]+$}}
; CHECK-DAG: {{^}}right: {{.*}} preds = %{{[^,]+$}}
define void @two_entries(ptr %p, i1 %a, i1 %b) {
entry:
  br i1 %a, label %left, label %right
left:
  store i32 1, ptr %p
  br label %right
right:
  store i32 2, ptr %p
  br i1 %b, label %left, label %exit
exit:
  ret void
}

; A loop in normal form gets no new block.
; CHECK-LABEL: @already_normal(
; CHECK-NEXT: entry:
; CHECK-NEXT: br label %loop
; CHECK:      br i1 %a, label %loop, label %exit
define void @already_normal(i1 %a) {
entry:
  br label %loop
loop:
  br i1 %a, label %loop, label %exit
exit:
  ret void
}
