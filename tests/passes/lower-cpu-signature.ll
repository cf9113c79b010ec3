; RUN: x86-64-v3 lower-cpu-signature | kernel=inputs
; RUN(STRUCT): x86-64-v3 lower-cpu-signature | kernel=by_value
; RUN(STOP): x86-64-v3 lower-cpu-signature | kernel=by_value stoppable

declare i32 @__ferricl_position_0()
declare i64 @__ferricl_global_size_0()
declare void @__ferricl_barrier()

; Header words, the position and local memory follow the arguments. A local argument is an offset. A barrier stays.
; CHECK-LABEL: define void @inputs(
; CHECK-SAME: ptr addrspace(1) [[OUT:%[^,]+]], i32 [[OFFSET:%[^,]+]],
; CHECK-SAME: i64 noundef [[SIZE:%[^,]+]], i32 noundef [[X:%[^,]+]], ptr addrspace(3) noundef [[LOCAL:%[^,)]+]])
; CHECK:      [[WIDE:%.+]] = zext i32 [[OFFSET]] to i64
; CHECK-NEXT: [[SCRATCH:%.+]] = getelementptr {{.*}}i8, ptr addrspace(3) [[LOCAL]], i64 [[WIDE]]
; CHECK-NEXT: store i32 [[X]], ptr addrspace(3) [[SCRATCH]]
; CHECK-NEXT: call void @__ferricl_barrier()
; CHECK-NEXT: store i64 [[SIZE]], ptr addrspace(1) [[OUT]]
define ptx_kernel void @inputs(ptr addrspace(1) %out, ptr addrspace(3) align 4 %scratch) {
  %x = call i32 @__ferricl_position_0()
  store i32 %x, ptr addrspace(3) %scratch
  call void @__ferricl_barrier()
  %size = call i64 @__ferricl_global_size_0()
  store i64 %size, ptr addrspace(1) %out
  ret void
}

; A work-item may change a struct argument, so it gets a copy. The launch block does not keep the struct's alignment.
; STRUCT-LABEL: define void @by_value(
; STRUCT-SAME: ptr noalias readonly [[ARGUMENT:%[^,]+]], ptr addrspace(3)
; STRUCT:      [[COPY:%.+]] = alloca [4 x i32], align 16
; STRUCT-NEXT: @llvm.memcpy{{.*}}(ptr {{.*}}[[COPY]], ptr {{(align 1 )?}}[[ARGUMENT]], i64 16,
; STRUCT-NEXT: store i32 1, ptr [[COPY]]

; A kernel that can be stopped also gets the flag's address.
; STOP: define void @by_value(ptr {{[^,]+}}, i64 noundef
; STOP: !"ferricl.argument.options", !"ferricl.launch.stop_flag", !"ferricl.launch.local_memory"
define ptx_kernel void @by_value(ptr byval([4 x i32]) align 16 %options) {
  store i32 1, ptr %options
  ret void
}
