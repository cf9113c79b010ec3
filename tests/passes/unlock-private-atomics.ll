; RUN: sm_90 unlock-private-atomics

; An update of private memory becomes a load and a store, and still gives the old value.
; CHECK-LABEL: @update(
; CHECK:      [[OLD:%.+]] = load i32, ptr %at
; CHECK-NEXT: [[NEW:%.+]] = add i32 [[OLD]], 5
; CHECK-NEXT: store i32 [[NEW]], ptr %at
; CHECK-NEXT: ret i32 [[OLD]]
define i32 @update(i64 %i) {
  %array = alloca [4 x i32]
  %at = getelementptr i32, ptr %array, i64 %i
  %old = atomicrmw add ptr %at, i32 5 seq_cst
  ret i32 %old
}

; Stores, exchanges and loads become plain too.
; CHECK-LABEL: @others(
; CHECK:      store i32 %x, ptr %cell
; CHECK-NEXT: [[OLD:%.+]] = load i32, ptr %cell
; CHECK-NEXT: [[MATCHES:%.+]] = icmp eq i32 [[OLD]], 1
; CHECK-NEXT: [[NEW:%.+]] = select i1 [[MATCHES]], i32 2, i32 [[OLD]]
; CHECK-NEXT: store i32 [[NEW]], ptr %cell
; CHECK:      %last = load i32, ptr %cell
define i32 @others(i32 %x) {
  %cell = alloca i32
  store atomic i32 %x, ptr %cell release, align 4
  %outcome = cmpxchg ptr %cell, i32 1, i32 2 seq_cst seq_cst
  %last = load atomic i32, ptr %cell acquire, align 4
  ret i32 %last
}

; Memory that other work-items may see stays atomic.
; CHECK-LABEL: @shared(
; CHECK-NEXT: atomicrmw add ptr addrspace(1) %global
; CHECK-NEXT: atomicrmw add ptr %generic
define void @shared(ptr addrspace(1) %global, ptr %generic) {
  %first = atomicrmw add ptr addrspace(1) %global, i32 1 monotonic
  %second = atomicrmw add ptr %generic, i32 1 monotonic
  ret void
}
