; RUN: sm_90 widen-integers

; The phi and the minimum work on words. The load is extended once, and the sum needs no extension.
; CHECK-LABEL: @least(
; CHECK: [[LEAST:%[0-9]+]] = phi i32 [ 255, %entry ], [ [[NEXT:%[0-9]+]], %loop ]
; CHECK: [[BYTE:%[0-9]+]] = zext i8 %byte to i32
; CHECK: [[NEXT]] = call i32 @llvm.umin.i32(i32 [[LEAST]], i32 [[BYTE]])
; CHECK: [[NARROW:%[0-9]+]] = trunc i32 [[NEXT]] to i8
; CHECK: %sum = add i32 [[NEXT]], 1
; CHECK: store i8 [[NARROW]]
define void @least(ptr %p, i1 %more) {
entry:
  br label %loop
loop:
  %least = phi i8 [ -1, %entry ], [ %next, %loop ]
  %byte = load i8, ptr %p
  %next = call i8 @llvm.umin.i8(i8 %least, i8 %byte)
  %wide = zext i8 %next to i32
  %sum = add i32 %wide, 1
  store i32 %sum, ptr %p
  br i1 %more, label %loop, label %done
done:
  store i8 %next, ptr %p
  ret void
}

; A sum may carry into the upper bits, a signed minimum looks at another bit, and a store ignores them.
; CHECK-LABEL: @left_alone(
; CHECK-NEXT: add i16
; CHECK-NEXT: call i16 @llvm.smin.i16
; CHECK-NEXT: xor i16
define i32 @left_alone(i16 %a, i16 %b, ptr %p) {
  %sum = add i16 %a, %b
  %least = call i16 @llvm.smin.i16(i16 %sum, i16 %b)
  %stored = xor i16 %a, %b
  store i16 %stored, ptr %p
  %wide = zext i16 %least to i32
  ret i32 %wide
}
