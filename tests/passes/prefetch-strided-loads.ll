; RUN: x86-64-v3 lower-cpu-signature prefetch-strided-loads | kernel=grid_stride
; RUN(BLAS): x86-64-v3 lower-cpu-signature prefetch-strided-loads | kernel=with_increment
; RUN(NEAR): x86-64-v3 lower-cpu-signature prefetch-strided-loads | kernel=short_stride

declare i32 @__ferricl_position_0()

; A grid-stride loop fetches what it will load six rounds later. An indirect load cannot be foreseen.
; CHECK-LABEL: @grid_stride(
; CHECK-SAME: ptr addrspace(1) [[IN:%[^,]+]], i32 [[STEP:%[^,]+]],
; CHECK:      [[AHEAD:%.+]] = mul i32 [[STEP]], 6
; CHECK-NEXT: [[LATER:%.+]] = add i32 %i, [[AHEAD]]
; CHECK-NEXT: [[INDEX:%.+]] = zext i32 [[LATER]] to i64
; CHECK-NEXT: [[AT:%.+]] = getelementptr i32, ptr addrspace(1) [[IN]], i64 [[INDEX]]
; CHECK-NEXT: call void @llvm.prefetch.p1(ptr addrspace(1) [[AT]], i32 0, i32 3, i32 1)
; CHECK-NEXT: %link = load i32
; CHECK-NOT:  call void @llvm.prefetch
define ptx_kernel void @grid_stride(ptr addrspace(1) %in, i32 %step) #0 {
entry:
  %x = call i32 @__ferricl_position_0()
  br label %loop
loop:
  %i = phi i32 [ %x, %entry ], [ %next, %loop ]
  %index = zext i32 %i to i64
  %at = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %index
  %link = load i32, ptr addrspace(1) %at
  %linked = getelementptr i32, ptr addrspace(1) %in, i32 %link
  %value = load i32, ptr addrspace(1) %linked
  %next = add i32 %i, %step
  %again = icmp ult i32 %next, 1000000
  br i1 %again, label %loop, label %done
done:
  ret void
}

; So does one whose index is scaled by an argument.
; BLAS-LABEL: @with_increment(
; BLAS:      [[LATER:%.+]] = add i32 %i,
; BLAS-NEXT: [[INDEX:%.+]] = mul i32 [[LATER]],
; BLAS-NEXT: [[AT:%.+]] = getelementptr float, {{.+}}, i32 [[INDEX]]
; BLAS-NEXT: call void @llvm.prefetch.p1(ptr addrspace(1) [[AT]],
define ptx_kernel void @with_increment(ptr addrspace(1) %in, i32 %increment) #0 {
entry:
  %x = call i32 @__ferricl_position_0()
  br label %loop
loop:
  %i = phi i32 [ %x, %entry ], [ %next, %loop ]
  %index = mul i32 %i, %increment
  %at = getelementptr float, ptr addrspace(1) %in, i32 %index
  %value = load float, ptr addrspace(1) %at
  %next = add i32 %i, 4096
  %again = icmp ult i32 %next, 1000000
  br i1 %again, label %loop, label %done
done:
  ret void
}

; The hardware foresees a short step.
; NEAR-LABEL: @short_stride(
; NEAR-NOT: llvm.prefetch
define ptx_kernel void @short_stride(ptr addrspace(1) %in) #0 {
entry:
  %x = call i32 @__ferricl_position_0()
  br label %loop
loop:
  %i = phi i32 [ %x, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %i
  %value = load i32, ptr addrspace(1) %at
  %next = add i32 %i, 8
  %again = icmp ult i32 %next, 1000000
  br i1 %again, label %loop, label %done
done:
  ret void
}

attributes #0 = { "ferricl-team"="8,1,0,0,32" }
