; RUN: x86-64-v3 lower-gpu-signatures leave-gpu-form separate-buffers | as-gpu distinct

; The launch's promise of distinct buffers is gone, so no later pass uses it a second time.
; CHECK: @k(ptr addrspace(1) %0, i32 %1, i64 noundef %2)

; A buffer keeps its description. A local argument's offset and a word of the header become plain values.
; CHECK:      name: "k", arguments: [
; CHECK-SAME: name: "out", {{[^}]+}} kind: Global, offset: 208, size: 8,
; CHECK-SAME: name: "", {{[^}]+}} kind: Value, offset: 216, size: 4,
; CHECK-SAME: name: "", {{[^}]+}} kind: Value, offset: 24, size: 8,
define ptx_kernel void @k(ptr addrspace(1) %out, ptr addrspace(3) align 8 %scratch) {
  %size = call i64 @__ferricl_global_size_0()
  store i64 %size, ptr addrspace(3) %scratch
  store i64 %size, ptr addrspace(1) %out
  ret void
}

declare i64 @__ferricl_global_size_0()
