; RUN: x86-64-v3 lower-cpu-signature add-fast-checks
; RUN(WIDE): x86-64-v3 lower-cpu-signature add-fast-checks widen

declare i32 @__ferricl_position_0()
declare void @__ferricl_report(i64, i32, i32, i64, i64, i64) cold nounwind willreturn memory(inaccessiblemem: readwrite)

; The lanes may differ in the first check. They agree in the second, which needs no other way.
; CHECK:     call i1 @__ferricl_all_agree(i1 %is_inside, i1 true)
; CHECK-NOT: call i1 @__ferricl_all_agree
; WIDE:      br i1 {{.*}}, !prof
; WIDE:      store <8 x i32>
define ptx_kernel void @k(ptr addrspace(1) %out, i64 %size) "ferricl-team"="8,1,0,0,32" {
entry:
  %x = call i32 @__ferricl_position_0()
  %index = zext i32 %x to i64
  %is_inside = icmp ult i64 %index, %size
  br i1 %is_inside, label %passes, label %fails
passes:
  %at = getelementptr i32, ptr addrspace(1) %out, i64 %index
  store i32 %x, ptr addrspace(1) %at
  br label %second
fails:
  call void @__ferricl_report(i64 0, i32 0, i32 0, i64 %index, i64 4, i64 0)
  br label %second
second:
  %has_any = icmp ult i64 0, %size
  br i1 %has_any, label %second_passes, label %second_fails
second_passes:
  store i32 1, ptr addrspace(1) %out
  br label %end
second_fails:
  call void @__ferricl_report(i64 0, i32 0, i32 0, i64 0, i64 4, i64 0)
  br label %end
end:
  ret void
}
