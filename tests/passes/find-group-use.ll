; RUN: sm_90 find-group-use

@tile = internal addrspace(3) global i32 undef

; A global id is the same however the range is cut, although it is made of the group's id.
; CHECK: name: "global_id", {{.+}} ignores_groups: true
define ptx_kernel void @global_id(ptr addrspace(1) %out) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  store i64 %id, ptr addrspace(1) %out
  ret void
}

; So is where printf writes.
; CHECK: name: "prints", {{.+}} ignores_groups: true
define ptx_kernel void @prints() {
  %buffer = call ptr addrspace(1) @__ferricl_printf_buffer()
  ret void
}

; A group's id counts, even in a function that the kernel calls.
; CHECK: name: "group_id", {{.+}} ignores_groups: false
define ptx_kernel void @group_id() {
  %id = call i64 @_Z12get_group_idj(i32 0)
  ret void
}

; CHECK: name: "local_size", {{.+}} ignores_groups: false
define ptx_kernel void @local_size() {
  %size = call i64 @__ferricl_local_size_0()
  ret void
}

; Local memory and barriers belong to a group.
; CHECK: name: "local_memory", {{.+}} ignores_groups: false
define ptx_kernel void @local_memory() {
  store i32 1, ptr addrspace(3) @tile
  ret void
}

; CHECK: name: "barrier", {{.+}} ignores_groups: false
define ptx_kernel void @barrier() {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

; Inline assembly may read any register.
; CHECK: name: "assembly", {{.+}} ignores_groups: false
define ptx_kernel void @assembly() {
  %id = call i32 asm "mov.u32 $0, %tid.x;", "=r"()
  ret void
}

define i64 @_Z13get_global_idj(i32 %dimension) {
  %group = call i64 @_Z12get_group_idj(i32 %dimension)
  ret i64 %group
}

define i64 @_Z12get_group_idj(i32 %dimension) {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %wide = zext i32 %id to i64
  ret i64 %wide
}

declare ptr addrspace(1) @__ferricl_printf_buffer()
declare i64 @__ferricl_local_size_0()
