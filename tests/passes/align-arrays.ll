; RUN: sm_90 align-arrays

; An array is aligned for the widest access that fits in it, up to 16 bytes.
; CHECK: @tile = {{.*}}, align 16
; CHECK: @table = {{.*}}, align 4
@tile = internal addrspace(3) global [256 x i8] poison, align 1
@table = internal addrspace(4) constant [7 x i8] zeroinitializer, align 1

; A declaration's alignment is up to its definition.
; CHECK: @elsewhere = {{.*}}, align 1{{$}}
@elsewhere = external addrspace(1) global [64 x i8], align 1

; The same goes for private arrays and structs.
; CHECK-LABEL: @raised(
; CHECK-NEXT: %bytes = alloca [16 x i8], align 16
; CHECK-NEXT: %triple = alloca { i32, i32, i32 }, align 8
define void @raised() {
  %bytes = alloca [16 x i8], align 1
  %triple = alloca { i32, i32, i32 }, align 4
  ret void
}

; A greater alignment is not lowered, and a scalar keeps its own.
; CHECK-LABEL: @left_alone(
; CHECK-NEXT: %line = alloca [64 x i8], align 64
; CHECK-NEXT: %scalar = alloca i64, align 4
define void @left_alone() {
  %line = alloca [64 x i8], align 64
  %scalar = alloca i64, align 4
  ret void
}
