; RUN: sm_90 find-group-waits

; A loop that ends when a global flag changes may be waiting for another group.
; CHECK: name: "spins", {{.*}} waits_for_groups: true
define ptx_kernel void @spins(ptr addrspace(1) %flag) {
entry:
  br label %loop
loop:
  %is_set = load volatile i1, ptr addrspace(1) %flag
  br i1 %is_set, label %exit, label %loop
exit:
  ret void
}

; The poll may be in a function of the program that the loop calls.
; CHECK: name: "spins_on_call", {{.*}} waits_for_groups: true
define ptx_kernel void @spins_on_call(ptr addrspace(1) %lock) {
entry:
  br label %loop
loop:
  %was_held = call i32 @try_lock.own(ptr addrspace(1) %lock)
  %has_lock = icmp eq i32 %was_held, 0
  br i1 %has_lock, label %exit, label %loop
exit:
  ret void
}

define internal i32 @try_lock.own(ptr addrspace(1) %lock) {
  %was_held = atomicrmw xchg ptr addrspace(1) %lock, i32 1 monotonic
  ret i32 %was_held
}

; No other group can change local memory.
; CHECK: name: "spins_locally", {{.*}} waits_for_groups: false
define ptx_kernel void @spins_locally(ptr addrspace(3) %flag) {
entry:
  br label %loop
loop:
  %is_set = load volatile i1, ptr addrspace(3) %flag
  br i1 %is_set, label %exit, label %loop
exit:
  ret void
}

; A poll outside any loop cannot wait, and a ticket that only picks where to store ends no loop.
; CHECK: name: "appends", {{.*}} waits_for_groups: false
define ptx_kernel void @appends(ptr addrspace(1) %flag, ptr addrspace(1) %tail, ptr addrspace(1) %queue, i32 %n) {
entry:
  %is_set = load volatile i1, ptr addrspace(1) %flag
  br i1 %is_set, label %exit, label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %ticket = atomicrmw add ptr addrspace(1) %tail, i32 1 monotonic
  %slot = getelementptr i32, ptr addrspace(1) %queue, i32 %ticket
  store i32 %i, ptr addrspace(1) %slot
  %next = add i32 %i, 1
  %is_done = icmp eq i32 %next, %n
  br i1 %is_done, label %exit, label %loop
exit:
  ret void
}
