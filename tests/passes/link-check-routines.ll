; RUN: sm_90 link-check-routines | sanitize=default
; RUN: gfx1100 link-check-routines | sanitize=default

declare void @__ferricl_report(i64, i32, i32, i64, i64, i64) cold nounwind willreturn memory(inaccessiblemem: readwrite)

; CHECK:     call void @__check_report(
; CHECK:     define internal void @__check_report(
; CHECK:     atomicrmw add
; CHECK-NOT: @__check_local_access
define void @k() {
  call void @__ferricl_report(i64 0, i32 0, i32 0, i64 0, i64 4, i64 0)
  ret void
}
