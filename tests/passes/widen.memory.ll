; RUN: x86-64-v4 lower-cpu-signature widen tidy-team | kernel=indirect
; RUN(GAPS): x86-64-v4 lower-cpu-signature widen tidy-team | kernel=gaps
; RUN(WRAPS): x86-64-v4 lower-cpu-signature widen tidy-team | kernel=may_wrap
; RUN(STREAM): x86-64-v4 lower-cpu-signature widen tidy-team | kernel=streams

declare i32 @__ferricl_position_0()

; Addresses that come from memory have no pattern, so the store is a scatter.
; CHECK-LABEL: define void @indirect(
; CHECK:      [[LINKS:%.+]] = load <8 x i64>
; CHECK-NEXT: [[TO:%.+]] = getelementptr i32, {{.*}}, <8 x i64> [[LINKS]]
; CHECK-NEXT: call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> splat (i32 1), {{.*}} [[TO]],
define ptx_kernel void @indirect(ptr addrspace(1) %links, ptr addrspace(1) %out) #0 {
  %x = call i32 @__ferricl_position_0()
  %index = zext i32 %x to i64
  %at = getelementptr i64, ptr addrspace(1) %links, i64 %index
  %link = load i64, ptr addrspace(1) %at
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %link
  store i32 1, ptr addrspace(1) %to
  ret void
}

; Lanes use every second element. Those between are neither read nor written, since others may own them.
; GAPS-LABEL: define void @gaps(
; GAPS:      [[BLOCK:%.+]] = call <16 x i32> @llvm.masked.load.{{.*}}, <16 x i1> <{{(i1 true, i1 false(, )?)+}}>,
; GAPS-NEXT: shufflevector <16 x i32> [[BLOCK]], {{.*}} <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
; GAPS:      [[TO:%.+]] = getelementptr i8, {{.*}} <i64 0, i64 8, i64 16, i64 24, i64 32, i64 40, i64 48, i64 56>
; GAPS-NEXT: call void @llvm.masked.scatter.{{.*}} [[TO]],
define ptx_kernel void @gaps(ptr addrspace(1) %pairs) #0 {
  %x = call i32 @__ferricl_position_0()
  %index = zext i32 %x to i64
  %at = getelementptr [2 x i32], ptr addrspace(1) %pairs, i64 %index
  %old = load i32, ptr addrspace(1) %at
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) %at
  ret void
}

; A 32-bit index may wrap within the row, so one vector is stored only after a test of the addresses.
; WRAPS-LABEL: define void @may_wrap(
; WRAPS:      icmp ne <8 x ptr addrspace(1)>
; WRAPS:      br i1 %{{.+}}, label %[[TOGETHER:[0-9]+]], label %[[APART:[0-9]+]]
; WRAPS:      {{^}}[[TOGETHER]]:
; WRAPS-NEXT: store <8 x i32> splat (i32 1),
; WRAPS:      {{^}}[[APART]]:
; WRAPS-NEXT: call void @llvm.masked.scatter
define ptx_kernel void @may_wrap(ptr addrspace(1) %out, i32 %start) #0 {
  %x = call i32 @__ferricl_position_0()
  %sum = add i32 %x, %start
  %index = zext i32 %sum to i64
  %at = getelementptr i32, ptr addrspace(1) %out, i64 %index
  store i32 1, ptr addrspace(1) %at
  ret void
}

; A marked store goes past the cache only where the row starts a cache line.
; STREAM-LABEL: define void @streams(
; STREAM:      [[WITHIN_LINE:%.+]] = and i64 %{{.+}}, 63
; STREAM-NEXT: [[IS_ALIGNED:%.+]] = icmp eq i64 [[WITHIN_LINE]], 0
; STREAM-NEXT: br i1 [[IS_ALIGNED]], label %[[ALIGNED:[0-9]+]], label %[[UNALIGNED:[0-9]+]]
; STREAM:      {{^}}[[ALIGNED]]:
; STREAM-NEXT: store <8 x i64> {{.*}}, align 64, !nontemporal
; STREAM:      {{^}}[[UNALIGNED]]:
; STREAM-NEXT: store <8 x i64> {{.*}}, align 8{{$}}
define ptx_kernel void @streams(ptr addrspace(1) %out) #0 {
  %x = call i32 @__ferricl_position_0()
  %index = zext i32 %x to i64
  %at = getelementptr i64, ptr addrspace(1) %out, i64 %index
  store i64 1, ptr addrspace(1) %at, align 8, !ferricl.filling !{}
  ret void
}

attributes #0 = { "ferricl-team"="8,1,0,0,1" }
