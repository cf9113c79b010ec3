; RUN: x86-64-v3 find-group-waits rule-out-group-waits | kernel=retries
; RUN(WAITS): x86-64-v3 find-group-waits rule-out-group-waits | kernel=locks
; RUN(WAITS): x86-64-v3 find-group-waits rule-out-group-waits | kernel=watches

; CHECK: waits_for_groups: true
; CHECK: never_waits: true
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

; WAITS: never_waits: false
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

; The retries end by themselves, but the loop around them waits for what they find.
define ptx_kernel void @watches(ptr addrspace(1) %cell) {
entry:
  br label %outer
outer:
  br label %loop
loop:
  %last = phi i32 [ 0, %outer ], [ %seen, %loop ]
  %pair = cmpxchg ptr addrspace(1) %cell, i32 %last, i32 %last seq_cst seq_cst
  %seen = extractvalue { i32, i1 } %pair, 0
  %has_won = extractvalue { i32, i1 } %pair, 1
  br i1 %has_won, label %look, label %loop
look:
  %found = phi i32 [ %seen, %loop ]
  %is_set = icmp eq i32 %found, 1
  br i1 %is_set, label %done, label %outer
done:
  ret void
}
