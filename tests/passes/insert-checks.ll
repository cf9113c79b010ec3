; RUN: sm_90 insert-checks | sanitize=default kernel=stores
; RUN(TILE): sm_90 insert-checks | sanitize=default kernel=tile
; RUN(UNEVEN): sm_90 insert-checks | sanitize=default kernel=uneven

declare i64 @_Z12get_local_idj(i32)
declare void @_Z7barrierj(i32) convergent

; An argument's extent comes with the launch, and a pointer from memory is looked up.
; CHECK-LABEL: @stores(
; CHECK: call i32 @__ferricl_find_allocation(
; CHECK: sites: [Site { check: Bounds(Read, 8), frame: None }, Site { check: Bounds(Write, 4), frame: None }]
; CHECK-SAME: objects: [Argument(0)]{{.*}}looks_up_pointers: true
define ptx_kernel void @stores(ptr addrspace(1) %table) {
  %p = load ptr addrspace(1), ptr addrspace(1) %table
  store i32 1, ptr addrspace(1) %p
  ret void
}

; All reach the barrier, and after it they only read. So the store alone may race.
; TILE-NOT: __check_group_agrees
; TILE:     check: LocalRace(Write)
; TILE-NOT: LocalRace(Read)
define ptx_kernel void @tile(ptr addrspace(3) %t) {
  %id = call i64 @_Z12get_local_idj(i32 0)
  %own = getelementptr i64, ptr addrspace(3) %t, i64 %id
  store i64 %id, ptr addrspace(3) %own
  call void @_Z7barrierj(i32 1)
  %first = load i64, ptr addrspace(3) %t
  ret void
}

; UNEVEN: call i32 @__check_group_agrees(
; UNEVEN: check: Group
define ptx_kernel void @uneven() {
  %id = call i64 @_Z12get_local_idj(i32 0)
  %is_first = icmp eq i64 %id, 0
  br i1 %is_first, label %wait, label %end
wait:
  call void @_Z7barrierj(i32 1)
  br label %end
end:
  ret void
}
