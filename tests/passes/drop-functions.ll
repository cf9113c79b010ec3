; RUN: x86-64-v3 drop-functions drop-unused

; The exported variable stays with its value, though no code is left to use it.
; CHECK-NOT: @table
; CHECK:     @variable.0 = addrspace(1) global i32 5
; CHECK-NOT: @table
@variable.0 = addrspace(1) global i32 5
@table = internal addrspace(4) constant i32 7

; Kernels go, and with them all that only they use.
; CHECK-NOT: {{^define|^declare}}
declare i32 @__ferricl_local_id_0()

define ptx_kernel void @k() {
  %id = call i32 @__ferricl_local_id_0()
  %entry = load i32, ptr addrspace(4) @table
  %sum = add i32 %id, %entry
  store i32 %sum, ptr addrspace(1) @variable.0
  ret void
}
