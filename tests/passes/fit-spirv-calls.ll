; RUN: sm_90 fit-spirv-calls

%pair = type { i32, float }

define void @takes_members(i32 %first, float %second) {
  ret void
}
define void @takes_integer(i32 %packed) {
  ret void
}
define %pair @returns_value() {
  ret %pair zeroinitializer
}
define void @takes_memory(ptr byval(%pair) %pair) "from-spirv" {
  ret void
}

; A struct in memory is passed a member at a time to a function that takes it so.
; CHECK-LABEL: @spread(
; CHECK-NEXT: [[ROOM:%.+]] = alloca [8 x i8], align 4
; CHECK-NEXT: [[TO:%.+]] = getelementptr i8, ptr [[ROOM]], i64 0
; CHECK-NEXT: @llvm.memcpy{{.*}}(ptr {{.*}}[[TO]], ptr {{.*}}%pair, i64 8,
; CHECK-NEXT: [[AT_FIRST:%.+]] = getelementptr i8, ptr [[ROOM]], i64 0
; CHECK-NEXT: [[FIRST:%.+]] = load i32, ptr [[AT_FIRST]]
; CHECK-NEXT: [[AT_SECOND:%.+]] = getelementptr i8, ptr [[ROOM]], i64 4
; CHECK-NEXT: [[SECOND:%.+]] = load float, ptr [[AT_SECOND]]
; CHECK-NEXT: call void @takes_members(i32 [[FIRST]], float [[SECOND]])
define void @spread(ptr %pair) "from-spirv" {
  call void @takes_members(ptr byval(%pair) %pair)
  ret void
}

; Members from source are put together for a SPIR-V function that takes the struct in memory.
; CHECK-LABEL: @gathered(
; CHECK-NEXT: [[ROOM:%.+]] = alloca [8 x i8], align 4
; CHECK-NEXT: [[AT_FIRST:%.+]] = getelementptr i8, ptr [[ROOM]], i64 0
; CHECK-NEXT: store i32 %first, ptr [[AT_FIRST]]
; CHECK-NEXT: [[AT_SECOND:%.+]] = getelementptr i8, ptr [[ROOM]], i64 4
; CHECK-NEXT: store float %second, ptr [[AT_SECOND]]
; CHECK-NEXT: call void @takes_memory(ptr byval(%pair) [[ROOM]])
define void @gathered(i32 %first, float %second) {
  call void @takes_memory(i32 %first, float %second)
  ret void
}

; A small struct is passed as the integer that has its bytes.
; CHECK-LABEL: @packed(
; CHECK:      store { i16, i16 } %shorts, ptr
; CHECK:      [[PACKED:%.+]] = load i32, ptr
; CHECK-NEXT: call void @takes_integer(i32 [[PACKED]])
define void @packed({ i16, i16 } %shorts) "from-spirv" {
  call void @takes_integer({ i16, i16 } %shorts)
  ret void
}

; A result that comes as a value is copied to where the caller wants it.
; CHECK-LABEL: @result(
; CHECK:      [[RESULT:%.+]] = call %pair @returns_value()
; CHECK-NEXT: store %pair [[RESULT]], ptr [[ROOM:%[^,]+]]
; CHECK-NEXT: @llvm.memcpy{{.*}}(ptr {{.*}}%out, ptr {{.*}}[[ROOM]], i64 8,
define void @result(ptr %out) "from-spirv" {
  call void @returns_value(ptr sret(%pair) %out)
  ret void
}

; A call that fits already stays.
; CHECK-LABEL: @fitting(
; CHECK-NEXT: call void @takes_memory(ptr byval(%pair) %pair)
define void @fitting(ptr %pair) {
  call void @takes_memory(ptr byval(%pair) %pair)
  ret void
}

; Source agrees with source on how to pass a struct, so a mismatch there is left for `check-calls` to refuse.
; CHECK-LABEL: @within_source(
; CHECK-NEXT: call void @takes_members(ptr byval(%pair) %pair)
define void @within_source(ptr %pair) {
  call void @takes_members(ptr byval(%pair) %pair)
  ret void
}
