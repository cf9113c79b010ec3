; RUN: sm_90 fill-unset

; LLVM may not take a local variable's initial value for its contents. A global one's is real.
; CHECK: @tile = internal addrspace(3) externally_initialized global
; CHECK: @counter = internal addrspace(1) global i32 0
@tile = internal addrspace(3) global [4 x i32] undef
@counter = internal addrspace(1) global i32 0

; A scalar or a vector starts as zero.
; CHECK-LABEL: @registers(
; CHECK-DAG: store i32 0, ptr %scalar, align 4
; CHECK-DAG: store <4 x float> zeroinitializer, ptr %vector, align 16
; CHECK:     load i32, ptr %scalar
define i32 @registers() {
  %scalar = alloca i32, align 4
  %vector = alloca <4 x float>, align 16
  %value = load i32, ptr %scalar
  ret i32 %value
}

; An array is filled in whole with a byte that the optimiser cannot know.
; CHECK-LABEL: @array(
; CHECK-NEXT: alloca
; CHECK-NEXT: @llvm.memset{{.*}}(ptr align 4 %array, i8 ptrtoint (ptr addrspace(1) @__ferricl_unset to i8), i64 40,
define void @array() {
  %array = alloca [10 x i32], align 4
  ret void
}

; Each start of a lifetime makes the contents undefined again, so the fills go there and not after the `alloca`.
; CHECK-LABEL: @two_lifetimes(
; CHECK-NEXT: alloca
; CHECK-NEXT: call void @llvm.lifetime.start
; CHECK-NEXT: store i32 0, ptr %scoped
; CHECK-NEXT: call void @llvm.lifetime.end
; CHECK-NEXT: call void @llvm.lifetime.start
; CHECK-NEXT: store i32 0, ptr %scoped
define void @two_lifetimes() {
  %scoped = alloca i32
  call void @llvm.lifetime.start(ptr %scoped)
  call void @llvm.lifetime.end(ptr %scoped)
  call void @llvm.lifetime.start(ptr %scoped)
  ret void
}
