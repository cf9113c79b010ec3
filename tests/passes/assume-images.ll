; RUN: sm_90 assume-images | opaque=1234x18
; RUN(SECOND): sm_90 assume-images | opaque=0x18

; The first image's format and the sampler become constants. The width, and the other image's format, are still loaded.
; CHECK-LABEL: @sample(
; CHECK: call void @use(i32 1234, i32 %width, i64 18, i32 %other_format)

; A format of 0 stands for one that is not known.
; SECOND-LABEL: @sample(
; SECOND: call void @use(i32 %format, i32 %width, i64 18, i32 %other_format)
define ptx_kernel void @sample(i32 %n, ptr addrspace(1) %image, ptr addrspace(4) %sampler, ptr addrspace(1) %image2) {
  %format = load i32, ptr addrspace(1) %image
  %width_at = getelementptr i8, ptr addrspace(1) %image, i64 4
  %width = load i32, ptr addrspace(1) %width_at
  %bits = ptrtoint ptr addrspace(4) %sampler to i64
  %other_format = load i32, ptr addrspace(1) %image2
  call void @use(i32 %format, i32 %width, i64 %bits, i32 %other_format)
  ret void
}

declare void @use(i32, i32, i64, i32)
