; RUN: x86-64-v3 export-variables
; RUN(CONSTANT): x86-64-v3 drop-unused export-variables

; One variable can change, so all variants have to share them all, under names that no kernel can have.
; CHECK: @variable.0 = {{(dso_local )?}}addrspace(1) global ptr addrspace(4) @variable.1
; CHECK: @variable.1 = {{(dso_local )?}}addrspace(4) constant i32 7
@cursor = internal addrspace(1) global ptr addrspace(4) @table
@table = internal addrspace(4) constant i32 7

; A local variable belongs to a group, and a declaration to someone else.
; CHECK: @tile = internal addrspace(3) global
; CHECK: @elsewhere = external addrspace(1) global
@tile = internal addrspace(3) global i32 undef
@elsewhere = external addrspace(1) global i32

; With the unused cursor dropped, only local memory can change. Each variant then keeps its own constants.
; CONSTANT: @table = internal addrspace(4) constant i32 7
define ptx_kernel void @k() {
  %entry = load i32, ptr addrspace(4) @table
  store i32 %entry, ptr addrspace(3) @tile
  ret void
}
