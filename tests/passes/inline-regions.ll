; RUN: x86-64-v3 inline-regions
; RUN: x86-64-v3 inline-regions | unoptimised

; Each call names its region, and gets that region's code alone. The team's function is then dropped.
; CHECK-NOT: @step
define internal void @step(ptr addrspace(1) %out, i32 %region) alwaysinline {
entry:
  switch i32 %region, label %first [ i32 2, label %second ]
first:
  store i32 10, ptr addrspace(1) %out
  ret void
second:
  store i32 20, ptr addrspace(1) %out
  call void @helper()
  ret void
}

; A function that is not marked stays a call.
; CHECK-LABEL: define internal void @helper(
define internal void @helper() {
  ret void
}

; CHECK-LABEL: @entry(
; CHECK-NEXT: store i32 10,
; CHECK-NEXT: store i32 20,
; CHECK-NEXT: call void @helper()
; CHECK-NEXT: ret void
define void @entry(ptr addrspace(1) %out) {
  call void @step(ptr addrspace(1) %out, i32 1)
  call void @step(ptr addrspace(1) %out, i32 2)
  ret void
}
