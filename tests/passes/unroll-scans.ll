; RUN: sm_90 unroll-scans
; RUN(DIFFER): gfx942 unroll-scans

; Sub-groups of 32 take five rounds. Where the usual width is 64, the two kernels differ.
; DIFFER-LABEL: @scan(
; DIFFER: call i32 @__ferricl_sub_group_width()
; DIFFER-LABEL: @no_loop(
; CHECK-LABEL: @scan(
; CHECK-NOT: br
; CHECK: @shuffle(i32 %x, i32 1)
; CHECK-NEXT: @shuffle(i32 {{.*}}, i32 2)
; CHECK-NEXT: @shuffle(i32 {{.*}}, i32 4)
; CHECK-NEXT: @shuffle(i32 {{.*}}, i32 8)
; CHECK-NEXT: @shuffle(i32 {{.*}}, i32 16)
; CHECK-NEXT: ret
define internal i32 @scan(i32 %x) {
entry:
  %width = call i32 @__ferricl_sub_group_width()
  br label %round
round:
  %gap = phi i32 [ 1, %entry ], [ %wider, %round ]
  %sum = phi i32 [ %x, %entry ], [ %next, %round ]
  %next = call i32 @shuffle(i32 %sum, i32 %gap)
  %wider = shl i32 %gap, 1
  %goes_on = icmp ult i32 %wider, %width
  br i1 %goes_on, label %round, label %done
done:
  ret i32 %next
}

; CHECK-LABEL: @no_loop(
; CHECK-NEXT: call i32 @__ferricl_sub_group_width()
define internal i32 @no_loop() {
  %width = call i32 @__ferricl_sub_group_width()
  ret i32 %width
}

define ptx_kernel void @fixed() !intel_reqd_sub_group_size !{i32 32} {
  ret void
}

define ptx_kernel void @usual() {
  %width = call i32 @no_loop()
  call i32 @scan(i32 %width)
  ret void
}

declare i32 @shuffle(i32, i32)
declare i32 @__ferricl_sub_group_width()
