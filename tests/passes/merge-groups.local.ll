; RUN: sm_90 merge-groups | mergeable=2 local-bytes=200 local_size_0=64 local_size_1=1 local_size_2=1
; RUN(HALF): sm_90 merge-groups | mergeable=4 local-bytes=2048 local_size_0=64 local_size_1=1 local_size_2=1
; RUN(FULL): sm_90 merge-groups | mergeable=4 local-bytes=4096 local_size_0=64 local_size_1=1 local_size_2=1

@own = internal addrspace(3) global [10 x i32] undef, align 4
@common = internal addrspace(3) global [10 x i32] undef, align 4
@ferricl_dynamic_local = external addrspace(3) global [0 x i8], align 128

; Each group gets a copy of the local memory that it fills in its own way: 40 bytes are rounded up to 48, and the
; arguments' 200 to 256. What all fill alike is shared, as is the barrier. An atomic update counts for each group.
; CHECK:       @own_merged = {{.*}}addrspace(3) global [96 x i8] undef, align 16
; CHECK-NOT:   @common_merged
; CHECK-LABEL: define ptx_kernel void @tiles(
; CHECK:      store i32 %{{.+}}, ptr addrspace(3) @own_merged
; CHECK-NEXT: store i32 %{{.+}}, ptr addrspace(3) getelementptr {{.+}} @own_merged, i64 48)
; CHECK-NEXT: store i32 %{{.+}}, ptr addrspace(3) @ferricl_dynamic_local
; CHECK-NEXT: store i32 %{{.+}}, ptr addrspace(3) getelementptr {{.+}} @ferricl_dynamic_local, i64 256)
; CHECK-NEXT: store i32 7, ptr addrspace(3) @common
; CHECK-NEXT: call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
; CHECK-NEXT: atomicrmw add
; CHECK-NEXT: atomicrmw add
; CHECK-NEXT: ret void

; A group of 64 has a 32nd of the unit's 228 KiB, or 7296 bytes. That holds three times 2 KiB, and 4 KiB only once.
; HALF: Fit { merged: 2,
; FULL: Fit { merged: 1,
define ptx_kernel void @tiles(ptr addrspace(1) %count) {
  %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  store i32 %group, ptr addrspace(3) @own
  store i32 %group, ptr addrspace(3) @ferricl_dynamic_local
  store i32 7, ptr addrspace(3) @common
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %old = atomicrmw add ptr addrspace(1) %count, i32 1 monotonic
  ret void
}
