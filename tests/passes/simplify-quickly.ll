; RUN: x86-64-v3 simplify-for-lanes simplify-quickly | tiny-budget
; RUN(USUAL): x86-64-v3 simplify-for-lanes simplify-quickly

declare void @work(i32)

; Past the budget, variables are still promoted, but loops are not unrolled and arithmetic is not combined.
; CHECK-NOT: alloca
; CHECK:     phi i32
; CHECK:     mul i32 %x, 8
; USUAL:     call void @work(i32 1)
; USUAL:     shl i32 %x, 3
define i32 @counts(i32 %x) {
entry:
  %variable = alloca i32
  store i32 0, ptr %variable
  br label %test
test:
  %i = load i32, ptr %variable
  %again = icmp ult i32 %i, 2
  br i1 %again, label %body, label %done
body:
  call void @work(i32 %i)
  %next = add i32 %i, 1
  store i32 %next, ptr %variable
  br label %test
done:
  %product = mul i32 %x, 8
  ret i32 %product
}
