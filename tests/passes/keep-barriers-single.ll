; RUN: x86-64-v3 keep-barriers-single simplify-for-lanes

declare void @__ferricl_barrier() convergent
declare void @work(i32) convergent

; A loop with a barrier is not unrolled, since each copy would start another region.
; CHECK-LABEL: @with_barrier(
; CHECK:     call void @__ferricl_barrier()
; CHECK-NOT: call void @__ferricl_barrier()
; CHECK:     br i1
define void @with_barrier() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @__ferricl_barrier()
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 2
  br i1 %again, label %loop, label %done
done:
  ret void
}

; Any other call may still be copied.
; CHECK-LABEL: @without_barrier(
; CHECK:      call void @work(i32 0)
; CHECK-NEXT: call void @work(i32 1)
define void @without_barrier() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @work(i32 %i)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 2
  br i1 %again, label %loop, label %done
done:
  ret void
}
