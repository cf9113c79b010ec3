; RUN: sm_90 lower-gpu-signatures assume-extents | sanitize=bounds extent_word_0=0 extent_word_5=4096
; RUN(OFF): sm_90 lower-gpu-signatures assume-extents | extent_word_0=0 extent_word_5=4096

; The state has seven words, and then four for each argument. Known are the first argument's offset and the second's
; readable size. The last word of the state, an unknown extent, what follows the extents and a buffer are still loaded.
; CHECK: call void @use(i64 0, i64 4096, i64 %before, i64 %unknown, i64 %after, i64 %other)
; OFF:   call void @use(i64 %offset, i64 %size,
define ptx_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %state = call ptr addrspace(1) @__ferricl_checks()
  %at_before = getelementptr i8, ptr addrspace(1) %state, i64 48
  %at_offset = getelementptr i8, ptr addrspace(1) %state, i64 56
  %at_unknown = getelementptr i8, ptr addrspace(1) %state, i64 64
  %at_size = getelementptr i64, ptr addrspace(1) %state, i64 12
  %at_after = getelementptr i8, ptr addrspace(1) %state, i64 120
  %at_other = getelementptr i8, ptr addrspace(1) %a, i64 56
  %before = load i64, ptr addrspace(1) %at_before
  %offset = load i64, ptr addrspace(1) %at_offset
  %unknown = load i64, ptr addrspace(1) %at_unknown
  %size = load i64, ptr addrspace(1) %at_size
  %after = load i64, ptr addrspace(1) %at_after
  %other = load i64, ptr addrspace(1) %at_other
  call void @use(i64 %offset, i64 %size, i64 %before, i64 %unknown, i64 %after, i64 %other)
  ret void
}

declare ptr addrspace(1) @__ferricl_checks()
declare void @use(i64, i64, i64, i64, i64, i64)
