; RUN: sm_90 optimise-lightly | unoptimised
; RUN: x86-64-v3 optimise-lightly | unoptimised
; RUN(OPTIMISED): sm_90 optimise-lightly

; A built-in that picks its code by an argument.
define internal void @store_in_order(ptr addrspace(1) %out, i32 %order) {
entry:
  %is_relaxed = icmp eq i32 %order, 0
  br i1 %is_relaxed, label %relaxed, label %ordered
relaxed:
  store atomic i32 1, ptr addrspace(1) %out monotonic, align 4
  ret void
ordered:
  store atomic i32 1, ptr addrspace(1) %out seq_cst, align 4
  ret void
}

; Even under `-cl-opt-disable`, the argument is folded and only the chosen code remains.
; CHECK-NOT:  seq_cst
; CHECK:      define {{.*}}@entry(
; CHECK-NEXT: store atomic i32 1, ptr addrspace(1) %out monotonic
; CHECK-NEXT: ret void

; An optimised build leaves that to the full optimiser.
; OPTIMISED: call void @store_in_order(ptr addrspace(1) %out, i32 0)
define void @entry(ptr addrspace(1) %out) {
  call void @store_in_order(ptr addrspace(1) %out, i32 0)
  ret void
}
