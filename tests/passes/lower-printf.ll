; RUN: sm_90 lower-printf

declare i32 @printf(ptr addrspace(4), ...)

; An argument is a tag, a lane size and a lane count, then its lanes with no padding. Tag 2 is a float, 1 an integer.
; CHECK-LABEL: @numbers(
; CHECK-NEXT: [[PACKED:%.+]] = alloca [22 x i8]
; CHECK:      store i8 2,
; CHECK:      store i8 4,
; CHECK:      store i8 3,
; CHECK-NEXT: [[AT_VECTOR:%.+]] = getelementptr i8, ptr [[PACKED]], i64 3
; CHECK-NEXT: store <3 x float> %vector, ptr [[AT_VECTOR]], align 1{{$}}
; CHECK-NEXT: [[AT_TAG:%.+]] = getelementptr i8, ptr [[PACKED]], i64 15
; CHECK-NEXT: store i8 1, ptr [[AT_TAG]]
; CHECK:      store i8 4,
; CHECK:      store i8 1,
; CHECK-NEXT: [[AT_INTEGER:%.+]] = getelementptr i8, ptr [[PACKED]], i64 18
; CHECK-NEXT: store i32 %integer, ptr [[AT_INTEGER]], align 1{{$}}
; CHECK-NEXT: [[STATUS:%.+]] = call i32 @__printf_packed(ptr addrspace(4) %format, ptr [[PACKED]], i32 22)
; CHECK-NEXT: ret i32 [[STATUS]]
define i32 @numbers(ptr addrspace(4) %format, <3 x float> %vector, i32 %integer) {
  %status = call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, <3 x float> %vector, i32 %integer)
  ret i32 %status
}

; Only a pointer to constant memory, with tag 3, may be read as a string. Any other is a 64-bit integer.
; CHECK-LABEL: @pointers(
; CHECK-DAG: [[TEXT:%.+]] = ptrtoint ptr addrspace(4) %text to i64
; CHECK-DAG: [[BUFFER:%.+]] = ptrtoint ptr addrspace(1) %buffer to i64
; CHECK:     store i8 3,
; CHECK:     store i8 8,
; CHECK:     store i64 [[TEXT]],
; CHECK:     store i8 1,
; CHECK:     store i8 8,
; CHECK:     store i64 [[BUFFER]],
; CHECK:     @__printf_packed({{.*}}, i32 22)
define void @pointers(ptr addrspace(4) %format, ptr addrspace(4) %text, ptr addrspace(1) %buffer) {
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, ptr addrspace(4) %text, ptr addrspace(1) %buffer)
  ret void
}

; The room is in the entry block, so that a loop does not grow the stack. The program's own `printf` is not lowered.
; CHECK-LABEL: @in_loop(
; CHECK:      alloca
; CHECK:      loop:
; CHECK-NEXT: @__printf_packed({{.*}}, i32 0)
; CHECK-NEXT: call void @printf.own(
define void @in_loop(ptr addrspace(4) %format) {
entry:
  br label %loop
loop:
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format)
  call void @printf.own(ptr addrspace(4) %format)
  br label %loop
}

define internal void @printf.own(ptr addrspace(4) %format) {
  ret void
}
