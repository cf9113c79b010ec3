; RUN: x86-64-v3 sink-slow-checks

declare void @__ferricl_report(i64, i32, i32, i64, i64, i64) cold nounwind willreturn memory(inaccessiblemem: readwrite)

; What only the slow way needs is computed there.
; CHECK:      br i1 %all_pass
; CHECK:      slow:
; CHECK-NEXT: %passing = icmp
define ptx_kernel void @k(i1 %all_pass, <8 x i64> %offsets, <8 x i64> %sizes, ptr addrspace(1) %out) "ferricl-team"="8,1,0,0,32" {
entry:
  %passing = icmp ult <8 x i64> %offsets, %sizes
  br i1 %all_pass, label %end, label %slow
slow:
  store <8 x i1> %passing, ptr addrspace(1) %out
  br label %end
end:
  ret void
}
