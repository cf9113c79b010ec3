; RUN: gfx1100 outline | tiny-budget

; A block with many accesses is cut only if many values are live in it.
; CHECK-LABEL: define void @gathers(
; CHECK:       call i32 @ferricl_piece
define void @gathers(ptr %p) {
  %a = load volatile i32, ptr %p
  %b = load volatile i32, ptr %p
  %c = load volatile i32, ptr %p
  %d = load volatile i32, ptr %p
  store volatile i32 %a, ptr %p
  store volatile i32 %b, ptr %p
  store volatile i32 %c, ptr %p
  store volatile i32 %d, ptr %p
  ret void
}

; CHECK-LABEL: define void @streams(
; CHECK-NEXT:  %a = load volatile
define void @streams(ptr %p) {
  %a = load volatile i32, ptr %p
  store volatile i32 %a, ptr %p
  %b = load volatile i32, ptr %p
  store volatile i32 %b, ptr %p
  %c = load volatile i32, ptr %p
  store volatile i32 %c, ptr %p
  ret void
}
