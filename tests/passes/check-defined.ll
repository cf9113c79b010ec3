; RUN: sm_90 check-defined

; LLVM defines its intrinsics, and later passes replace the primitives.
; CHECK-NOT: error
declare float @llvm.sqrt.f32(float)
declare i64 @__ferricl_global_size_0()
define void @defined() {
  ret void
}

; Each missing name has a line. An overloaded one may have been meant for a built-in.
; CHECK:      error: 'helper' is used but never defined
; CHECK-NEXT: error: 'blend' (_Z5blendff) is not defined, nor built in on this device
; CHECK-NEXT: error: 'table' is used but never defined
; CHECK-NOT:  error
declare void @helper()
declare float @_Z5blendff(float, float)
@table = external addrspace(4) constant [4 x i32]
