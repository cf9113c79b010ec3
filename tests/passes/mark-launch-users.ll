; RUN: sm_90 mark-launch-users

; A function that asks about the launch has to be inlined, whatever the program says.
; CHECK: define i64 @asks() [[ALWAYS:#[0-9]+]] {
define i64 @asks() noinline {
  %size = call i64 @__ferricl_global_size_0()
  ret i64 %size
}

; So has its caller, and the call loses its own noinline.
; CHECK:      define i64 @calls_asker() [[ALWAYS]] {
; CHECK-NEXT: call i64 @asks(){{$}}
define i64 @calls_asker() {
  %size = call i64 @asks() noinline
  ret i64 %size
}

; So has the function in which clang puts a kernel's body.
; CHECK: define void @__clang_ocl_kern_imp_k() [[ALWAYS]] {
define void @__clang_ocl_kern_imp_k() noinline {
  ret void
}

; Any other function keeps its noinline.
; CHECK: define void @unrelated() [[NEVER:#[0-9]+]] {
define void @unrelated() noinline {
  ret void
}

; The marking stops at the kernel.
; CHECK: define ptx_kernel void @k() !
define ptx_kernel void @k() {
  %size = call i64 @calls_asker()
  call void @__clang_ocl_kern_imp_k()
  call void @unrelated()
  ret void
}

declare i64 @__ferricl_global_size_0()

; CHECK-DAG: attributes [[ALWAYS]] = { alwaysinline }
; CHECK-DAG: attributes [[NEVER]] = { noinline }
