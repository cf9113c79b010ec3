; RUN: x86-64-v3 drop-unused-arguments

declare i32 @__ferricl_local_id_0() nounwind willreturn memory(none)

; An argument that a function ignores is dropped.
; CHECK-LABEL: define internal void @fill(ptr addrspace(1) %out)
define internal void @fill(ptr addrspace(1) %out, i32 %id) {
  store i32 1, ptr addrspace(1) %out
  ret void
}

; The kernel then no longer asks for its local id. Its own parameters are the user's, so all stay.
; CHECK-LABEL: @k(ptr addrspace(1) %out, i32 %unused)
; CHECK-NEXT:  call void @fill(ptr addrspace(1) %out)
; CHECK-NEXT:  ret void
define ptx_kernel void @k(ptr addrspace(1) %out, i32 %unused) {
  %id = call i32 @__ferricl_local_id_0()
  call void @fill(ptr addrspace(1) %out, i32 %id)
  ret void
}
