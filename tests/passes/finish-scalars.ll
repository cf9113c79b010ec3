; RUN: x86-64-v3 lower-cpu-signature loop-over-items inline-regions finish-scalars | kernel=alone groups=2x1x1
; RUN(TEAM): x86-64-v3 lower-cpu-signature loop-over-items inline-regions finish-scalars | kernel=team groups=8x1x1

declare i32 @__ferricl_position_0()

; A kernel with no team gets all of LLVM's optimisations, which here unroll the loop over two work-items.
; CHECK-LABEL: define void @alone.
; CHECK-NOT: alloca
; CHECK-DAG: store i32 0, ptr addrspace(1)
; CHECK-DAG: store i32 7, ptr addrspace(1)
define ptx_kernel void @alone(ptr addrspace(1) %out) {
  %x = call i32 @__ferricl_position_0()
  %value = mul i32 %x, 7
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %value, ptr addrspace(1) %at
  ret void
}

; They would narrow the masks of a team of lanes, so that is left alone.
; TEAM-LABEL: define void @team.
; TEAM: and <8 x i32>
define ptx_kernel void @team(ptr addrspace(1) %out, <8 x i32> %x) "ferricl-team"="8,1,0,0,32" {
  %is_above = icmp sgt <8 x i32> %x, zeroinitializer
  %is_below = icmp slt <8 x i32> %x, splat (i32 9)
  %left = sext <8 x i1> %is_above to <8 x i32>
  %right = sext <8 x i1> %is_below to <8 x i32>
  %mask = and <8 x i32> %left, %right
  store <8 x i32> %mask, ptr addrspace(1) %out
  ret void
}
