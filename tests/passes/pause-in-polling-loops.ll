; RUN: x86-64-v3 pause-in-polling-loops | kernel=waits
; RUN(RANGE): x86-64-v3 pause-in-polling-loops | kernel=waits tiles=16x1
; RUN(COUNTED): x86-64-v3 pause-in-polling-loops | kernel=counted
; RUN(FREE): x86-64-v3 pause-in-polling-loops | kernel=retries
; RUN(FREE): x86-64-v3 pause-in-polling-loops | kernel=draws
; RUN(LOCK): x86-64-v3 pause-in-polling-loops | kernel=locks
; RUN(LOCK): x86-64-v3 pause-in-polling-loops | kernel=locks_a_bit
; RUN(LOCK): x86-64-v3 pause-in-polling-loops | kernel=locks_by_counting
; RUN(LOCK): x86-64-v3 pause-in-polling-loops | kernel=puts_back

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

; These two would end if all others stood still: an exchange that expects what it saw last, and a queue of tickets.
; FREE:     define ptx_kernel void
; FREE-NOT: __ferricl_pause
define ptx_kernel void @retries(ptr addrspace(1) %cell) {
entry:
  br label %loop
loop:
  %last = phi i32 [ 0, %entry ], [ %seen, %loop ]
  %clear = and i32 %last, -2
  %new = or i32 %last, 1
  %pair = cmpxchg ptr addrspace(1) %cell, i32 %last, i32 %new seq_cst seq_cst
  %seen = extractvalue { i32, i1 } %pair, 0
  %has_won = extractvalue { i32, i1 } %pair, 1
  br i1 %has_won, label %done, label %loop
done:
  ret void
}

define ptx_kernel void @draws(ptr addrspace(1) %counter) {
entry:
  br label %loop
loop:
  %ticket = atomicrmw add ptr addrspace(1) %counter, i32 1 seq_cst
  %ends = icmp uge i32 %ticket, 100
  br i1 %ends, label %done, label %again
again:
  br label %loop
done:
  ret void
}

; These look like them, but end only once another work-item has done something.
; LOCK: call void @__ferricl_pause()
define ptx_kernel void @locks(ptr addrspace(1) %cell) {
entry:
  br label %loop
loop:
  %last = phi i32 [ 0, %entry ], [ %seen, %loop ]
  %clear = and i32 %last, -2
  %new = or i32 %last, 1
  %pair = cmpxchg ptr addrspace(1) %cell, i32 0, i32 %new seq_cst seq_cst
  %seen = extractvalue { i32, i1 } %pair, 0
  %has_won = extractvalue { i32, i1 } %pair, 1
  br i1 %has_won, label %done, label %loop
done:
  ret void
}

define ptx_kernel void @locks_a_bit(ptr addrspace(1) %cell) {
entry:
  br label %loop
loop:
  %last = phi i32 [ 0, %entry ], [ %seen, %loop ]
  %clear = and i32 %last, -2
  %new = or i32 %last, 1
  %pair = cmpxchg ptr addrspace(1) %cell, i32 %clear, i32 %new seq_cst seq_cst
  %seen = extractvalue { i32, i1 } %pair, 0
  %has_won = extractvalue { i32, i1 } %pair, 1
  br i1 %has_won, label %done, label %loop
done:
  ret void
}

define ptx_kernel void @locks_by_counting(ptr addrspace(1) %counter) {
entry:
  br label %loop
loop:
  %ticket = atomicrmw add ptr addrspace(1) %counter, i32 1 seq_cst
  %ends = icmp slt i32 %ticket, 1
  br i1 %ends, label %done, label %again
again:
  br label %loop
done:
  ret void
}

define ptx_kernel void @puts_back(ptr addrspace(1) %counter) {
entry:
  br label %loop
loop:
  %ticket = atomicrmw add ptr addrspace(1) %counter, i32 1 seq_cst
  %ends = icmp uge i32 %ticket, 100
  br i1 %ends, label %done, label %again
again:
  %undone = atomicrmw add ptr addrspace(1) %counter, i32 -1 seq_cst
  br label %loop
done:
  ret void
}
