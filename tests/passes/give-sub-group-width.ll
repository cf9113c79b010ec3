; RUN: sm_90 give-sub-group-width

; CHECK-LABEL: @narrow(
; CHECK-NEXT: store i32 8,
define ptx_kernel void @narrow(ptr addrspace(1) %p) !intel_reqd_sub_group_size !{i32 8} {
  %width = call i32 @__ferricl_sub_group_width()
  store i32 %width, ptr addrspace(1) %p
  ret void
}

; A kernel that requires nothing gets whole warps. Another question has no answer yet.
; CHECK-LABEL: @usual(
; CHECK-NEXT: store i32 32,
; CHECK-NEXT: call i64 @__ferricl_dimensions()
define ptx_kernel void @usual(ptr addrspace(1) %p) {
  %width = call i32 @__ferricl_sub_group_width()
  store i32 %width, ptr addrspace(1) %p
  %dimensions = call i64 @__ferricl_dimensions()
  ret void
}

declare i32 @__ferricl_sub_group_width()
declare i64 @__ferricl_dimensions()
