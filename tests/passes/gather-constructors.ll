; RUN: sm_90 gather-constructors
; RUN(AMD): gfx1100 gather-constructors

; The list is used up.
; CHECK-NOT: @llvm.global_ctors
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @late, ptr null },
  { i32, ptr, ptr } { i32 101, ptr @early, ptr null }]
@object = addrspace(1) global i32 0

; A constructor becomes a plain function, and registers no destructor.
; CHECK-LABEL: define internal void @late(
; CHECK-NEXT: store i32 2, ptr addrspace(1) @object
; CHECK-NEXT: ret void
define internal ptx_kernel void @late() {
  store i32 2, ptr addrspace(1) @object
  %status = call i32 @__cxa_atexit(ptr null, ptr null, ptr null)
  ret void
}

; CHECK-LABEL: define internal void @early(
define internal ptx_kernel void @early() {
  store i32 1, ptr addrspace(1) @object
  ret void
}

; A kernel that is not listed stays a kernel.
; CHECK-LABEL: define ptx_kernel void @unlisted(
define ptx_kernel void @unlisted() {
  ret void
}

define internal void @ferricl.construct_first() {
  ret void
}

declare i32 @__cxa_atexit(ptr, ptr, ptr)

; One kernel calls the driver's own constructor, then the program's by rising priority number.
; CHECK-LABEL: define ptx_kernel void @__construct_program()
; CHECK-NEXT: call void @ferricl.construct_first()
; CHECK-NEXT: call void @early()
; CHECK-NEXT: call void @late()
; CHECK-NEXT: ret void
; AMD: define amdgpu_kernel void @__construct_program()
