; RUN(PTX): sm_90 release-rounding
; RUN(AMD): gfx1100 release-rounding

; The fence around a variable goes.
; PTX-LABEL: @variable(
; PTX-NEXT: fdiv afn float 1.000000e+00, %x
; AMD-LABEL: @variable(
; AMD-NEXT: fdiv afn float 1.000000e+00, %x
define float @variable(float %x) {
  %fenced = call float @llvm.arithmetic.fence.f32(float %x)
  %inverse = fdiv afn float 1.0, %fenced
  ret float %inverse
}

; A constant's bits (0x40400000) are XORed with a zero that no compiler can know, so that the GPU does the division.
; PTX-LABEL: @constant(
; PTX-NEXT: [[BYTES:%.+]] = call i32 @llvm.nvvm.read.ptx.sreg.dynamic_smem_size()
; PTX-NEXT: [[ZERO:%.+]] = lshr i32 [[BYTES]], 31
; PTX-NEXT: [[BITS:%.+]] = xor i32 1077936128, [[ZERO]]
; PTX-NEXT: [[HIDDEN:%.+]] = bitcast i32 [[BITS]] to float
; PTX-NEXT: fdiv afn float 1.000000e+00, [[HIDDEN]]
; AMD-LABEL: @constant(
; AMD-NEXT: [[COUNTER:%.+]] = call i64 @llvm.amdgcn.s.getpc()
; AMD-NEXT: [[TOP:%.+]] = lshr i64 [[COUNTER]], 63
; AMD-NEXT: [[ZERO:%.+]] = trunc i64 [[TOP]] to i32
; AMD-NEXT: [[BITS:%.+]] = xor i32 1077936128, [[ZERO]]
; AMD-NEXT: [[HIDDEN:%.+]] = bitcast i32 [[BITS]] to float
; AMD-NEXT: fdiv afn float 1.000000e+00, [[HIDDEN]]
define float @constant() {
  %fenced = call float @llvm.arithmetic.fence.f32(float 3.0)
  %inverse = fdiv afn float 1.0, %fenced
  ret float %inverse
}
