; RUN: x86-64-v3 lower-cpu-signature split-uniform-loads

declare i32 @__ferricl_position_0()

; CHECK-LABEL: @k(
; CHECK-SAME: ptr addrspace(1) [[IN:%[^,]+]],
define ptx_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) "ferricl-team"="8,1,0,0,32" {
  ; All lanes share this vector, so its component is loaded by itself: before the store that may change it.
  ; CHECK:      [[AT:%.+]] = getelementptr {{.*}}float, ptr addrspace(1) [[IN]], i32 2
  ; CHECK-NEXT: [[THIRD:%.+]] = load float, ptr addrspace(1) [[AT]], align 4
  ; CHECK:      store float 0.0
  ; CHECK-NEXT: store float [[THIRD]],
  %shared = load <4 x float>, ptr addrspace(1) %in, align 16
  store float 0.0, ptr addrspace(1) %out
  %of_shared = extractelement <4 x float> %shared, i32 2
  store float %of_shared, ptr addrspace(1) %out

  ; Each lane has its own vector.
  ; CHECK: extractelement <4 x float> %own, i32 2
  %x = call i32 @__ferricl_position_0()
  %at = getelementptr <4 x float>, ptr addrspace(1) %in, i32 %x
  %own = load <4 x float>, ptr addrspace(1) %at
  %of_own = extractelement <4 x float> %own, i32 2

  ; A volatile load has to stay one access.
  ; CHECK: extractelement <4 x float> %watched, i32 2
  %watched = load volatile <4 x float>, ptr addrspace(1) %in
  %of_watched = extractelement <4 x float> %watched, i32 2
  ret void
}
