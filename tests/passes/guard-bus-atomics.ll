; RUN: gfx90a guard-bus-atomics

; CHECK-LABEL: @maximum(
; CHECK:      [[WORD:%.+]] = call i64 @__ferricl_crosses_bus()
; CHECK-NEXT: [[CROSSES:%.+]] = icmp ne i64 [[WORD]], 0
; CHECK-DAG:  [[SLOW:%.+]] = atomicrmw volatile max ptr addrspace(1) %p, i32 5 syncscope("agent") monotonic, align 4{{$}}
; CHECK-DAG:  [[FAST:%.+]] = atomicrmw max ptr addrspace(1) %p, {{.*}} !amdgpu.no.fine.grained.memory
; CHECK:      phi i32 [ [[SLOW]], {{.*}} ], [ [[FAST]],
define i32 @maximum(ptr addrspace(1) %p) {
  %old = atomicrmw max ptr addrspace(1) %p, i32 5 syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0, !amdgpu.no.remote.memory !0
  ret i32 %old
}

; CHECK-LABEL: @sum_of_floats(
; CHECK: @__ferricl_crosses_bus()
define void @sum_of_floats(ptr %p) {
  %old = atomicrmw fadd ptr %p, float 1.0 syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0
  ret void
}

; The bus carries these, and local memory is never across it.
; CHECK-LABEL: @safe(
; CHECK-NOT: @__ferricl_crosses_bus()
; CHECK: ret void
define void @safe(ptr addrspace(1) %p, ptr addrspace(3) %shared) {
  %a = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic, !amdgpu.no.fine.grained.memory !0
  %b = atomicrmw xchg ptr addrspace(1) %p, i32 1 monotonic, !amdgpu.no.fine.grained.memory !0
  %c = atomicrmw max ptr addrspace(3) %shared, i32 1 monotonic, !amdgpu.no.fine.grained.memory !0
  ret void
}

!0 = !{}
