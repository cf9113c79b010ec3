; RUN: x86-64-v3 scalarise | kernel=in_lanes
; RUN(ROWS): x86-64-v3 scalarise | kernel=in_rows

; Lanes take the place of the source's vectors, so only the component in use is computed. The load stays whole.
; CHECK-LABEL: @in_lanes(
; CHECK-NEXT: %pair = load <2 x float>
; CHECK-NEXT: [[SECOND:%.+]] = extractelement <2 x float> %pair, i{{32|64}} 1
; CHECK-NEXT: [[SQUARE:%.+]] = fmul float [[SECOND]], [[SECOND]]
; CHECK-NEXT: store float [[SQUARE]]
define ptx_kernel void @in_lanes(ptr addrspace(1) %data) "ferricl-team"="8,1,0,0,32" {
  %pair = load <2 x float>, ptr addrspace(1) %data
  %squares = fmul <2 x float> %pair, %pair
  %second = extractelement <2 x float> %squares, i32 1
  store float %second, ptr addrspace(1) %data
  ret void
}

; A team of one lane keeps the source's vectors.
; ROWS-LABEL: @in_rows(
; ROWS: fmul <2 x float>
define ptx_kernel void @in_rows(ptr addrspace(1) %data) "ferricl-team"="1,4,0,0,1" {
  %pair = load <2 x float>, ptr addrspace(1) %data
  %squares = fmul <2 x float> %pair, %pair
  store <2 x float> %squares, ptr addrspace(1) %data
  ret void
}
