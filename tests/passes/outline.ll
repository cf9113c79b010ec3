; RUN: sm_90 outline | tiny-budget
; RUN(WHOLE): sm_90 outline

; Within the budget nothing is cut.
; WHOLE:     define i32 @repeats(
; WHOLE-NOT: ferricl_piece

declare void @work(i32)
declare void @meet() convergent
declare void @fill(ptr)

; The loop stays a loop of calls, so that those who leave it early wait for the others. What the pieces share is in a
; frame, and the variable that two of them use is beside it.
; CHECK-LABEL: define i32 @repeats(
; CHECK:      [[FRAME:%.+]] = alloca [{{[0-9]+}} x i8], align 4, !ferricl.shared-by-pieces
; CHECK-NEXT: [[VARIABLES:%.+]] = alloca [400 x i8]
; CHECK:      store i32 %count, ptr
; CHECK:      call i32 @[[BEFORE:[^(]+]](ptr [[FRAME]], ptr [[VARIABLES]], i32 0)
; CHECK:      call i32 @[[BODY:[^(]+]](ptr [[FRAME]], ptr [[VARIABLES]],
; CHECK:      [[AGAIN:%.+]] = icmp eq i32 %{{.+}}, [[#HEADER:]]
; CHECK-NEXT: br i1 [[AGAIN]],
; CHECK:      call i32 @[[AFTER:[^(]+]](ptr [[FRAME]], ptr [[VARIABLES]],
define i32 @repeats(i32 %count) "target-mode"="on" {
entry:
  %array = alloca [100 x i32]
  call void @fill(ptr %array)
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  call void @work(i32 %i)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  call void @meet()
  %at = getelementptr i32, ptr %array, i32 %next
  %x = load i32, ptr %at
  ret i32 %x
}

; A variable whose address comes into a piece through a phi is not that piece's own.
; CHECK-LABEL: define void @steps(
; CHECK:       alloca [400 x i8]
define void @steps(ptr %end) {
entry:
  %array = alloca [100 x i32]
  br label %loop
loop:
  %at = phi ptr [%array, %entry], [%next, %loop]
  %x = load i32, ptr %at
  call void @work(i32 %x)
  %next = getelementptr i32, ptr %at, i32 %x
  %again = icmp ult ptr %next, %end
  br i1 %again, label %loop, label %done
done:
  ret void
}

; Inline assembly may refer to other statements of the same function.
; CHECK-LABEL: define void @assembly(
; CHECK-NOT:   ferricl_piece
; CHECK:       call void asm
define void @assembly(i1 %again) {
entry:
  br label %loop
loop:
  call void asm sideeffect "exit;", ""()
  br i1 %again, label %loop, label %done
done:
  ret void
}

; Each piece returns the block to go on with.
; CHECK:      define internal i32 @[[BEFORE]](ptr noalias %0, ptr %1, i32 %2) [[PIECE:#[0-9]+]]
; CHECK:      call void @fill(
; CHECK:      store i32 0, ptr
; CHECK-NEXT: ret i32 [[#HEADER]]
; CHECK:      define internal i32 @[[BODY]](
; CHECK:      call void @work(
; CHECK:      define internal i32 @[[AFTER]](
; CHECK:      call void @meet()
; CHECK:      store i32 %x, ptr
; CHECK-NEXT: ret i32 -1
; CHECK:      attributes [[PIECE]] = { convergent noinline norecurse nounwind {{.*}}"target-mode"="on" }
