; RUN: sm_90 limit-restrict

; After a barrier, the pointer may show what another work-item has stored.
; CHECK: @waits(ptr addrspace(3) %tile)
define void @waits(ptr addrspace(3) noalias %tile) {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

; That holds for callers at any depth. The room for a result is still the work-item's own.
; CHECK: @calls(ptr noalias sret(i64) %result, ptr addrspace(3) %tile)
define void @calls(ptr noalias sret(i64) %result, ptr addrspace(3) noalias %tile) {
  call void @waits(ptr addrspace(3) %tile)
  ret void
}

; CHECK: @entry(ptr addrspace(3) %tile)
define ptx_kernel void @entry(ptr addrspace(3) noalias %tile) {
  %result = alloca i64
  call void @calls(ptr sret(i64) %result, ptr addrspace(3) %tile)
  call void @plain(ptr addrspace(3) %tile)
  ret void
}

; An atomic operation on shared memory synchronises too.
; CHECK: @counts(ptr addrspace(1) %counter)
define void @counts(ptr addrspace(1) noalias %counter) {
  %old = atomicrmw add ptr addrspace(1) %counter, i32 1 monotonic
  ret void
}

; Plain accesses and a volatile private variable do not, even if the caller synchronises.
; CHECK: @plain(ptr addrspace(3) noalias %tile)
define void @plain(ptr addrspace(3) noalias %tile) {
  %private = alloca i32
  store volatile i32 1, ptr %private
  store i32 1, ptr addrspace(3) %tile
  ret void
}
