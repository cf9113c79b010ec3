; RUN: x86-64-v3 mark-streaming-stores | kernel=fills streams=4
; RUN(NONE): x86-64-v3 mark-streaming-stores | kernel=fills
; RUN(NONE): x86-64-v3 mark-streaming-stores | kernel=publishes streams=4
; RUN(NONE): x86-64-v3 mark-streaming-stores | kernel=repeats streams=4

; CHECK-LABEL: @fills(
define ptx_kernel void @fills(ptr addrspace(1) %out, ptr addrspace(1) %both, ptr addrspace(1) %bytes, i64 %i) #0 {
  ; A buffer that is only written need not pass through the cache.
  ; CHECK: store i32 1, {{.*}} !ferricl.filling
  %at = getelementptr i32, ptr addrspace(1) %out, i64 %i
  store i32 1, ptr addrspace(1) %at

  ; One that is also read is in the cache already.
  ; CHECK: store i32 %old, ptr addrspace(1) %next, align 4{{$}}
  %old = load i32, ptr addrspace(1) %both
  %next = getelementptr i32, ptr addrspace(1) %both, i64 %i
  store i32 %old, ptr addrspace(1) %next

  ; At one byte a work-item, this launch's output fits the cache.
  ; CHECK: store i8 1, ptr addrspace(1) %bytes, align 1{{$}}
  store i8 1, ptr addrspace(1) %bytes
  ret void
}

; No mark in a small launch, where another group may read the result, or in a loop.
; NONE:     @fills(
; NONE-NOT: ferricl.filling
define ptx_kernel void @publishes(ptr addrspace(1) %out) #0 {
  store i32 1, ptr addrspace(1) %out
  fence acq_rel
  ret void
}

define ptx_kernel void @repeats(ptr addrspace(1) %out, i1 %again) #0 {
entry:
  br label %loop
loop:
  store i32 1, ptr addrspace(1) %out
  br i1 %again, label %loop, label %done
done:
  ret void
}

attributes #0 = { "ferricl-team"="8,1,0,0,32" }
