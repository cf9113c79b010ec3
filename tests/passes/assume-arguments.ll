; RUN: sm_90 lower-gpu-signatures assume-arguments | small n=7 scale=0 aligned=4096 odd=4100 wide=4096 local_size_0=64
; RUN(LARGE): sm_90 lower-gpu-signatures assume-arguments | n=7

; Only a buffer at a multiple of 16 is called aligned, and a greater alignment is kept.
; CHECK-LABEL: @buffers_and_values(
; CHECK-SAME: ptr addrspace(1) align 16 %0, ptr addrspace(1) %1, ptr addrspace(1) align 64 %2,
; In a small range, a global size is from 1 to 2^31 - 256.
; CHECK-SAME: i64 noundef range(i64 1, 2147483393) [[GLOBAL:%[0-9]+]],
; Known integers become constants. An unknown one stays, and so does a float, whose folding might round differently.
; CHECK:      [[LOCAL:%.+]] = zext i32 64 to i64
; CHECK-NEXT: call void @use(i32 7, i32 %4, float %5, i64 [[GLOBAL]], i64 [[LOCAL]])

; In any other range a size has no bound.
; LARGE-NOT: range(
; LARGE:     call void @use(i32 7,
define ptx_kernel void @buffers_and_values(ptr addrspace(1) %aligned, ptr addrspace(1) %odd,
                                           ptr addrspace(1) align 64 %wide, i32 %n, i32 %unknown, float %scale) {
  %global = call i64 @__ferricl_global_size_0()
  %local = call i64 @__ferricl_local_size_0()
  call void @use(i32 %n, i32 %unknown, float %scale, i64 %global, i64 %local)
  ret void
}

declare i64 @__ferricl_global_size_0()
declare i64 @__ferricl_local_size_0()
declare void @use(i32, i32, float, i64, i64)
