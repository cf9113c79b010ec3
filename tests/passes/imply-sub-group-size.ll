; RUN: gfx1100 describe-kernels imply-sub-group-size
; RUN(WARPS): sm_90 describe-kernels imply-sub-group-size

declare i32 @_Z23intel_sub_group_shufflejj(i32, i32)
declare i32 @_Z17sub_group_shufflejj(i32, i32)

define void @helper() {
  call i32 @_Z23intel_sub_group_shufflejj(i32 0, i32 0)
  ret void
}

; CHECK: name: "indirect", {{.*}} implied_sub_group_size: Some(8)
; WARPS: name: "indirect", {{.*}} implied_sub_group_size: Some(8)
define ptx_kernel void @indirect() {
  call void @helper()
  ret void
}

; CHECK: name: "wide", {{.*}} implied_sub_group_size: Some(8)
; WARPS: name: "wide", {{.*}} implied_sub_group_size: None
define ptx_kernel void @wide() !reqd_work_group_size !{i32 32, i32 4, i32 1} {
  call void @helper()
  ret void
}

; CHECK: name: "khronos", {{.*}} implied_sub_group_size: None
define ptx_kernel void @khronos() {
  call i32 @_Z17sub_group_shufflejj(i32 0, i32 0)
  ret void
}

; CHECK: name: "sycl", {{.*}} implied_sub_group_size: None
define ptx_kernel void @sycl() "from-spirv" {
  call i32 @_Z23intel_sub_group_shufflejj(i32 0, i32 0)
  ret void
}
