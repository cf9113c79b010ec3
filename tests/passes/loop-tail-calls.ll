; RUN: sm_90 loop-tail-calls

; A call in tail position becomes a loop, also where the result passes through a variable as clang leaves it.
; CHECK-LABEL: define i32 @gcd(
; CHECK-NOT: call i32
; CHECK:     phi i32 {{.*}}%rest
; CHECK-NOT: call i32
define i32 @gcd(i32 %a, i32 %b) {
entry:
  %result = alloca i32
  %is_done = icmp eq i32 %b, 0
  br i1 %is_done, label %done, label %again
done:
  store i32 %a, ptr %result
  br label %exit
again:
  %rest = urem i32 %a, %b
  %inner = call i32 @gcd(i32 %b, i32 %rest)
  store i32 %inner, ptr %result
  br label %exit
exit:
  %value = load i32, ptr %result
  ret i32 %value
}

; A call that a store follows needs a stack, and is left for `check-recursion` to refuse.
; CHECK-LABEL: define void @unwind(
; CHECK:      call void @unwind(
; CHECK-NEXT: store i32 %depth
define void @unwind(ptr addrspace(1) %out, i32 %depth) {
entry:
  %is_done = icmp eq i32 %depth, 0
  br i1 %is_done, label %exit, label %again
again:
  %less = sub i32 %depth, 1
  call void @unwind(ptr addrspace(1) %out, i32 %less)
  store i32 %depth, ptr addrspace(1) %out
  br label %exit
exit:
  ret void
}
