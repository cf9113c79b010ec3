; RUN: sm_90 select-array-elements
; RUN(BUDGET): sm_90 select-array-elements | tiny-budget

; A load with a variable index reads each element, and selects by the offset in bytes.
; CHECK-LABEL: @reads(
; CHECK:      [[SCALED:%.+]] = mul i32 %i, 4
; CHECK:      [[OFFSET:%.+]] = add i32 0, [[SCALED]]
; CHECK:      [[IS_0:%.+]] = icmp eq i32 [[OFFSET]], 0
; CHECK-NEXT: [[X_0:%.+]] = load i32
; CHECK-NEXT: [[SO_FAR:%.+]] = select i1 [[IS_0]], i32 [[X_0]], i32 0
; CHECK-NEXT: [[AT_1:%.+]] = getelementptr inbounds i8, ptr %array, i64 4
; CHECK-NEXT: [[IS_1:%.+]] = icmp eq i32 [[OFFSET]], 4
; CHECK-NEXT: [[X_1:%.+]] = load i32, ptr [[AT_1]]
; CHECK-NEXT: [[X:%.+]] = select i1 [[IS_1]], i32 [[X_1]], i32 [[SO_FAR]]
; CHECK-NEXT: ret i32 [[X]]
define i32 @reads(i32 %i) {
  %array = alloca [2 x i32]
  %at = getelementptr i32, ptr %array, i32 %i
  %x = load i32, ptr %at
  ret i32 %x
}

; A store writes each element, with its old value unless it is the one meant.
; CHECK-LABEL: @writes(
; CHECK:      [[AT_1:%.+]] = getelementptr inbounds i8, ptr %array, i64 4
; CHECK-NEXT: [[IS_1:%.+]] = icmp eq i32 %{{.+}}, 4
; CHECK-NEXT: [[OLD:%.+]] = load i32, ptr [[AT_1]]
; CHECK-NEXT: [[NEW:%.+]] = select i1 [[IS_1]], i32 %x, i32 [[OLD]]
; CHECK-NEXT: store i32 [[NEW]], ptr [[AT_1]]
; CHECK-NEXT: ret void
define void @writes(i32 %i, i32 %x) {
  %array = alloca [2 x i32]
  %at = getelementptr i32, ptr %array, i32 %i
  store i32 %x, ptr %at
  ret void
}

; An array stays in memory if it has more than 16 elements, its address escapes, or a load may straddle two elements.
; CHECK-LABEL: @left_alone(
; CHECK-NOT: select
; CHECK:     ret void
define void @left_alone(i32 %i, ptr %out) {
  %large = alloca [17 x i32]
  %escaping = alloca [2 x i32]
  %straddled = alloca [2 x i32]
  %large_at = getelementptr i32, ptr %large, i32 %i
  %x = load i32, ptr %large_at
  store ptr %escaping, ptr %out
  %escaping_at = getelementptr i32, ptr %escaping, i32 %i
  %y = load i32, ptr %escaping_at
  %straddled_at = getelementptr i8, ptr %straddled, i32 %i
  %z = load i32, ptr %straddled_at, align 1
  ret void
}

; Once a function has spent its budget, the rest of its arrays stay in memory.
; BUDGET-LABEL: @spends(
; BUDGET-NOT:   %x = load
; BUDGET:       %y = load i32, ptr %second_at
define void @spends(i32 %i) {
  %first = alloca [3 x i32]
  %second = alloca [3 x i32]
  %first_at = getelementptr i32, ptr %first, i32 %i
  %x = load i32, ptr %first_at
  %second_at = getelementptr i32, ptr %second, i32 %i
  %y = load i32, ptr %second_at
  ret void
}
