; RUN: sm_90 mark-image-accesses inline-marked

; A read is inlined with the function that it is in, so that the format is loaded from the kernel's own parameter. The
; program's own function of a like name stays.
; CHECK-LABEL: @k(
; CHECK-NEXT: load i32, ptr addrspace(1) %image
; CHECK-NEXT: call i32 @read_image_row.own(
define ptx_kernel void @k(ptr addrspace(1) %image, ptr addrspace(1) %out) {
  %pixel = call i32 @fetch.own(ptr addrspace(1) %image)
  %row = call i32 @read_image_row.own(i32 %pixel)
  store i32 %row, ptr addrspace(1) %out
  ret void
}

define internal i32 @fetch.own(ptr addrspace(1) %image) noinline {
  %pixel = call i32 @_Z12read_imageui14ocl_image1d_roi(ptr addrspace(1) %image)
  ret i32 %pixel
}

define internal i32 @_Z12read_imageui14ocl_image1d_roi(ptr addrspace(1) %image) noinline {
  %format = load i32, ptr addrspace(1) %image
  ret i32 %format
}

define internal i32 @read_image_row.own(i32 %pixel) noinline {
  ret i32 %pixel
}
