; RUN: sm_90 select-system-atomics

; CHECK-LABEL: @system(
; CHECK-NEXT: call i32 asm sideeffect "atom.sys.global.max.u32 $0, [$1], $2;", "=r,l,r,~{memory}"(ptr addrspace(1) %p, i32 %x)
; CHECK-NEXT: [[NEGATIVE:%.*]] = sub i64 0, %y
; CHECK-NEXT: call i64 asm sideeffect "atom.sys.add.u64 $0, [$1], $2;", "=l,l,l,~{memory}"(ptr %q, i64 [[NEGATIVE]])
; CHECK-NEXT: call double asm sideeffect "atom.sys.global.add.f64 $0, [$1], $2;", "=d,l,d,~{memory}"
define void @system(ptr addrspace(1) %p, ptr %q, i32 %x, i64 %y) {
  atomicrmw umax ptr addrspace(1) %p, i32 %x monotonic
  atomicrmw sub ptr %q, i64 %y monotonic
  atomicrmw fadd ptr addrspace(1) %p, double 1.0 monotonic
  ret void
}

; A narrower scope, local memory, and an update that PTX lacks.
; CHECK-LABEL: @others(
; CHECK-COUNT-3: atomicrmw
define void @others(ptr addrspace(1) %p, ptr addrspace(3) %tile) {
  atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("device") monotonic
  atomicrmw add ptr addrspace(3) %tile, i32 1 monotonic
  atomicrmw fmin ptr addrspace(1) %p, float 1.0 monotonic
  ret void
}
