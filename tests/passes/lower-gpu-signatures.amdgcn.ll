; RUN: gfx1100 lower-gpu-signatures

; With no required size, a group may be as large as the device allows. A word of the header becomes a parameter.
; CHECK:      @any_size(ptr addrspace(1) [[OUT:%[^,]+]], i64 noundef [[SIZE:%[^,]+]]) [[ANY:#[0-9]+]]
; CHECK-NEXT: store i64 [[SIZE]], ptr addrspace(1) [[OUT]]
define amdgpu_kernel void @any_size(ptr addrspace(1) %out) {
  %size = call i64 @__ferricl_global_size_0()
  store i64 %size, ptr addrspace(1) %out
  ret void
}

; CHECK: @required() [[EXACT:#[0-9]+]] {{.*}}!reqd_work_group_size [[SIDES:![0-9]+]]
define amdgpu_kernel void @required() !reqd_work_group_size !{i32 64, i32 2, i32 1} {
  ret void
}

; A size that can never be launched is kept from the code generator.
; CHECK:      @too_large() [[ANY]]
; CHECK-NOT:  reqd_work_group_size
; CHECK-NEXT: ret void
define amdgpu_kernel void @too_large() !reqd_work_group_size !{i32 65536, i32 65536, i32 1} {
  ret void
}

declare i64 @__ferricl_global_size_0()

; CHECK: attributes [[ANY]] = { "amdgpu-flat-work-group-size"="1,1024" "uniform-work-group-size"="true" }
; CHECK: attributes [[EXACT]] = { "amdgpu-flat-work-group-size"="128,128" "uniform-work-group-size"="true" }
; CHECK: [[SIDES]] = !{i32 64, i32 2, i32 1}
