; RUN: x86-64-v3 lower-cpu-signature bound-inputs | groups=64x2x1 small
; RUN(GUARDED): x86-64-v3 lower-cpu-signature bound-inputs | groups=20x2x1
; RUN(RANGE): x86-64-v3 lower-cpu-signature bound-inputs | tiles=16x1 small

declare i64 @__ferricl_global_size_0()
declare i64 @__ferricl_local_size_0()
declare i32 @__ferricl_position_0()
declare i32 @__ferricl_position_1()
declare i64 @__ferricl_group_0()

; Positions lie in the group, and a small range fits 31 bits. Nothing is known of the user's argument.
; CHECK-LABEL: @k(
; CHECK-SAME: i32 %{{[^,]+}},
; CHECK-SAME: i64 noundef range(i64 1, 2147483648) %
; CHECK-SAME: i64 noundef range(i64 1, 65536) %
; CHECK-SAME: i32 noundef range(i32 0, 64) %
; CHECK-SAME: i32 noundef range(i32 0, 2) %
; CHECK-SAME: i64 noundef range(i64 0, 2147483648) %

; A team of up to 64 may stick out of a group of 20. In a large range, the global size and group id have no bound.
; GUARDED-LABEL: @k(
; GUARDED-SAME: i64 noundef %{{[^,]+}}, i64 noundef range(i64 1, 65536) %
; GUARDED-SAME: i32 noundef range(i32 0, 84) %
; GUARDED-SAME: i32 noundef range(i32 0, 2) %{{[^,]+}}, i64 noundef %

; Where groups are ignored, a position is a global id: any that is not negative.
; RANGE-LABEL: @k(
; RANGE-SAME: i32 noundef range(i32 0, -2147483648) %{{[^,]+}}, i32 noundef range(i32 0, -2147483648) %
define ptx_kernel void @k(i32 %n) {
  %global_size = call i64 @__ferricl_global_size_0()
  %local_size = call i64 @__ferricl_local_size_0()
  %x = call i32 @__ferricl_position_0()
  %y = call i32 @__ferricl_position_1()
  %group = call i64 @__ferricl_group_0()
  ret void
}
