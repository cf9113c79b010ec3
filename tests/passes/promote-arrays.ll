; RUN: sm_90 select-array-elements promote-arrays

; Once selections have replaced its variable index, an array lives in registers.
; CHECK-LABEL: @small(
; CHECK-NOT: {{alloca|load|store}}
; CHECK:     select i1 %{{.+}}, i32 %a,
; CHECK-NOT: {{load|store}}
; CHECK:     select i1 %{{.+}}, i32 %b,
; CHECK-NEXT: ret i32
define i32 @small(i32 %a, i32 %b, i32 %i) {
  %array = alloca [2 x i32]
  store i32 %a, ptr %array
  %second = getelementptr i32, ptr %array, i32 1
  store i32 %b, ptr %second
  %at = getelementptr i32, ptr %array, i32 %i
  %x = load i32, ptr %at
  ret i32 %x
}

; One that keeps its variable index stays in memory.
; CHECK-LABEL: @large(
; CHECK: alloca [64 x i32]
; CHECK: store i32 %a
; CHECK: load i32
define i32 @large(i32 %a, i32 %i, i32 %j) {
  %array = alloca [64 x i32]
  %to = getelementptr i32, ptr %array, i32 %i
  store i32 %a, ptr %to
  %from = getelementptr i32, ptr %array, i32 %j
  %x = load i32, ptr %from
  ret i32 %x
}
