; RUN: sm_90 inline-marked
; RUN: x86-64-v3 inline-marked | unoptimised

; A marked function is inlined and dropped, with or without optimisation.
; CHECK-NOT: @size_in
define internal i64 @size_in(i32 %dimension) alwaysinline {
entry:
  %copy = alloca i32
  store i32 %dimension, ptr %copy
  %loaded = load i32, ptr %copy
  %is_x = icmp eq i32 %loaded, 0
  br i1 %is_x, label %x, label %y
x:
  %width = call i64 @__ferricl_global_size_0()
  ret i64 %width
y:
  %height = call i64 @__ferricl_global_size_1()
  ret i64 %height
}

; CHECK: define internal void @unmarked(
define internal void @unmarked(ptr addrspace(1) %out, i64 %value) {
  store i64 %value, ptr addrspace(1) %out
  ret void
}

; A constant argument is folded, so only the primitive that is needed remains. An unmarked call stays, however small.
; CHECK-LABEL: @entry(
; CHECK-NOT:  {{alloca|br |call }}
; CHECK:      [[HEIGHT:%.+]] = call i64 @__ferricl_global_size_1()
; CHECK-NEXT: call void @unmarked(ptr addrspace(1) %out, i64 [[HEIGHT]])
; CHECK-NEXT: ret void
define ptx_kernel void @entry(ptr addrspace(1) %out) {
  %size = call i64 @size_in(i32 1)
  call void @unmarked(ptr addrspace(1) %out, i64 %size)
  ret void
}

declare i64 @__ferricl_global_size_0()
declare i64 @__ferricl_global_size_1()
