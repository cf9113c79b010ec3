; RUN: x86-64-v3 ignore-private-volatile

; Nothing can observe a private integer whose address goes nowhere.
; CHECK-LABEL: @unobserved(
; CHECK:      store i32 %x, ptr %variable
; CHECK-NEXT: load i32, ptr %variable
define i32 @unobserved(i32 %x) {
  %variable = alloca i32
  call void @llvm.lifetime.start.p0(ptr %variable)
  store volatile i32 %x, ptr %variable
  %value = load volatile i32, ptr %variable
  ret i32 %value
}

; Once the address is stored, something may.
; CHECK-LABEL: @escapes(
; CHECK: load volatile i32, ptr %variable
define i32 @escapes(ptr %holder) {
  %variable = alloca i32
  store ptr %variable, ptr %holder
  %value = load volatile i32, ptr %variable
  ret i32 %value
}

; A volatile float forces a rounding, and a buffer is not private.
; CHECK-LABEL: @others(
; CHECK:      store volatile float
; CHECK-NEXT: store volatile i32
define void @others(float %x, ptr addrspace(1) %buffer) {
  %variable = alloca float
  store volatile float %x, ptr %variable
  store volatile i32 1, ptr addrspace(1) %buffer
  ret void
}
