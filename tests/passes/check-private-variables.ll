; RUN: sm_90 check-private-variables | sanitize=default
; RUN(UNSET): sm_90 check-private-variables | sanitize=unwritten

; Only the store at a fixed index past the end needs a guard, which always fails.
; CHECK:     store i32 1, {{.*}}!ferricl.checked
; CHECK:     br i1 false
; CHECK:     call void @__ferricl_report(i64 {{%.+}}, i32 0, i32 0, i64 16, i64 4,
; CHECK-NOT: call void @__ferricl_report
; CHECK:     sites: [Site { check: Bounds(Write, 4), frame: None }]
; UNSET:     alloca [16 x i8]
; UNSET:     check: Written
define ptx_kernel void @k(ptr addrspace(1) %out) {
  %array = alloca [4 x i32]
  call void @llvm.memset.p0.i64(ptr %array, i8 0, i64 16, i1 false), !ferricl.fill !{}
  %inside = getelementptr i32, ptr %array, i32 3
  store i32 1, ptr %inside
  %outside = getelementptr i32, ptr %array, i32 4
  store i32 2, ptr %outside
  %first = load i32, ptr %array
  store i32 %first, ptr addrspace(1) %out
  ret void
}
