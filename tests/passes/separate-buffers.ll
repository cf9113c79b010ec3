; RUN(COPY): sm_90 separate-buffers | kernel=copy distinct
; RUN(OVERLAP): sm_90 separate-buffers | kernel=copy
; RUN(BARRIER): sm_90 separate-buffers | kernel=with_barrier distinct
; RUN(POLL): sm_90 separate-buffers | kernel=polls distinct
; RUN(LOADED): sm_90 separate-buffers | kernel=through_loaded_pointer distinct

; Distinct buffers are noalias in a kernel that does not synchronise.
; COPY: @copy(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) [[APART:#[0-9]+]]
; COPY: attributes [[APART]] = { "ferricl-buffers-apart" }
; Without the launch's promise they may overlap.
; OVERLAP: @copy(ptr addrspace(1) %in, ptr addrspace(1) %out) !
define ptx_kernel void @copy(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = load i32, ptr addrspace(1) %in
  store i32 %x, ptr addrspace(1) %out
  ret void
}

; Other work-items write %out before the barrier, so only %in is noalias. Scopes keep the accesses apart.
; BARRIER:      @with_barrier(ptr addrspace(1) noalias %in, ptr addrspace(1) %out)
; BARRIER-NEXT: load i32, {{.+}} !alias.scope [[IN:![0-9]+]], !noalias [[OUT:![0-9]+]]
; BARRIER-NEXT: call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0){{$}}
; BARRIER-NEXT: store i32 {{.+}} !alias.scope [[OUT]], !noalias [[IN]]
define ptx_kernel void @with_barrier(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = load i32, ptr addrspace(1) %in
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  store i32 %x, ptr addrspace(1) %out
  ret void
}

; After news from outside the group, even a buffer that the kernel only reads may have changed.
; POLL:      @polls(ptr addrspace(1) %flag, ptr addrspace(1) %in, ptr addrspace(1) %out) !
; POLL-NEXT: load atomic i32, ptr addrspace(1) %flag acquire, align 4{{$}}
define ptx_kernel void @polls(ptr addrspace(1) %flag, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %ready = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  %x = load i32, ptr addrspace(1) %in
  %sum = add i32 %x, %ready
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; A pointer that comes from memory may point into any buffer.
; LOADED: @through_loaded_pointer(ptr addrspace(1) %table, ptr addrspace(1) %out) !
define ptx_kernel void @through_loaded_pointer(ptr addrspace(1) %table, ptr addrspace(1) %out) {
  %in = load ptr addrspace(1), ptr addrspace(1) %table
  %x = load i32, ptr addrspace(1) %in
  store i32 %x, ptr addrspace(1) %out
  ret void
}
