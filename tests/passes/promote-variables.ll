; RUN: sm_90 promote-variables | tiny-budget

declare void @fill(ptr)

; A variable that is loaded and stored whole becomes a phi. One whose address escapes stays.
; CHECK-LABEL: @many_blocks(
; CHECK-NOT:   %plain
; CHECK:       %escaping = alloca
; CHECK-NOT:   %plain
; CHECK:       [[X:%.+]] = phi i32 {{.*}}[ undef, %otherwise ]
; CHECK:       ret i32 [[X]]
define i32 @many_blocks(i1 %which) {
entry:
  %plain = alloca i32
  %escaping = alloca i32
  call void @llvm.lifetime.start.p0(ptr %plain)
  br i1 %which, label %then, label %otherwise
then:
  store i32 7, ptr %plain
  br label %done
otherwise:
  call void @fill(ptr %escaping)
  br label %done
done:
  %x = load i32, ptr %plain
  ret i32 %x
}

; A small function is left to LLVM.
; CHECK-LABEL: @one_block(
; CHECK:       %plain = alloca
define i32 @one_block() {
  %plain = alloca i32
  store i32 7, ptr %plain
  %x = load i32, ptr %plain
  ret i32 %x
}
