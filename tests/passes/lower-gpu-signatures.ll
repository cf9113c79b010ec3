; RUN: sm_90 lower-gpu-signatures

; CHECK: @ferricl_dynamic_local = external addrspace(3) global [0 x i8], align 128

; A local argument becomes an offset. The header's words follow the arguments in its order, a local size in 32 bits.
; CHECK-LABEL: @any_size(
; CHECK-SAME: ptr addrspace(1) [[OUT:%[^,]+]], i32 [[OFFSET:%[^,]+]], i32 %{{[^,]+}},
; CHECK-SAME: i64 noundef [[GLOBAL:%[^,]+]], i32 noundef [[LOCAL:%[^,]+]]) !kernel_arg_name [[ROLES:![0-9]+]]
; CHECK-DAG: [[WIDE_OFFSET:%.+]] = zext i32 [[OFFSET]] to i64
; CHECK-DAG: [[SCRATCH:%.+]] = getelementptr i8, ptr addrspace(3) @ferricl_dynamic_local, i64 [[WIDE_OFFSET]]
; CHECK-DAG: [[WIDE_LOCAL:%.+]] = zext i32 [[LOCAL]] to i64
; CHECK:      store i64 [[WIDE_LOCAL]], ptr addrspace(3) [[SCRATCH]]
; CHECK-NEXT: store i64 [[GLOBAL]], ptr addrspace(1) [[OUT]]
define ptx_kernel void @any_size(ptr addrspace(1) %out, ptr addrspace(3) align 8 %scratch, i32 %n) {
  %local = call i64 @__ferricl_local_size_0()
  %global = call i64 @__ferricl_global_size_1()
  store i64 %local, ptr addrspace(3) %scratch
  store i64 %global, ptr addrspace(1) %out
  ret void
}

; A required size needs no parameter, and the assembler is told of it.
; CHECK-LABEL: @required(
; CHECK-SAME: ptr addrspace(1) %{{[^,]+}}) [[EXACT:#[0-9]+]]
; CHECK-NEXT: store i64 64,
define ptx_kernel void @required(ptr addrspace(1) %out) !reqd_work_group_size !{i32 64, i32 2, i32 1} {
  %local = call i64 @__ferricl_local_size_0()
  store i64 %local, ptr addrspace(1) %out
  ret void
}

; The groups at the edge of a non-uniform range are smaller, so there the required size is only a bound.
; CHECK-LABEL: @non_uniform(
; CHECK-SAME: i32 noundef %{{[^,]+}}) [[BOUNDED:#[0-9]+]]
define ptx_kernel void @non_uniform() "uniform-work-group-size"="false" !reqd_work_group_size !{i32 64, i32 2, i32 1} {
  %local = call i64 @__ferricl_local_size_0()
  ret void
}

declare i64 @__ferricl_local_size_0()
declare i64 @__ferricl_global_size_1()

; CHECK: attributes [[EXACT]] = { "nvvm.reqntid"="64,2,1" }
; CHECK: attributes [[BOUNDED]] = { "nvvm.maxntid"="128" "uniform-work-group-size"="false" }

; Each parameter has a role and a place in the launch block, whose header takes 208 bytes.
; CHECK:      [[ROLES]] = !{!"ferricl.argument.out", !"ferricl.local.8.scratch", !"ferricl.argument.n",
; CHECK-SAME: !"ferricl.launch.global_size_1", !"ferricl.launch.local_size_0"}
; CHECK:      name: "any_size", {{.+}} offset: 220, size: 4, is_integer: true
; CHECK-SAME: parameters: [208, 216, 220, 32, 48]
