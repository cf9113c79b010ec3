; RUN: sm_90 select-float-sums

; The loop stays for an addend under 2^-100.
; CHECK-LABEL: @single(
; CHECK: icmp uge i32 {{%[0-9]+}}, 226492416
; CHECK: cmpxchg
; CHECK: atomicrmw fadd ptr addrspace(1) %p, float %v monotonic
define i32 @single(ptr addrspace(1) %p, i32 %first, float %v) {
entry:
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %old, %loop ]
  %x = bitcast i32 %seen to float
  %y = fadd float %v, %x
  %new = bitcast float %y to i32
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new monotonic monotonic
  %old = extractvalue { i32, i1 } %pair, 0
  %stored = extractvalue { i32, i1 } %pair, 1
  br i1 %stored, label %done, label %loop
done:
  ret i32 %seen
}

; CHECK-LABEL: @double(
; CHECK: br i1 true
; CHECK: atomicrmw fadd ptr addrspace(1) %p, double %v monotonic
define i64 @double(ptr addrspace(1) %p, i64 %first, double %v) {
entry:
  br label %loop
loop:
  %seen = phi i64 [ %first, %entry ], [ %old, %loop ]
  %x = bitcast i64 %seen to double
  %y = fadd double %v, %x
  %new = bitcast double %y to i64
  %pair = cmpxchg ptr addrspace(1) %p, i64 %seen, i64 %new monotonic monotonic
  %old = extractvalue { i64, i1 } %pair, 0
  %stored = extractvalue { i64, i1 } %pair, 1
  br i1 %stored, label %done, label %loop
done:
  ret i64 %seen
}

; CHECK-LABEL: @product(
; CHECK-NOT: atomicrmw
define i32 @product(ptr addrspace(1) %p, i32 %first, float %v) {
entry:
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %old, %loop ]
  %x = bitcast i32 %seen to float
  %y = fmul float %v, %x
  %new = bitcast float %y to i32
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new monotonic monotonic
  %old = extractvalue { i32, i1 } %pair, 0
  %stored = extractvalue { i32, i1 } %pair, 1
  br i1 %stored, label %done, label %loop
done:
  ret i32 %seen
}

; This addend depends on the word.
; CHECK-LABEL: @twice(
; CHECK-NOT: atomicrmw
; CHECK: ret i32
define i32 @twice(ptr addrspace(1) %p, i32 %first) {
entry:
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %old, %loop ]
  %x = bitcast i32 %seen to float
  %y = fadd float %x, %x
  %new = bitcast float %y to i32
  %pair = cmpxchg ptr addrspace(1) %p, i32 %seen, i32 %new monotonic monotonic
  %old = extractvalue { i32, i1 } %pair, 0
  %stored = extractvalue { i32, i1 } %pair, 1
  br i1 %stored, label %done, label %loop
done:
  ret i32 %seen
}
