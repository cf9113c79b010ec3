; RUN: x86-64-v3 lower-cpu-signature choose-team | kernel=scales groups=8x1x1 reach=32
; RUN(NARROW): x86-64-v3 lower-cpu-signature choose-team | kernel=scales groups=1x1x1
; RUN(ROWS): x86-64-v4 lower-cpu-signature choose-team | kernel=scales groups=16x4x1 team=16x2
; RUN(CUT): x86-64-v3 lower-cpu-signature choose-team | kernel=scales groups=8x1x1 team=16x2
; RUN(NONE): x86-64-v3 lower-cpu-signature choose-team | kernel=scales groups=8x1x1 unoptimised
; RUN(NONE): x86-64-v3 lower-cpu-signature choose-team | kernel=waits groups=8x1x1 team=8x1
; RUN(NONE): x86-64-v3 lower-cpu-signature choose-team | kernel=prints groups=8x1x1 team=8x1
; RUN(NONE): x86-64-v3 lower-cpu-signature choose-team | kernel=branches groups=8x1x1 team=8x1 tiny-budget
; RUN(SOME): x86-64-v3 lower-cpu-signature choose-team | kernel=branches groups=8x1x1 team=8x1
; RUN(COLUMNS): x86-64-v3 lower-cpu-signature choose-team | kernel=by_columns groups=8x8x1 reach=32
; RUN(FLAT): x86-64-v3 lower-cpu-signature choose-team | kernel=by_columns groups=8x1x1 reach=32 team=8y

declare i32 @__ferricl_position_0()
declare i32 @__ferricl_position_1()
declare i64 @__ferricl_printf_buffer()

; Neighbours work on neighbouring floats, so a group of 8 becomes one vector. It reaches only the launch's buffers.
; CHECK: "ferricl-reach-bits"="32" "ferricl-team"="8,1,0,0,32"

; A group of one has no room for a team.
; NARROW-NOT: "ferricl-team"

; A team that the user sets has its rows along y, and is cut down until it fits the group.
; ROWS: "ferricl-team"="16,2,0,1,1"
; CUT:  "ferricl-team"="8,1,0,0,32"
define ptx_kernel void @scales(ptr addrspace(1) %data) {
  %x = call i32 @__ferricl_position_0()
  %index = zext i32 %x to i64
  %at = getelementptr float, ptr addrspace(1) %data, i64 %index
  %old = load float, ptr addrspace(1) %at
  %new = fmul float %old, 3.0
  store float %new, ptr addrspace(1) %at
  ret void
}

; Neighbours in y work on neighbouring floats, so the lanes run along y if the group has room for that.
; COLUMNS: "ferricl-team"="8,{{[0-9]}},1,
; FLAT:    "ferricl-team"="8,1,0,
define ptx_kernel void @by_columns(ptr addrspace(1) %data, i32 %width) {
  %x = call i32 @__ferricl_position_0()
  %y = call i32 @__ferricl_position_1()
  %row = mul i32 %x, %width
  %cell = add i32 %row, %y
  %index = zext i32 %cell to i64
  %at = getelementptr float, ptr addrspace(1) %data, i64 %index
  %old = load float, ptr addrspace(1) %at
  %new = fmul float %old, 3.0
  store float %new, ptr addrspace(1) %at
  ret void
}

; No team without optimisation, where lanes would wait for each other, or where they would mix their lines.
; NONE:     define void @
; NONE-NOT: "ferricl-team"
define ptx_kernel void @waits(ptr addrspace(1) %flag) {
entry:
  br label %loop
loop:
  %seen = load atomic i32, ptr addrspace(1) %flag seq_cst, align 4
  %is_clear = icmp eq i32 %seen, 0
  br i1 %is_clear, label %loop, label %done
done:
  ret void
}

define ptx_kernel void @prints() {
  %buffer = call i64 @__ferricl_printf_buffer()
  ret void
}

; Nor with more blocks than the budget allows.
; SOME: "ferricl-team"="8,1,
define ptx_kernel void @branches(i1 %is_wanted, ptr addrspace(1) %data) {
entry:
  br i1 %is_wanted, label %then, label %done
then:
  store i32 1, ptr addrspace(1) %data
  br label %done
done:
  ret void
}
