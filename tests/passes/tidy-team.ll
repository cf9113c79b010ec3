; RUN: x86-64-v3 tidy-team

; The vectoriser's variables become values. Masks keep their width, and a block that a test skips stays behind it.
; CHECK-LABEL: @k(
; CHECK-NOT:  alloca
; CHECK:      %mask = and <8 x i32> %left, %right
; CHECK-NEXT: br i1 %is_anyone_here
; CHECK:      %rest = xor <8 x i32> %mask,
; CHECK:      [[RESULT:%.+]] = phi <8 x i32>
; CHECK-NEXT: store <8 x i32> [[RESULT]], ptr addrspace(1) %out
define ptx_kernel void @k(ptr addrspace(1) %out, <8 x i32> %x, i1 %is_anyone_here) "ferricl-team"="8,1,0,0,32" {
entry:
  %cell = alloca <8 x i32>
  %is_above = icmp sgt <8 x i32> %x, zeroinitializer
  %is_below = icmp slt <8 x i32> %x, splat (i32 9)
  %left = sext <8 x i1> %is_above to <8 x i32>
  %right = sext <8 x i1> %is_below to <8 x i32>
  %mask = and <8 x i32> %left, %right
  store <8 x i32> %mask, ptr %cell
  br i1 %is_anyone_here, label %then, label %join
then:
  %rest = xor <8 x i32> %mask, splat (i32 -1)
  store <8 x i32> %rest, ptr %cell
  br label %join
join:
  %result = load <8 x i32>, ptr %cell
  store <8 x i32> %result, ptr addrspace(1) %out
  ret void
}
