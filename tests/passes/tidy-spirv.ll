; RUN: sm_90 tidy-spirv

; SPIR-V reads all three components of an id. Only the one that is used may remain, since the others would make the
; kernel seem to depend on more dimensions.
; CHECK-LABEL: @one_component(
; CHECK-NEXT: %y = call i64 @_Z13get_global_idj(i32 1)
; CHECK-NEXT: ret i64 %y
define i64 @one_component() "from-spirv" {
  %copy = alloca <3 x i64>
  %x = call i64 @_Z13get_global_idj(i32 0)
  %y = call i64 @_Z13get_global_idj(i32 1)
  %z = call i64 @_Z13get_global_idj(i32 2)
  %with_x = insertelement <3 x i64> zeroinitializer, i64 %x, i32 0
  %with_y = insertelement <3 x i64> %with_x, i64 %y, i32 1
  %id = insertelement <3 x i64> %with_y, i64 %z, i32 2
  store <3 x i64> %id, ptr %copy
  %loaded = load <3 x i64>, ptr %copy
  %used = extractelement <3 x i64> %loaded, i32 1
  ret i64 %used
}

; A query that nothing uses goes with its declaration, so that it is not linked. A call with an effect stays.
; CHECK-LABEL: @unused_results(
; CHECK-NEXT: call i32 @_Z10atomic_incPU3AS1Vi(
; CHECK-NOT:  get_local_id
define void @unused_results(ptr addrspace(1) %counter) "from-spirv" {
  %item = call i64 @_Z12get_local_idj(i32 0)
  %old = call i32 @_Z10atomic_incPU3AS1Vi(ptr addrspace(1) %counter)
  ret void
}

declare i64 @_Z13get_global_idj(i32) nounwind willreturn memory(none)
declare i64 @_Z12get_local_idj(i32) nounwind willreturn memory(none)
declare i32 @_Z10atomic_incPU3AS1Vi(ptr addrspace(1)) nounwind
