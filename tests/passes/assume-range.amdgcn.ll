; RUN: gfx1100 assume-range | small local_size_0=64 local_size_1=1 local_size_2=1 group_count_1=10
; RUN(LARGE): gfx1100 assume-range | local_size_0=64

; An id is below its size, and 0 where that is 1. A small range has at most (2^31 - 256) / 64 groups of 64.
; CHECK:      @ids() [[SIZED:#[0-9]+]]
; CHECK-NEXT: %item_x = call range(i32 0, 64) i32
; CHECK-NEXT: %group_x = call range(i32 0, 33554428) i32
; CHECK-NEXT: %group_y = call range(i32 0, 10) i32
; CHECK-NEXT: call void @use(i32 %item_x, i32 0, i32 %group_x, i32 %group_y)
; CHECK:      attributes [[SIZED]] = { "amdgpu-flat-work-group-size"="64,64"

; An unknown local size bounds nothing and limits no group. Nor does a range that may be large bound the groups' ids.
; LARGE:      @ids() !
; LARGE-NEXT: %item_x = call range(i32 0, 64) i32
; LARGE-NEXT: %item_y = call i32
; LARGE-NEXT: %group_x = call i32
define amdgpu_kernel void @ids() {
  %item_x = call i32 @llvm.amdgcn.workitem.id.x()
  %item_y = call i32 @llvm.amdgcn.workitem.id.y()
  %group_x = call i32 @llvm.amdgcn.workgroup.id.x()
  %group_y = call i32 @llvm.amdgcn.workgroup.id.y()
  call void @use(i32 %item_x, i32 %item_y, i32 %group_x, i32 %group_y)
  ret void
}

declare void @use(i32, i32, i32, i32)
