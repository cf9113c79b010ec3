; RUN: x86-64-v3 enter-gpu-form | as-gpu

; A global id is first item + group id * local size + local id, all of its own dimension. Other words stay.
; CHECK-LABEL: @ids(
; CHECK-DAG: [[FIRST:%.+]] = call i64 @__ferricl_first_item_1()
; CHECK-DAG: [[GROUP:%.+]] = call i64 @__ferricl_group_id_1()
; CHECK-DAG: [[SIZE:%.+]] = call i64 @__ferricl_local_size_1()
; CHECK-DAG: [[LOCAL:%.+]] = call i64 @__ferricl_local_id_1()
; CHECK:      [[SKIPPED:%.+]] = mul i64 [[GROUP]], [[SIZE]]
; CHECK-NEXT: [[START:%.+]] = add i64 [[FIRST]], [[SKIPPED]]
; CHECK-NEXT: [[ID:%.+]] = add i64 [[START]], [[LOCAL]]
; CHECK-NEXT: %size = call i64 @__ferricl_global_size_1()
; CHECK-NEXT: call void @use(i64 [[ID]], i64 %size)
define ptx_kernel void @ids() {
  %id = call i64 @__ferricl_global_id_1()
  %size = call i64 @__ferricl_global_size_1()
  call void @use(i64 %id, i64 %size)
  ret void
}

; The ids of the item and the group become as free to move as a GPU's registers. Other primitives do not.
; CHECK: declare i64 @__ferricl_global_size_1(){{$}}
; CHECK: declare i64 @__ferricl_local_id_1() [[FREE:#[0-9]+]]
; CHECK: declare i64 @__ferricl_group_id_1() [[FREE]]
; CHECK: attributes [[FREE]] = { nounwind speculatable willreturn memory(none) }
declare i64 @__ferricl_global_id_1()
declare i64 @__ferricl_global_size_1()
declare i64 @__ferricl_local_id_1() convergent
declare void @use(i64, i64)
