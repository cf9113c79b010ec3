; RUN: x86-64-v3 lower-cpu-signature loop-over-items | kernel=plain groups=64x1x1
; RUN(RANGE): x86-64-v3 lower-cpu-signature loop-over-items | kernel=plain tiles=8x1
; RUN(LARGE): x86-64-v3 lower-cpu-signature loop-over-items | kernel=large_array groups=64x1x1

declare i32 @__ferricl_position_0()
declare void @use(ptr, ptr)

; The entry point reads the argument after the 208 bytes of the header, and runs 64 / 8 teams for each group.
; CHECK:      define internal i32 [[STEP:@[^(]+]](
; CHECK:      define void @plain.{{[0-9a-f]+}}(ptr noalias [[BLOCK:%[^,]+]], i64 [[BEGIN:%[^,]+]], i64 [[END:%[^,]+]],
; CHECK:      [[ARGUMENT:%.+]] = getelementptr i8, ptr [[BLOCK]], i64 208
; CHECK-NEXT: [[OUT:%.+]] = load ptr addrspace(1), ptr [[ARGUMENT]]
; CHECK:      phi i64 [ [[BEGIN]],
; CHECK:      [[TEAM:%.+]] = phi i64 [ 0,
; CHECK-NEXT: [[NARROW:%.+]] = trunc i64 [[TEAM]] to i32
; CHECK-NEXT: [[X:%.+]] = mul {{.*}}i32 [[NARROW]], 8
; CHECK:      call i32 [[STEP]](ptr addrspace(1) [[OUT]], i32 [[X]],
; CHECK:      icmp ult i64 %{{.+}}, 8
; CHECK:      icmp ult i64 %{{.+}}, [[END]]
; CHECK:      Fit { {{.*}} tile: [8, 1], {{.*}} lanes: 8, state_bytes: 0, takes_turns: false }

; Where groups are ignored, one loop counts the tiles of the range.
; RANGE:      define void @plain.{{[0-9a-f]+}}(ptr noalias %{{[^,]+}}, i64 [[BEGIN:%[^,]+]],
; RANGE:      [[TILE:%.+]] = phi i64 [ [[BEGIN]],
; RANGE-NEXT: [[NARROW:%.+]] = trunc i64 [[TILE]] to i32
; RANGE-NEXT: [[X:%.+]] = mul {{.*}}i32 [[NARROW]], 8
; RANGE-NOT:  phi
; RANGE:      call i32 @{{[^(]+}}(ptr addrspace(1) %{{[^,]+}}, i32 [[X]],
define ptx_kernel void @plain(ptr addrspace(1) %out) "ferricl-team"="8,1,0,0,32" {
  %x = call i32 @__ferricl_position_0()
  store i32 %x, ptr addrspace(1) %out
  ret void
}

; An array too large for the stack moves to the state, which teams reuse since each runs to its end. A small one stays.
; LARGE:     define internal i32
; LARGE:     [[SMALL:%.+]] = alloca [4 x i32]
; LARGE-NOT: alloca
; LARGE:     call void @use(ptr [[SMALL]], ptr %
; LARGE:     state_bytes: 32768, takes_turns: false
define ptx_kernel void @large_array() {
  %small = alloca [4 x i32]
  %large = alloca [8192 x i32]
  call void @use(ptr %small, ptr %large)
  ret void
}
