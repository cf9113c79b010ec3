; RUN: x86-64-v3 interleave-private | kernel=indexed
; RUN(ESCAPES): x86-64-v3 interleave-private | kernel=escapes
; RUN(FILLED): x86-64-v3 interleave-private | kernel=filled

declare void @use(ptr)

; The eight copies of each element lie side by side: element i of a member is at 4 * member + 8 * 4 * i.
; CHECK-LABEL: @indexed(
; CHECK:      [[COPIES:%.+]] = alloca [128 x i8], align 64
; CHECK-NEXT: [[MEMBER:%.+]] = call i32 @__ferricl_member()
; CHECK-NEXT: [[WIDE:%.+]] = zext i32 [[MEMBER]] to i64
; CHECK-NEXT: [[START:%.+]] = mul {{.*}}i64 [[WIDE]], 4
; CHECK-NEXT: [[OWN:%.+]] = getelementptr {{.*}}i8, ptr [[COPIES]], i64 [[START]]
; CHECK-NEXT: [[BYTES:%.+]] = mul i64 %i, 4
; CHECK-NEXT: [[OFFSET:%.+]] = add i64 0, [[BYTES]]
; CHECK:      [[SPREAD:%.+]] = mul i64 [[OFFSET]], 8
; CHECK-NEXT: [[AT:%.+]] = getelementptr {{.*}}i8, ptr [[OWN]], i64 [[SPREAD]]
; CHECK-NEXT: store i32 1, ptr [[AT]], align 4, !ferricl.interleaved
define ptx_kernel void @indexed(i64 %i) #0 {
  %array = alloca [4 x i32]
  %at = getelementptr i32, ptr %array, i64 %i
  store i32 1, ptr %at
  ret void
}

; A callee expects the array in one piece, so the copies follow each other whole.
; ESCAPES-LABEL: @escapes(
; ESCAPES:      [[COPIES:%.+]] = alloca [128 x i8]
; ESCAPES:      [[START:%.+]] = mul {{.*}}, 16
; ESCAPES-NEXT: [[OWN:%.+]] = getelementptr {{.*}}i8, ptr [[COPIES]], i64 [[START]]
; ESCAPES-NEXT: store i32 1, ptr [[OWN]], align 4{{$}}
; ESCAPES-NEXT: call void @use(ptr [[OWN]])
define ptx_kernel void @escapes() #0 {
  %array = alloca [4 x i32]
  store i32 1, ptr %array
  call void @use(ptr %array)
  ret void
}

; A fill becomes a loop of words, here 0x02020202, which can be interleaved.
; FILLED-LABEL: @filled(
; FILLED-NOT: call void @llvm.memset
; FILLED:     store i32 33686018, {{.*}} !ferricl.interleaved
; FILLED-NOT: call void @llvm.memset
define ptx_kernel void @filled() #0 {
  %array = alloca [4 x i32]
  call void @llvm.memset.p0.i64(ptr align 4 %array, i8 2, i64 16, i1 false)
  ret void
}

attributes #0 = { "ferricl-team"="8,1,0,0,32" }
