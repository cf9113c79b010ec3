; RUN: x86-64-v3 lower-cpu-signature mark-regions-noalias | kernel=apart
; RUN(OVERLAP): x86-64-v3 lower-cpu-signature mark-regions-noalias | kernel=may_overlap

; Between two barriers nobody else touches buffers that are apart, or local memory.
; CHECK-LABEL: define void @apart(
; CHECK-SAME: ptr addrspace(1) noalias %{{[^,]+}}, ptr addrspace(4) noalias %{{[^,]+}}, i32 %
; CHECK-SAME: ptr addrspace(3) noalias
define ptx_kernel void @apart(ptr addrspace(1) %out, ptr addrspace(4) %table, i32 %n) "ferricl-buffers-apart" {
  ret void
}

; Without that promise, two arguments may be one buffer.
; OVERLAP:     define void @may_overlap(
; OVERLAP-NOT: noalias
define ptx_kernel void @may_overlap(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  ret void
}
