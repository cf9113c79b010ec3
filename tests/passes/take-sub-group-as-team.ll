; RUN: x86-64-v3 find-cpu-needs take-sub-group-as-team | kernel=votes
; RUN: x86-64-v3 find-cpu-needs take-sub-group-as-team | kernel=votes unoptimised
; RUN(WIDE): x86-64-v4 find-cpu-needs take-sub-group-as-team | kernel=votes
; RUN(PLAIN): x86-64-v3 find-cpu-needs take-sub-group-as-team | kernel=plain

declare i64 @__ferricl_ballot(i32) convergent

; The team is one row of a register's 32-bit lanes, optimised or not. Only AVX-512 has masks of one bit a lane.
; CHECK: "ferricl-team"="8,1,0,0,32"
; WIDE:  "ferricl-team"="16,1,0,0,1"
define ptx_kernel void @votes(ptr addrspace(1) %out) {
  %ayes = call i64 @__ferricl_ballot(i32 1)
  store i64 %ayes, ptr addrspace(1) %out
  ret void
}

; A kernel without sub-groups is left to choose.
; PLAIN-LABEL: @plain(
; PLAIN-NOT: "ferricl-team"
define ptx_kernel void @plain() {
  ret void
}
