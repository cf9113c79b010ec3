; RUN: x86-64-v3 unlock-local-atomics

; One thread runs the whole group, so an update of local memory needs no lock. It still gives the old value.
; CHECK-LABEL: @adds(
; CHECK-NEXT: [[OLD:%.+]] = load i32, ptr addrspace(3) %counter
; CHECK-NEXT: [[NEW:%.+]] = add i32 [[OLD]], %x
; CHECK-NEXT: store i32 [[NEW]], ptr addrspace(3) %counter
; CHECK-NEXT: ret i32 [[OLD]]
define i32 @adds(ptr addrspace(3) %counter, i32 %x) {
  %old = atomicrmw add ptr addrspace(3) %counter, i32 %x seq_cst
  ret i32 %old
}

; An exchange keeps the old value unless that is the expected one. A cast of a local pointer is local too.
; CHECK-LABEL: @exchanges(
; CHECK:      [[OLD:%.+]] = load i32, ptr %generic
; CHECK-NEXT: [[IS_EXPECTED:%.+]] = icmp eq i32 [[OLD]], 0
; CHECK-NEXT: [[NEW:%.+]] = select i1 [[IS_EXPECTED]], i32 1, i32 [[OLD]]
; CHECK-NEXT: store i32 [[NEW]], ptr %generic
define void @exchanges(ptr addrspace(3) %lock) {
  %generic = addrspacecast ptr addrspace(3) %lock to ptr
  %outcome = cmpxchg ptr %generic, i32 0, i32 1 seq_cst seq_cst
  ret void
}

; Other threads see global memory, and an unknown pointer may point there.
; CHECK-LABEL: @others(
; CHECK-NEXT: atomicrmw add ptr addrspace(1) %global, i32 1 seq_cst
; CHECK-NEXT: atomicrmw add ptr %unknown, i32 1 seq_cst
define void @others(ptr addrspace(1) %global, ptr %unknown) {
  %first = atomicrmw add ptr addrspace(1) %global, i32 1 seq_cst
  %second = atomicrmw add ptr %unknown, i32 1 seq_cst
  ret void
}
