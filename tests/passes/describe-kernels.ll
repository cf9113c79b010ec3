; RUN: gfx942 describe-kernels
; RUN(NARROW): sm_90 describe-kernels

; A plain function and a kernel that is only declared are not described.
; CHECK-NOT: Kernel { name:
define void @helper() {
  ret void
}
declare ptx_kernel void @elsewhere()

; Arguments follow the header's 208 bytes. Each is aligned to its size, up to 8, and a `local` one is a 32-bit offset.
; CHECK:      Kernel { name: "data"
; CHECK-SAME: name: "flag", type_name: "char", base_type: "char", qualifiers: "", kind: Value, offset: 208, size: 1,
; CHECK-SAME: name: "out", type_name: "int*", base_type: "int*", qualifiers: "restrict", kind: Global, offset: 216, size: 8,
; CHECK-SAME: name: "tile", {{[^}]*}} kind: Local { alignment: 16 }, offset: 224, size: 4,
; CHECK-SAME: name: "table", type_name: "int*", base_type: "int*", qualifiers: "const", kind: Constant, offset: 232, size: 8,
; CHECK-SAME: name: "triple", {{[^}]*}} kind: Value, offset: 240, size: 12,
; CHECK-SAME: required_size: None, {{.*}} allows_non_uniform: true, block_bytes: 252,
define ptx_kernel void @data(i8 %flag, ptr addrspace(1) %out, ptr addrspace(3) align 16 %tile,
    ptr addrspace(4) %table, ptr byval({ i32, i32, i32 }) %triple) "uniform-work-group-size"="false"
    !kernel_arg_name !{!"flag", !"out", !"tile", !"table", !"triple"}
    !kernel_arg_type !0 !kernel_arg_base_type !0
    !kernel_arg_type_qual !{!"", !"restrict", !"", !"const", !""}
    !kernel_arg_access_qual !{!"none", !"none", !"none", !"none", !"none"} {
  ret void
}
!0 = !{!"char", !"int*", !"float4*", !"int*", !"struct triple"}

; Images and samplers are known by their base types, whatever a typedef calls them.
; CHECK-NEXT: Kernel { name: "opaque"
; CHECK-SAME: type_name: "canvas", {{[^}]*}} Image { shape: Plane, reads: false, writes: true }, offset: 208, size: 8,
; CHECK-SAME: kind: Sampler, offset: 216, size: 8,
define ptx_kernel void @opaque(ptr addrspace(1) %image, ptr addrspace(4) %sampler)
    !kernel_arg_name !{!"image", !"sampler"} !kernel_arg_type !{!"canvas", !"sampler_t"}
    !kernel_arg_base_type !{!"image2d_t", !"sampler_t"} !kernel_arg_type_qual !{!"", !""}
    !kernel_arg_access_qual !{!"write_only", !"none"} {
  ret void
}

; Attributes are spelt as in the source. A required sub-group size has to be one of the device's.
; CHECK-NEXT: Kernel { name: "sized"
; CHECK-SAME: attributes: "reqd_work_group_size(64,2,1) vec_type_hint(uint4) intel_reqd_sub_group_size(64)"
; CHECK-SAME: required_size: Some([64, 2, 1]),
; CHECK-SAME: required_sub_group_size: Some(64), {{.*}} allows_non_uniform: false,
; NARROW: error: kernel 'sized' needs sub-groups of 64 work-items, and the device has [8, 16, 32]
define ptx_kernel void @sized() "uniform-work-group-size"="true" !reqd_work_group_size !{i32 64, i32 2, i32 1}
    !vec_type_hint !{<4 x i32> poison, i32 0} !intel_reqd_sub_group_size !{i32 64} {
  ret void
}
