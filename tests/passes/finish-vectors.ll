; RUN: x86-64-v3 lower-cpu-signature loop-over-items inline-regions finish-vectors | groups=64x1x1

declare i32 @__ferricl_position_0()

; What is the same for every team leaves the loops over groups and teams. Masks keep their width.
; CHECK-LABEL: define void @k.
; CHECK-NOT: {{alloca|phi}}
; CHECK:     [[MASK:%.+]] = and <8 x i32>
; CHECK:     phi i64
; CHECK:     store <8 x i32> [[MASK]],
define ptx_kernel void @k(ptr addrspace(1) %out, <8 x i32> %x) "ferricl-team"="8,1,0,0,32" {
  %is_above = icmp sgt <8 x i32> %x, zeroinitializer
  %is_below = icmp slt <8 x i32> %x, splat (i32 9)
  %left = sext <8 x i1> %is_above to <8 x i32>
  %right = sext <8 x i1> %is_below to <8 x i32>
  %mask = and <8 x i32> %left, %right
  %first = call i32 @__ferricl_position_0()
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %first
  store <8 x i32> %mask, ptr addrspace(1) %at, align 4
  ret void
}
