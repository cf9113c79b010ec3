; RUN: sm_90 give-loops-one-entry

; Both ways in lead to one header, which dispatches on where the edge was going.
; CHECK-LABEL: @two_entries(
; CHECK: [[WHERE:%.+]] = phi i32
; CHECK: icmp eq i32 [[WHERE]], 0
define void @two_entries(i1 %skips, ptr %p) {
  br i1 %skips, label %second, label %first
first:
  store volatile i32 1, ptr %p
  br label %second
second:
  %again = load volatile i1, ptr %p
  br i1 %again, label %first, label %done
done:
  ret void
}

; CHECK-LABEL: @one_entry(
; CHECK-NOT: phi
; CHECK: ret void
define void @one_entry(ptr %p) {
  br label %body
body:
  %again = load volatile i1, ptr %p
  br i1 %again, label %body, label %done
done:
  ret void
}
