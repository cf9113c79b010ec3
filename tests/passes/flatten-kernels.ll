; RUN: sm_90 flatten-kernels | sanitize=default
; RUN(OFF): sm_90 flatten-kernels

; The program's function and the built-in that takes a pointer go in. The barrier stays a call, and is inlined later.
; CHECK-LABEL: @k(
; CHECK-NOT:  alloca ptr
; CHECK:      atomicrmw add ptr addrspace(1) %p
; CHECK-NEXT: call void @_Z7barrierj(i32 1)
; OFF:        call void @helper.own
define ptx_kernel void @k(ptr addrspace(1) %p) {
  call void @helper.own(ptr addrspace(1) %p)
  ret void
}

define internal void @helper.own(ptr addrspace(1) %p) noinline {
  %variable = alloca ptr addrspace(1)
  store ptr addrspace(1) %p, ptr %variable
  %again = load ptr addrspace(1), ptr %variable
  call void @_Z10atomic_incPU3AS1Vi(ptr addrspace(1) %again)
  call void @_Z7barrierj(i32 1)
  ret void
}

define internal void @_Z10atomic_incPU3AS1Vi(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  ret void
}

; CHECK: define internal void @_Z7barrierj(i32 %flags) [[INLINED:#[0-9]+]]
; CHECK: attributes [[INLINED]] = { alwaysinline }
define internal void @_Z7barrierj(i32 %flags) alwaysinline {
  fence seq_cst
  ret void
}
