; RUN: sm_90 unroll-to-bounds

; A loop that may end early is unrolled to its bound of three, which leaves fixed indices.
; CHECK-LABEL: @ends_early(
; CHECK-NOT: phi
; CHECK:     store i32 %x, ptr %array
; CHECK:     [[SECOND:%.+]] = getelementptr {{.*}}i8, ptr %array, i64 4
; CHECK:     store i32 %x, ptr [[SECOND]]
; CHECK:     [[THIRD:%.+]] = getelementptr {{.*}}i8, ptr %array, i64 8
; CHECK:     store i32 %x, ptr [[THIRD]]
; CHECK-NOT: store
define void @ends_early(i32 %x, i64 %n) {
entry:
  %array = alloca [3 x i32]
  %count = call i64 @llvm.umin.i64(i64 %n, i64 3)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %array, i64 %i
  store i32 %x, ptr %at
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  call void @use(ptr %array)
  ret void
}

; A loop with no small bound is not unrolled in part either.
; CHECK-LABEL: @unbounded(
; CHECK:     store i32
; CHECK-NOT: store
define void @unbounded(ptr addrspace(1) %out, i32 %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %i
  store i32 %x, ptr addrspace(1) %at
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare void @use(ptr)
