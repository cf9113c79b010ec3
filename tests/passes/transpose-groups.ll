; RUN: sm_90 transpose-groups | kernel=rows local_size_0=32 local_size_1=8 local_size_2=1
; RUN(KEPT): sm_90 transpose-groups | kernel=rows local_size_0=32
; RUN(KEPT): sm_90 transpose-groups | kernel=turned local_size_0=16 local_size_1=16 local_size_2=1
; RUN(KEPT): sm_90 transpose-groups | kernel=lanes local_size_0=32 local_size_1=8 local_size_2=1
; RUN(KEPT): sm_90 transpose-groups | kernel=lockstep local_size_0=32 local_size_1=8 local_size_2=1
; KEPT-NOT: urem

; Thread number t takes the work-item (t / 8, t % 8).
; CHECK:      @rows(
; CHECK-NEXT: [[X:%.*]] = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
; CHECK-NEXT: [[Y:%.*]] = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
; CHECK-NEXT: [[BEFORE:%.*]] = mul i32 [[Y]], 32
; CHECK-NEXT: [[T:%.*]] = add {{.*}}i32 [[BEFORE]], [[X]]
; CHECK-NEXT: [[ROW:%.*]] = udiv i32 [[T]], 8
; CHECK-NEXT: [[COLUMN:%.*]] = urem i32 [[T]], 8
; CHECK:      getelementptr [1000 x float], ptr addrspace(1) %p, i32 [[ROW]], i32 [[COLUMN]]
define ptx_kernel void @rows(ptr addrspace(1) %p) {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %at = getelementptr [1000 x float], ptr addrspace(1) %p, i32 %x, i32 %y
  store float 1.0, ptr addrspace(1) %at
  ret void
}

; One of its accesses is scattered either way.
define ptx_kernel void @turned(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %to = getelementptr [1000 x float], ptr addrspace(1) %p, i32 %x, i32 %y
  %from = getelementptr [1000 x float], ptr addrspace(1) %q, i32 %y, i32 %x
  %value = load float, ptr addrspace(1) %from
  store float %value, ptr addrspace(1) %to
  ret void
}

define ptx_kernel void @lanes(ptr addrspace(1) %p) {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %at = getelementptr [1000 x float], ptr addrspace(1) %p, i32 %x, i32 %y
  store i32 %lane, ptr addrspace(1) %at
  ret void
}

define ptx_kernel void @lockstep(ptr addrspace(1) %p) {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %at = getelementptr [1000 x float], ptr addrspace(1) %p, i32 %x, i32 %y
  store volatile float 1.0, ptr addrspace(1) %at
  ret void
}
