; RUN: sm_90 internalise

; A variable that is defined here becomes internal. A declaration and LLVM's own lists keep their linkage.
; CHECK: @counter = internal addrspace(1) global i32 0
; CHECK: @elsewhere = external addrspace(1) global i32
; CHECK: @llvm.used = appending global
@counter = addrspace(1) global i32 0
@elsewhere = external addrspace(1) global i32
@llvm.used = appending global [1 x ptr] [ptr @helper], section "llvm.metadata"

; CHECK: @other_name = internal alias
@other_name = alias void (), ptr @helper

; CHECK: define internal void @helper(
define void @helper() {
  ret void
}

; A kernel is exported, even one that could have been dropped. Its call of an alias goes straight to the function.
; CHECK:      define ptx_kernel void @entry(
; CHECK-NEXT: call void @helper()
define linkonce_odr ptx_kernel void @entry() {
  call void @other_name()
  ret void
}

; CHECK: declare void @built_in(
declare void @built_in()
