; RUN: x86-64-v3 pause-in-polling-loops | kernel=waits
; RUN(RANGE): x86-64-v3 pause-in-polling-loops | kernel=waits tiles=16x1
; RUN(COUNTED): x86-64-v3 pause-in-polling-loops | kernel=counted

; The loop ends only once another work-item has set the flag, so each round lets the others run.
; CHECK-LABEL: @waits(
; CHECK:      load atomic
; CHECK:      call void @__ferricl_pause()
; CHECK-NEXT: br i1 %is_clear

; A kernel that ignores groups has no group to wait for.
; RANGE-LABEL: @waits(
; RANGE-NOT: __ferricl_pause
define ptx_kernel void @waits(ptr addrspace(1) %flag) {
entry:
  br label %loop
loop:
  %seen = load atomic i32, ptr addrspace(1) %flag seq_cst, align 4
  %is_clear = icmp eq i32 %seen, 0
  br i1 %is_clear, label %loop, label %done
done:
  ret void
}

; This loop ends whatever it reads.
; COUNTED-LABEL: @counted(
; COUNTED-NOT: __ferricl_pause
define ptx_kernel void @counted(ptr addrspace(1) %counter, ptr addrspace(1) %out, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %ticket = atomicrmw add ptr addrspace(1) %counter, i32 1 seq_cst
  store i32 %ticket, ptr addrspace(1) %out
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}
