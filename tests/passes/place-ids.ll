; RUN(SIZED): x86-64-v3 place-ids | kernel=global groups=64x1x1 small
; RUN(LARGE): x86-64-v3 place-ids | kernel=global groups=64x1x1
; RUN(RANGE): x86-64-v3 place-ids | kernel=global tiles=16x1 small
; RUN(RAGGED): x86-64-v3 place-ids | kernel=global tiles=16x1 ragged small
; RUN(FLAT): x86-64-v3 place-ids | kernel=local groups=64x1x1
; RUN(LINE): x86-64-v3 place-ids | kernel=local groups=2x8x1
; RUN(ANY): x86-64-v3 place-ids | kernel=local

declare i64 @__ferricl_global_id_0()
declare i64 @__ferricl_local_size_0()
declare i32 @__ferricl_local_id_1()

; In a small range with no offset, the global id is group * size + position in 32 bits.
; SIZED-LABEL: @global(
; SIZED-DAG:  [[POSITION:%.+]] = call i32 @__ferricl_position_0()
; SIZED-DAG:  [[GROUP:%.+]] = call i32 @__ferricl_small_group_0()
; SIZED:      [[FIRST:%.+]] = mul {{.*}}i32 [[GROUP]], 64
; SIZED-NEXT: [[ID:%.+]] = add {{.*}}i32 [[FIRST]], [[POSITION]]
; SIZED-NEXT: [[WIDE:%.+]] = zext i32 [[ID]] to i64
; SIZED-NEXT: store i64 [[WIDE]],

; Any other needs 64 bits, and the id that the launch starts at.
; LARGE-LABEL: @global(
; LARGE: [[GROUP:%.+]] = call i64 @__ferricl_group_0()
; LARGE: [[FIRST:%.+]] = mul i64 [[GROUP]], 64
; LARGE: [[FROM_ORIGIN:%.+]] = add i64 [[FIRST]],
; LARGE: [[ORIGIN:%.+]] = call i64 @__ferricl_first_item_0()
; LARGE: [[ID:%.+]] = add i64 [[ORIGIN]], [[FROM_ORIGIN]]
; LARGE: store i64 [[ID]],

; Where groups are ignored, the position is the global id. Whole tiles need no test.
; RANGE-LABEL: @global(
; RANGE-NEXT: [[POSITION:%.+]] = call i32 @__ferricl_position_0()
; RANGE-NEXT: [[ID:%.+]] = zext i32 [[POSITION]] to i64
; RANGE-NEXT: store i64 [[ID]],

; A tile that may stick out of the range does.
; RAGGED-LABEL: @global(
; RAGGED:      [[POSITION:%.+]] = call i32 @__ferricl_position_0()
; RAGGED-NEXT: [[SIZE:%.+]] = call i64 @__ferricl_global_size_0()
; RAGGED-NEXT: [[LIMIT:%.+]] = trunc i64 [[SIZE]] to i32
; RAGGED-NEXT: [[IS_INSIDE:%.+]] = icmp ult i32 [[POSITION]], [[LIMIT]]
; RAGGED-NEXT: br i1 [[IS_INSIDE]], label %[[BODY:.+]], label %[[OUTSIDE:.+]]
; RAGGED:      {{^}}[[BODY]]:
; RAGGED:      store i64
; RAGGED:      {{^}}[[OUTSIDE]]:
; RAGGED-NEXT: ret void
define ptx_kernel void @global(ptr addrspace(1) %out) {
  %id = call i64 @__ferricl_global_id_0()
  store i64 %id, ptr addrspace(1) %out
  ret void
}

; A known size is a constant, and so is the id along a side of 1.
; FLAT-LABEL: @local(
; FLAT-NEXT: store i32 0,
; FLAT-NEXT: store i64 64,

; A narrow group is walked as one line, so y is position / 2 % 8.
; LINE-LABEL: @local(
; LINE-NEXT: [[POSITION:%.+]] = call i32 @__ferricl_position_0()
; LINE-NEXT: [[ROW:%.+]] = udiv i32 [[POSITION]], 2
; LINE-NEXT: [[Y:%.+]] = urem i32 [[ROW]], 8
; LINE-NEXT: store i32 [[Y]],

; An unknown size is still read from the launch, and the position is tested against it.
; ANY-LABEL: @local(
; ANY:      icmp ult i32
; ANY:      [[Y:%.+]] = call i32 @__ferricl_position_1()
; ANY-NEXT: store i32 [[Y]],
; ANY-NEXT: %size = call i64 @__ferricl_local_size_0()
define ptx_kernel void @local(ptr addrspace(1) %ids, ptr addrspace(1) %sizes) {
  %y = call i32 @__ferricl_local_id_1()
  store i32 %y, ptr addrspace(1) %ids
  %size = call i64 @__ferricl_local_size_0()
  store i64 %size, ptr addrspace(1) %sizes
  ret void
}
