; RUN(TWO): sm_90 merge-groups | kernel=scale mergeable=2 local-bytes=0 local_size_0=64 local_size_1=1 local_size_2=1
; RUN(FOUR): sm_90 merge-groups | kernel=scale mergeable=4 local-bytes=0 local_size_0=64 local_size_1=1 local_size_2=1
; RUN(UNSIZED): sm_90 merge-groups | kernel=scale mergeable=2 local-bytes=0
; RUN(GUARD): sm_90 merge-groups | kernel=guard mergeable=2 local-bytes=0 local_size_0=64 local_size_1=1 local_size_2=1
; RUN(TURNS): sm_90 merge-groups | kernel=turns mergeable=2 local-bytes=0 local_size_0=64 local_size_1=1 local_size_2=1
; RUN(LOOP): sm_90 merge-groups | kernel=sum mergeable=2 local-bytes=0 local_size_0=64 local_size_1=1 local_size_2=1
; RUN(ONE): sm_90 merge-groups | kernel=unshared mergeable=2 local-bytes=0 local_size_0=64 local_size_1=1 local_size_2=1
; RUN(ONE): sm_90 merge-groups | kernel=uneven mergeable=2 local-bytes=0 local_size_0=64 local_size_1=1 local_size_2=1
; RUN(ONE): sm_90 merge-groups | kernel=polls mergeable=2 local-bytes=0 local_size_0=64 local_size_1=1 local_size_2=1
; RUN(ONE): sm_90 merge-groups | kernel=shuffle mergeable=2 local-bytes=0 local_size_0=64 local_size_1=1 local_size_2=1

