; RUN: sm_90 mark-array-loops

; Only the counter indexes the array, so unrolling leaves fixed indices.
; CHECK-LABEL: @counted(
; CHECK: br i1 %more, label %loop, label %done, !llvm.loop [[MARKED:![0-9]+]]
define i32 @counted() {
entry:
  %array = alloca [40 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %array, i64 %i
  store i32 1, ptr %at
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 40
  br i1 %more, label %loop, label %done
done:
  %first = load i32, ptr %array
  ret i32 %first
}

; One other index keeps the array in memory whatever is unrolled.
; CHECK-LABEL: @looked_up(
; CHECK: br i1 %more, label %loop, label %done{{$}}
define i32 @looked_up(i64 %key) {
entry:
  %array = alloca [40 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %array, i64 %i
  store i32 1, ptr %at
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 40
  br i1 %more, label %loop, label %done
done:
  %place = getelementptr i32, ptr %array, i64 %key
  %found = load i32, ptr %place
  ret i32 %found
}

; This array would not fit the registers.
; CHECK-LABEL: @large(
; CHECK: br i1 %more, label %loop, label %done{{$}}
define void @large() {
entry:
  %array = alloca [200 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %array, i64 %i
  store i32 1, ptr %at
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 200
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: [[MARKED]] = distinct !{[[MARKED]], [[COUNT:![0-9]+]]}
; CHECK: [[COUNT]] = !{!"llvm.loop.unroll.count", i32 40}
