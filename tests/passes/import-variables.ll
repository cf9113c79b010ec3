; RUN: x86-64-v3 import-variables

; A variant only refers to an exported variable, so that all see the same one.
; CHECK: @variable.0 = external {{.*}}addrspace(1) global i32, align 4
@variable.0 = addrspace(1) global i32 5, align 4

; What was not exported stays the variant's own.
; CHECK: @table = internal addrspace(4) constant i32 7
@table = internal addrspace(4) constant i32 7

; CHECK-LABEL: @k(
; CHECK: store i32 %entry, ptr addrspace(1) @variable.0
define ptx_kernel void @k() {
  %entry = load i32, ptr addrspace(4) @table
  store i32 %entry, ptr addrspace(1) @variable.0
  ret void
}
