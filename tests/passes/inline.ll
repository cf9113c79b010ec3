; RUN: x86-64-v3 inline

; A marked function and a small unmarked one go into the kernel, and are then dropped.
; CHECK-NOT: define {{.*}} @{{marked|small}}(
define internal i32 @marked(i32 %x) alwaysinline {
  %product = mul i32 %x, 3
  ret i32 %product
}

define internal i32 @small(i32 %x) {
  %sum = add i32 %x, 5
  ret i32 %sum
}

; One that asks to stay a call does.
; CHECK-LABEL: define internal i32 @rare(
define internal i32 @rare(i32 %x) noinline {
  ret i32 %x
}

; CHECK-LABEL: @k(
; CHECK-NEXT: [[PRODUCT:%.+]] = mul i32 %x, 3
; CHECK-NEXT: [[SUM:%.+]] = add i32 [[PRODUCT]], 5
; CHECK-NEXT: call i32 @rare(i32 [[SUM]])
define ptx_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %first = call i32 @marked(i32 %x)
  %second = call i32 @small(i32 %first)
  %third = call i32 @rare(i32 %second)
  store i32 %third, ptr addrspace(1) %out
  ret void
}
