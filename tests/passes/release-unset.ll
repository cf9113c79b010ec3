; RUN: sm_90 release-unset

; The variable is defined nowhere, so no trace of it may be left.
; CHECK-NOT: @__ferricl_unset
@__ferricl_unset = external addrspace(1) constant i8

; A fill with the unknown byte goes. The program's own fill stays.
; CHECK-LABEL: @fills(
; CHECK-NEXT: call void @llvm.memset{{.*}}(ptr %cleared, i8 0, i64 64,
; CHECK-NEXT: ret void
define void @fills(ptr %unset, ptr %cleared) {
  call void @llvm.memset(ptr %unset, i8 ptrtoint (ptr addrspace(1) @__ferricl_unset to i8), i64 64, i1 false)
  call void @llvm.memset(ptr %cleared, i8 0, i64 64, i1 false)
  ret void
}

; Where the optimiser has forwarded the byte to a use, it becomes zero and not poison.
; CHECK-LABEL: @forwarded(
; CHECK-NEXT: select i1 %is_set, i8 %value, i8 0
define i8 @forwarded(i1 %is_set, i8 %value) {
  %read = select i1 %is_set, i8 %value, i8 ptrtoint (ptr addrspace(1) @__ferricl_unset to i8)
  ret i8 %read
}
