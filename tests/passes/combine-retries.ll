; RUN: sm_90 combine-retries
; RUN(AMD): gfx1100 combine-retries

; The first try is alone. Then the lanes apply their updates in turn, one stores the outcome, and each leaves with the
; word that its turn found.
; CHECK-LABEL: @product(
; CHECK: cmpxchg ptr addrspace(1) %p, i32 %first, i32 %new
; CHECK: phi i32 [ %first, %loop ], [ {{%[0-9]+}}, {{%[0-9]+}} ]
; CHECK: @llvm.nvvm.activemask
; CHECK: @llvm.nvvm.vote.ballot.sync
; CHECK: [[UPDATED:%[0-9]+]] = mul i32 {{%[0-9]+}}, 3
; CHECK: @llvm.nvvm.shfl.sync.idx.i32(i32 {{%[0-9]+}}, i32 [[UPDATED]]
; CHECK: cmpxchg
; AMD-LABEL: @product(
; AMD: @llvm.amdgcn.ballot.i64(i1 true)
; AMD: @llvm.amdgcn.ds.bpermute
define i32 @product(ptr addrspace(1) %p, i32 %first) {
entry:
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %old, %loop ]
  %new = mul i32 %seen, 3
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new monotonic monotonic
  %old = extractvalue { i32, i1 } %pair, 0
  %stored = extractvalue { i32, i1 } %pair, 1
  br i1 %stored, label %done, label %loop
done:
  ret i32 %seen
}

; A lock waits for one value, whatever it has seen.
; CHECK-LABEL: @lock(
; CHECK-NOT: activemask
define i32 @lock(ptr addrspace(1) %p, i32 %first) {
entry:
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %old, %loop ]
  %new = mul i32 %seen, 3
  %pair = cmpxchg ptr addrspace(1) %p, i32 0, i32 %new monotonic monotonic
  %old = extractvalue { i32, i1 } %pair, 0
  %stored = extractvalue { i32, i1 } %pair, 1
  br i1 %stored, label %done, label %loop
done:
  ret i32 %seen
}

; Each try of this one has an effect.
; CHECK-LABEL: @logging(
; CHECK-NOT: activemask
define i32 @logging(ptr addrspace(1) %p, i32 %first, ptr %log) {
entry:
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %old, %loop ]
  %new = mul i32 %seen, 3
  store i32 %seen, ptr %log
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new monotonic monotonic
  %old = extractvalue { i32, i1 } %pair, 0
  %stored = extractvalue { i32, i1 } %pair, 1
  br i1 %stored, label %done, label %loop
done:
  ret i32 %seen
}

; A generic address may be another word in each lane.
; CHECK-LABEL: @generic(
; CHECK-NOT: activemask
; CHECK: ret i32
define i32 @generic(ptr addrspace(0) %p, i32 %first) {
entry:
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %old, %loop ]
  %new = mul i32 %seen, 3
  %pair = cmpxchg ptr addrspace(0) %p, i32 %seen, i32 %new monotonic monotonic
  %old = extractvalue { i32, i1 } %pair, 0
  %stored = extractvalue { i32, i1 } %pair, 1
  br i1 %stored, label %done, label %loop
done:
  ret i32 %seen
}
