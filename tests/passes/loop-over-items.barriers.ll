; RUN: x86-64-v3 lower-cpu-signature loop-over-items | kernel=waits groups=64x1x1
; RUN(SHARED): x86-64-v3 lower-cpu-signature loop-over-items | kernel=in_step groups=64x1x1
; RUN(CALLED): x86-64-v3 lower-cpu-signature loop-over-items | kernel=waits groups=64x1x1 tiny-budget

declare i32 @__ferricl_position_0()
declare void @__ferricl_barrier() convergent

; The first region keeps the loaded value in the team's state and returns the next. The address is computed again.
; CHECK:      define internal i32 [[STEP:@[^(]+]](ptr addrspace(1) [[DATA:%[^,]+]], i32 [[X:%[^,]+]],
; CHECK-SAME: i64 [[TEAM:%[^,]+]], i64 %{{[^,]+}}, i32 [[REGION:%[^,)]+]])
; CHECK:      [[OFFSET:%.+]] = mul {{.*}}i64 [[TEAM]], 8
; CHECK-NEXT: [[SLOT:%.+]] = getelementptr i8, ptr %{{.+}}, i64 [[OFFSET]]
; CHECK:      switch i32 [[REGION]],
; CHECK-NEXT: i32 2, label %[[RESUME:[0-9]+]]
; CHECK:      [[VALUE:%.+]] = load i64, ptr addrspace(1)
; CHECK:      store i64 [[VALUE]], ptr [[SLOT]]
; CHECK-NEXT: ret i32 2
; CHECK:      {{^}}[[RESUME]]:
; CHECK-NEXT: load i64, ptr [[SLOT]]
; CHECK-NEXT: getelementptr i64, ptr addrspace(1) [[DATA]], i32 [[X]]

; All 64 teams run the first region before any runs the second, which only those that wait for it do.
; CHECK-LABEL: define void @waits.
; CHECK:      call i32 [[STEP]]({{.*}}, i64 64, i32 1)
; CHECK:      icmp ult i64 %{{.+}}, 64
; CHECK:      [[IS_WAITING:%.+]] = icmp eq i32 %{{.+}}, 2
; CHECK-NEXT: br i1 [[IS_WAITING]], label %[[RUN_IT:[0-9]+]],
; CHECK:      {{^}}[[RUN_IT]]:
; CHECK-NEXT: call i32 [[STEP]]({{.*}}, i64 64, i32 2)

; A team's state is the value and the four bytes of the region that it waits for.
; CHECK: state_bytes: 12, takes_turns: true

; Past the budget the function stays a call, whose region is a variable. It keeps the address too.
; CALLED:      define internal i32 [[STEP:@[^(]+]]({{.*}}, i64 [[TEAM:%[^,]+]], i64 %{{[^,]+}}, i32 %{{.+}}) [[STAYS:#[0-9]+]]
; CALLED:      mul {{.*}}i64 [[TEAM]], 16
; CALLED:      store ptr addrspace(1) %{{.+}}, ptr
; CALLED:      store i64 %{{.+}}, ptr %
; CALLED-NEXT: ret i32 2
; CALLED:      [[VALUE:%.+]] = load i64, ptr %
; CALLED:      [[AT:%.+]] = load ptr addrspace(1), ptr %
; CALLED-NEXT: store i64 [[VALUE]], ptr addrspace(1) [[AT]]
; CALLED-DAG:  call i32 [[STEP]]({{.*}}, i64 64, i32 1)
; CALLED-DAG:  call i32 [[STEP]]({{.*}}, i64 64, i32 %{{[0-9]+}})
; CALLED:      attributes [[STAYS]] = { noinline
; CALLED:      state_bytes: 20, takes_turns: true
define ptx_kernel void @waits(ptr addrspace(1) %data) {
  %x = call i32 @__ferricl_position_0()
  %at = getelementptr i64, ptr addrspace(1) %data, i32 %x
  %value = load i64, ptr addrspace(1) %at
  call void @__ferricl_barrier()
  store i64 %value, ptr addrspace(1) %at
  ret void
}

; Teams in step keep a shared value once, outside their state. What one region leaves, the next finds.
; SHARED:      define internal i32 [[STEP:@[^(]+]]({{.*}}, ptr [[FOUND:%[0-9]+]], ptr [[LEFT:%[0-9]+]])
; SHARED:      [[COMMON:%.+]] = load i64, ptr addrspace(1)
; SHARED:      store i64 [[COMMON]], ptr [[LEFT]]
; SHARED:      load i64, ptr [[FOUND]]
; SHARED-LABEL: define void @in_step.
; SHARED:      call i32 [[STEP]]({{.*}}, i32 1, ptr [[FOUND:%[0-9]+]], ptr [[LEFT:%[0-9]+]])
; SHARED:      [[COMMON:%.+]] = load i64, ptr [[LEFT]]
; SHARED-NEXT: store i64 [[COMMON]], ptr [[FOUND]]
; SHARED-NOT:  icmp eq
; SHARED:      call i32 [[STEP]]({{.*}}, i32 2, ptr [[FOUND]], ptr [[LEFT]])
; SHARED:      state_bytes: 4, takes_turns: true
define ptx_kernel void @in_step(ptr addrspace(1) %data) "ferricl-in-step" {
  %common = load i64, ptr addrspace(1) %data, !ferricl.shared !{}
  call void @__ferricl_barrier()
  store i64 %common, ptr addrspace(1) %data
  ret void
}
