; RUN: sm_90 drop-unused

; What no kernel reaches goes, so that its undefined names and its recursion fail no build.
; CHECK-NOT: @dead
@dead_table = internal addrspace(4) constant i32 1
declare void @dead_import(ptr addrspace(4))
define internal void @dead_cycle() {
  call void @dead_import(ptr addrspace(4) @dead_table)
  call void @dead_cycle()
  ret void
}

; What a kernel reaches stays, also through another variable's initial value.
; CHECK:     @target = internal
; CHECK:     @pointer = internal
; CHECK-NOT: @dead
; CHECK:     define internal void @helper(
; CHECK:     define ptx_kernel void @entry(
@target = internal addrspace(1) global i32 0
@pointer = internal addrspace(1) global ptr addrspace(1) @target

define internal void @helper() {
  %address = load ptr addrspace(1), ptr addrspace(1) @pointer
  store i32 1, ptr addrspace(1) %address
  ret void
}

define ptx_kernel void @entry() {
  call void @helper()
  ret void
}
