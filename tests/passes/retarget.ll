; RUN: x86-64-v3 retarget
; RUN(GPU): sm_90 retarget

; Clang compiles for a CPU as if for NVPTX, so the module needs the CPU's triple and layout.
; CHECK: target datalayout = "e-m:e-{{.*}}-f80:128-n8:16:32:64-S128"
; CHECK: target triple = "x86_64-unknown-linux-gnu"

; A GPU keeps what clang saw.
; GPU: target triple = "nvptx64-nvidia-cuda"
target triple = "nvptx64-nvidia-cuda"

; Kernels keep their convention and pointers their address spaces, which later passes read.
; CHECK: define ptx_kernel void @copy(ptr addrspace(1) %out, ptr addrspace(3) %tile)
define ptx_kernel void @copy(ptr addrspace(1) %out, ptr addrspace(3) %tile) {
  %value = load i32, ptr addrspace(3) %tile
  store i32 %value, ptr addrspace(1) %out
  ret void
}
