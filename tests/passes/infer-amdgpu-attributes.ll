; RUN: gfx1100 infer-amdgpu-attributes

; A kernel that uses no hidden argument says so, and HIP then sets up no host calls for it.
; CHECK: @plain({{.+}}) [[PLAIN:#[0-9]+]]
define amdgpu_kernel void @plain(ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(1) %out
  ret void
}

; One that reads the host call buffer's address, 80 bytes into the hidden arguments, keeps it.
; CHECK: @calls_host({{.+}}) [[CALLS_HOST:#[0-9]+]]
define amdgpu_kernel void @calls_host(ptr addrspace(1) %out) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %hidden, i64 80
  %buffer = load i64, ptr addrspace(4) %at
  store i64 %buffer, ptr addrspace(1) %out
  ret void
}

; CHECK:      attributes [[PLAIN]] = { {{.*}}"amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr"
; CHECK:      attributes [[CALLS_HOST]] = {
; CHECK-NOT:  "amdgpu-no-hostcall-ptr"
; CHECK-NOT:  "amdgpu-no-implicitarg-ptr"
; CHECK-SAME: }

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
