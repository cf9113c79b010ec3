; RUN: x86-64-v4 lower-cpu-signature widen tidy-team | kernel=divergent
; RUN(UNIFORM): x86-64-v4 lower-cpu-signature widen tidy-team | kernel=uniform
; RUN(LOOP): x86-64-v4 lower-cpu-signature widen tidy-team | kernel=loop

declare i32 @__ferricl_position_0()

; A branch on which lanes differ becomes a mask, and is skipped if that is empty. Idle lanes neither trap nor store.
; CHECK-LABEL: define void @divergent(
; CHECK:      [[IS_POSITIVE:%.+]] = icmp sgt <8 x i32>
; CHECK-NEXT: [[MASK:%.+]] = freeze <8 x i1> [[IS_POSITIVE]]
; CHECK-NEXT: [[BITS:%.+]] = bitcast <8 x i1> [[MASK]] to i8
; CHECK-NEXT: [[IS_ANY:%.+]] = icmp ne i8 [[BITS]], 0
; CHECK-NEXT: br i1 [[IS_ANY]], label %[[THEN:[0-9]+]],
; CHECK:      {{^}}[[THEN]]:
; CHECK-NOT:  udiv
; CHECK:      call void @llvm.masked.store.v8i32.p1({{.*}}, <8 x i1> [[MASK]])
define ptx_kernel void @divergent(ptr addrspace(1) %data) #0 {
entry:
  %x = call i32 @__ferricl_position_0()
  %index = zext i32 %x to i64
  %at = getelementptr i32, ptr addrspace(1) %data, i64 %index
  %value = load i32, ptr addrspace(1) %at
  %is_positive = icmp sgt i32 %value, 0
  br i1 %is_positive, label %then, label %done
then:
  %quotient = udiv i32 1000, %value
  store i32 %quotient, ptr addrspace(1) %at
  br label %done
done:
  ret void
}

; A branch on which they agree stays a branch, and needs no mask.
; UNIFORM-LABEL: define void @uniform(
; UNIFORM:      [[IS_WANTED:%.+]] = icmp sgt i32
; UNIFORM-NEXT: br i1 [[IS_WANTED]], label %[[THEN:[0-9]+]],
; UNIFORM:      {{^}}[[THEN]]:
; UNIFORM-NOT:  <8 x i1>
; UNIFORM:      store <8 x i32> splat (i32 1),
define ptx_kernel void @uniform(ptr addrspace(1) %out, i32 %n) #0 {
entry:
  %is_wanted = icmp sgt i32 %n, 0
  br i1 %is_wanted, label %then, label %done
then:
  %x = call i32 @__ferricl_position_0()
  %index = zext i32 %x to i64
  %at = getelementptr i32, ptr addrspace(1) %out, i64 %index
  store i32 1, ptr addrspace(1) %at
  br label %done
done:
  ret void
}

; A loop runs while any lane stays. The power is a scalar inside it, but each lane keeps the one that it left with.
; LOOP-LABEL: define void @loop(
; LOOP:      [[ACTIVE:%.+]] = phi <8 x i1> [ splat (i1 true), %{{.+}} ], [ [[STAYING:%[^,]+]], %[[HEAD:[0-9]+]] ]
; LOOP:      [[KEPT:%.+]] = phi <8 x i32>
; LOOP:      mul i32 {{.*}}, 3
; LOOP:      [[AGAIN:%.+]] = freeze <8 x i1>
; LOOP-DAG:  [[ENOUGH:%.+]] = xor <8 x i1> [[AGAIN]], splat (i1 true)
; LOOP-DAG:  [[STAYING]] = and <8 x i1> [[ACTIVE]], [[AGAIN]]
; LOOP-DAG:  [[LEAVING:%.+]] = and <8 x i1> [[ACTIVE]], [[ENOUGH]]
; LOOP:      [[LAST:%.+]] = select <8 x i1> [[LEAVING]], <8 x i32> %{{.+}}, <8 x i32> [[KEPT]]
; LOOP:      [[BITS:%.+]] = bitcast <8 x i1> [[STAYING]] to i8
; LOOP-NEXT: [[IS_ANY:%.+]] = icmp ne i8 [[BITS]], 0
; LOOP-NEXT: br i1 [[IS_ANY]], label %[[HEAD]],
; LOOP:      store <8 x i32> [[LAST]],
define ptx_kernel void @loop(ptr addrspace(1) %data) #0 {
entry:
  %x = call i32 @__ferricl_position_0()
  %index = zext i32 %x to i64
  %at = getelementptr i32, ptr addrspace(1) %data, i64 %index
  %limit = load i32, ptr addrspace(1) %at
  br label %loop
loop:
  %power = phi i32 [ 1, %entry ], [ %next, %loop ]
  %next = mul i32 %power, 3
  %again = icmp ult i32 %next, %limit
  br i1 %again, label %loop, label %done
done:
  %last = phi i32 [ %next, %loop ]
  store i32 %last, ptr addrspace(1) %at
  ret void
}

attributes #0 = { "ferricl-team"="8,1,0,0,1" }
