; RUN: sm_90 move-constants-to-global

; CHECK: @table = addrspace(1) constant [2 x i32] [i32 1, i32 2]
@table = addrspace(4) constant [2 x i32] [i32 1, i32 2]

; Constant variables and arguments move to global memory, and their loads are invariant.
; CHECK-LABEL: @reads_constants(ptr addrspace(1) %0, i64 %1)
; CHECK-NEXT: %at = getelementptr i32, ptr addrspace(1) @table, i64 %1
; CHECK-NEXT: load i32, ptr addrspace(1) %at, align 4, !invariant.load
; CHECK-NEXT: load i32, ptr addrspace(1) %0, align 4, !invariant.load
define ptx_kernel void @reads_constants(ptr addrspace(4) %in, i64 %i) {
  %at = getelementptr i32, ptr addrspace(4) @table, i64 %i
  %entry = load i32, ptr addrspace(4) %at
  %x = load i32, ptr addrspace(4) %in
  ret void
}

; A volatile load is not invariant, nor is one of global memory. Local memory stays where it is.
; CHECK-LABEL: @reads_others(
; CHECK-NEXT: load volatile i32, ptr addrspace(1) %0, align 4{{$}}
; CHECK-NEXT: load i32, ptr addrspace(1) %1, align 4{{$}}
; CHECK-NEXT: load i32, ptr addrspace(3) %2, align 4{{$}}
define ptx_kernel void @reads_others(ptr addrspace(4) %in, ptr addrspace(1) %data, ptr addrspace(3) %tile) {
  %x = load volatile i32, ptr addrspace(4) %in
  %y = load i32, ptr addrspace(1) %data
  %z = load i32, ptr addrspace(3) %tile
  ret void
}
