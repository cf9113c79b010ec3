; RUN: x86-64-v4 lower-cpu-signature widen | kernel=arithmetic
; RUN(ROWS): x86-64-v4 lower-cpu-signature widen | kernel=rows
; RUN(ATOMIC): x86-64-v4 lower-cpu-signature widen | kernel=atomic
; RUN(VOTE): x86-64-v4 lower-cpu-signature widen | kernel=vote
; RUN(ALONE): x86-64-v4 lower-cpu-signature widen | kernel=alone

declare i32 @__ferricl_position_0()
declare i32 @__ferricl_position_1()
declare i64 @__ferricl_ballot(i32) convergent
declare void @__ferricl_barrier() convergent

; What all lanes share stays a scalar, neighbouring elements move as one vector, and the team meets a barrier once.
; CHECK-LABEL: define void @arithmetic(
; CHECK:      [[FACTOR:%.+]] = load float,
; CHECK-NEXT: [[SQUARE:%.+]] = fmul float [[FACTOR]], [[FACTOR]]
; CHECK:      load <8 x float>, {{.*}}, align 4
; CHECK:      insertelement <8 x float> poison, float [[SQUARE]],
; CHECK:      fadd <8 x float>
; CHECK-NEXT: call void @__ferricl_barrier()
; CHECK-NOT:  call void @__ferricl_barrier()
; CHECK:      store <8 x float> {{.*}}, align 4
define ptx_kernel void @arithmetic(ptr addrspace(1) %data, ptr addrspace(1) %factors) #0 {
  %x = call i32 @__ferricl_position_0()
  %index = zext i32 %x to i64
  %at = getelementptr float, ptr addrspace(1) %data, i64 %index
  %factor = load float, ptr addrspace(1) %factors
  %square = fmul float %factor, %factor
  %old = load float, ptr addrspace(1) %at
  %new = fadd float %old, %square
  call void @__ferricl_barrier()
  store float %new, ptr addrspace(1) %at
  ret void
}

; Two rows along y share a load that depends on x alone, and each stores for itself.
; ROWS-LABEL: define void @rows(
; ROWS-SAME: i32 noundef %{{[^,]+}}, i32 noundef [[Y:%[^,]+]],
; ROWS:      [[BELOW:%.+]] = add {{.*}}i32 [[Y]], 1
; ROWS:      load <8 x float>
; ROWS-NOT:  load
; ROWS:      getelementptr [64 x float], {{.*}}, i32 [[Y]],
; ROWS-NEXT: getelementptr [64 x float], {{.*}}, i32 [[BELOW]],
; ROWS-COUNT-2: store <8 x float>
define ptx_kernel void @rows(ptr addrspace(1) %in, ptr addrspace(1) %out) "ferricl-team"="8,2,0,1,1" {
  %x = call i32 @__ferricl_position_0()
  %y = call i32 @__ferricl_position_1()
  %column = zext i32 %x to i64
  %from = getelementptr float, ptr addrspace(1) %in, i64 %column
  %value = load float, ptr addrspace(1) %from
  %to = getelementptr [64 x float], ptr addrspace(1) %out, i32 %y, i64 %column
  store float %value, ptr addrspace(1) %to
  ret void
}

; An atomic update counts once for each lane, even though all have the same operands.
; ATOMIC-LABEL: define void @atomic(
; ATOMIC:      [[LANE:%.+]] = phi i64 [ 0,
; ATOMIC-NEXT: atomicrmw add {{.*}}, i32 1 seq_cst
; ATOMIC-NEXT: [[NEXT:%.+]] = add {{.*}}i64 [[LANE]], 1
; ATOMIC-NEXT: icmp ult i64 [[NEXT]], 8
define ptx_kernel void @atomic(ptr addrspace(1) %counter) #0 {
  %ticket = atomicrmw add ptr addrspace(1) %counter, i32 1 seq_cst
  ret void
}

; Lanes count up from the team's position, and a ballot has a bit for each.
; VOTE-LABEL: define void @vote(
; VOTE:      [[X:%.+]] = add <8 x i32> {{.*}}, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
; VOTE-NEXT: [[IS_ODD:%.+]] = and <8 x i32> [[X]], splat (i32 1)
; VOTE-NEXT: icmp ne <8 x i32> [[IS_ODD]], zeroinitializer
; VOTE:      [[BITS:%.+]] = bitcast <8 x i1> {{.*}} to i8
; VOTE-NEXT: [[AYES:%.+]] = zext i8 [[BITS]] to i64
; VOTE-NEXT: store i64 [[AYES]],
define ptx_kernel void @vote(ptr addrspace(1) %out) #0 {
  %x = call i32 @__ferricl_position_0()
  %is_odd = and i32 %x, 1
  %ayes = call i64 @__ferricl_ballot(i32 %is_odd)
  store i64 %ayes, ptr addrspace(1) %out
  ret void
}

; A kernel with no team stays a function for one work-item.
; ALONE-LABEL: define void @alone(
; ALONE-NEXT: %at = getelementptr i32,
; ALONE-NEXT: store i32 1, ptr addrspace(1) %at
define ptx_kernel void @alone(ptr addrspace(1) %out) {
  %x = call i32 @__ferricl_position_0()
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 1, ptr addrspace(1) %at
  ret void
}

attributes #0 = { "ferricl-team"="8,1,0,0,1" }