; Device group g runs the groups 2g and 2g + 1. Their common load is done once, their own accesses side by side.
; TWO-LABEL: define ptx_kernel void @scale(
; TWO:      [[ID:%.+]] = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
; TWO-NEXT: [[FIRST:%.+]] = mul {{.*}}i32 [[ID]], 2
; TWO:      [[SECOND:%.+]] = add {{.*}}i32 [[FIRST]], 1
; TWO:      [[FACTOR:%.+]] = load i32, ptr addrspace(1) %1
; TWO-NEXT: [[AT_0:%.+]] = getelementptr i32, ptr addrspace(1) %0,
; TWO-NEXT: [[AT_1:%.+]] = getelementptr i32, ptr addrspace(1) %0, i32 [[SECOND]]
; TWO-NEXT: [[X_0:%.+]] = load i32, ptr addrspace(1) [[AT_0]]
; TWO-NEXT: [[X_1:%.+]] = load i32, ptr addrspace(1) [[AT_1]]
; TWO-NEXT: [[Y_0:%.+]] = mul i32 [[X_0]], [[FACTOR]]
; TWO-NEXT: [[Y_1:%.+]] = mul i32 [[X_1]], [[FACTOR]]
; TWO-NEXT: store i32 [[Y_0]], ptr addrspace(1) [[AT_0]]
; TWO-NEXT: store i32 [[Y_1]], ptr addrspace(1) [[AT_1]]
; TWO:      Fit { merged: 2,
; Four are merged if the launch has enough groups, and none if its local size is not known.
; FOUR:    Fit { merged: 4,
; UNSIZED: Fit { merged: 1,
define ptx_kernel void @scale(ptr addrspace(1) %data, ptr addrspace(1) %factor_at) {
  %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %factor = load i32, ptr addrspace(1) %factor_at
  %at = getelementptr i32, ptr addrspace(1) %data, i32 %group
  %x = load i32, ptr addrspace(1) %at
  %y = mul i32 %x, %factor
  store i32 %y, ptr addrspace(1) %at
  ret void
}

; The groups go on together if both pass a bounds check. Otherwise each runs the old kernel alone.
; GUARD-LABEL: define ptx_kernel void @guard(
; GUARD:      [[IN_0:%.+]] = icmp ult i32 {{%.+}}, %1
; GUARD-NEXT: [[IN_1:%.+]] = icmp ult i32 {{%.+}}, %1
; GUARD-NEXT: [[BOTH:%.+]] = and i1 [[IN_0]], [[IN_1]]
; GUARD-NEXT: br i1 [[BOTH]], label %[[TOGETHER:.+]], label %[[ONE_BY_ONE:.+]]
; GUARD:      {{^}}[[TOGETHER]]:
; GUARD-COUNT-2: store i32 1,
; GUARD:      {{^}}[[ONE_BY_ONE]]:
; GUARD:      call void [[ALONE:@[0-9]+]](ptr addrspace(1) %0, i32 %1, i32 %
; GUARD:      define internal void [[ALONE]](ptr addrspace(1) %0, i32 %1, i32 [[GROUP:%.+]])
; GUARD:      icmp ult i32 [[GROUP]], %1
define ptx_kernel void @guard(ptr addrspace(1) %out, i32 %n) {
entry:
  %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %is_inside = icmp ult i32 %group, %n
  br i1 %is_inside, label %work, label %done
work:
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %group
  store i32 1, ptr addrspace(1) %at
  br label %done
done:
  ret void
}

; At any other branch on the group, each takes its turn and keeps its own result.
; TURNS-LABEL: define ptx_kernel void @turns(
; TURNS:      [[IS_0:%.+]] = icmp ult i32
; TURNS-NEXT: [[IS_1:%.+]] = icmp ult i32
; TURNS-NEXT: br i1 [[IS_0]],
; TURNS:      [[JOINED_0:%.+]] = phi i32 [ [[Y_0:%[0-9]+]],
; TURNS-NEXT: [[JOINED_1:%.+]] = phi i32 [ [[Y_1:%[0-9]+]],
; TURNS-NEXT: atomicrmw add ptr addrspace(1) %1, i32 [[JOINED_0]]
; TURNS-NEXT: atomicrmw add ptr addrspace(1) %1, i32 [[JOINED_1]]
; TURNS:      [[X_0:%.+]] = load i32
; TURNS:      [[Y_0]] = phi i32 [ 0, %{{.+}} ], [ [[X_0]], %{{.+}} ]
; TURNS-NEXT: br i1 [[IS_1]],
; TURNS:      [[X_1:%.+]] = load i32
; TURNS:      [[Y_1]] = phi i32 [ 0, %{{.+}} ], [ [[X_1]], %{{.+}} ]
define ptx_kernel void @turns(ptr addrspace(1) %in, ptr addrspace(1) %total, i32 %n) {
entry:
  %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %is_inside = icmp ult i32 %group, %n
  br i1 %is_inside, label %read, label %join
read:
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %group
  %x = load i32, ptr addrspace(1) %at
  br label %join
join:
  %y = phi i32 [ 0, %entry ], [ %x, %read ]
  %old = atomicrmw add ptr addrspace(1) %total, i32 %y monotonic
  ret void
}

; A loop has one counter and one common load for both groups, and a sum for each.
; LOOP-LABEL: define ptx_kernel void @sum(
; LOOP:      [[I:%.+]] = phi i32 [ 0,
; LOOP-NEXT: [[SUM_0:%.+]] = phi i32
; LOOP-NEXT: [[SUM_1:%.+]] = phi i32
; LOOP-NEXT: [[AT:%.+]] = getelementptr i32, ptr addrspace(1) %0, i32 [[I]]
; LOOP-NEXT: [[X:%.+]] = load i32, ptr addrspace(1) [[AT]]
; LOOP-NEXT: add i32 [[SUM_0]], [[X]]
; LOOP-NEXT: add i32 [[SUM_1]], [[X]]
; LOOP-NEXT: add i32 [[I]], 1
; LOOP-NEXT: icmp
define ptx_kernel void @sum(ptr addrspace(1) %in, i32 %n) {
entry:
  %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %group, %entry ], [ %new_sum, %loop ]
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %i
  %x = load i32, ptr addrspace(1) %at
  %new_sum = add i32 %sum, %x
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; None of the kernels below is merged.
; ONE: Fit { merged: 1,

; This loop has no load or barrier that the groups could share.
define ptx_kernel void @unshared(ptr addrspace(1) %in, i32 %n) {
entry:
  %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %group
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr addrspace(1) %at
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The groups differ in how often they run this loop.
define ptx_kernel void @uneven(ptr addrspace(1) %in) {
entry:
  %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr addrspace(1) %in
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %group
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A group may be waiting for the one that it would be merged with.
define ptx_kernel void @polls(ptr addrspace(1) %flag) {
entry:
  br label %loop
loop:
  %ready = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  %waits = icmp eq i32 %ready, 0
  br i1 %waits, label %loop, label %done
done:
  ret void
}

; A sub-group function involves other work-items.
define ptx_kernel void @shuffle(i32 %x) {
  %first = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %x, i32 0, i32 31)
  ret void
}
