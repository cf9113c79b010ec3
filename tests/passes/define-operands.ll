; RUN: sm_90 define-operands

; An undefined constant, or an undefined lane of one, becomes zero.
; CHECK-LABEL: @constants(
; CHECK-NEXT: store i32 0, ptr %out
; CHECK-NEXT: store <2 x i32> <i32 7, i32 0>, ptr %out
define void @constants(ptr %out) {
  store i32 undef, ptr %out
  store <2 x i32> <i32 7, i32 poison>, ptr %out
  ret void
}

; The fourth lane of a widened 3-vector comes from a defined lane.
; CHECK-LABEL: @fourth_lane(
; CHECK-NEXT: <3 x i32> %v, <3 x i32> zeroinitializer, <4 x i32> <i32 0, i32 1, i32 2, i32 {{[0-5]}}>
define <4 x i32> @fourth_lane(<3 x i32> %v) {
  %wide = shufflevector <3 x i32> %v, <3 x i32> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>
  ret <4 x i32> %wide
}

; A shift count wraps at the width, so one in range is unchanged.
; CHECK-LABEL: @shifts(
; CHECK-NEXT: [[COUNT:%.+]] = and i64 %count, 63
; CHECK-NEXT: shl i64 %x, [[COUNT]]
; CHECK-NEXT: lshr i32 %y, 1{{$}}
; CHECK-NEXT: ashr i32 %y, 31{{$}}
define void @shifts(i64 %x, i64 %count, i32 %y) {
  %by_variable = shl i64 %x, %count
  %too_far = lshr i32 %y, 33
  %in_range = ashr i32 %y, 31
  ret void
}

; A lane that may be out of range gives poison, so the result is frozen. The last lane in range needs nothing.
; CHECK-LABEL: @lanes(
; CHECK-NEXT: %changed = insertelement
; CHECK-NEXT: [[CHANGED:%.+]] = freeze <4 x i32> %changed
; CHECK-NEXT: %past = extractelement <4 x i32> [[CHANGED]], i32 4
; CHECK-NEXT: [[PAST:%.+]] = freeze i32 %past
; CHECK-NEXT: %last = extractelement
; CHECK-NEXT: add i32 [[PAST]], %last
define i32 @lanes(<4 x i32> %v, i32 %lane) {
  %changed = insertelement <4 x i32> %v, i32 1, i32 %lane
  %past = extractelement <4 x i32> %changed, i32 4
  %last = extractelement <4 x i32> %v, i32 3
  %sum = add i32 %past, %last
  ret i32 %sum
}

; A NaN, an infinity or a `bool` that nobody has set is no poison. The other fast-math flags stay.
; CHECK-LABEL: @promises(
; CHECK-NEXT: fadd reassoc nsz arcp contract afn float %x, %x
; CHECK-NEXT: load i8, ptr %flag, align 1{{$}}
define void @promises(float %x, ptr %flag) {
  %sum = fadd fast float %x, %x
  %bool = load i8, ptr %flag, align 1, !range !{i8 0, i8 2}, !noundef !{}
  ret void
}
