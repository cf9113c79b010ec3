; RUN: x86-64-v3 lower-cpu-signature mark-shared-values | kernel=in_step
; RUN(APART): x86-64-v3 lower-cpu-signature mark-shared-values | kernel=some_skip

declare i32 @__ferricl_position_0()
declare void @__ferricl_barrier() convergent

; CHECK: define void @in_step({{.*}}) [[IN_STEP:#[0-9]+]]
define ptx_kernel void @in_step(ptr addrspace(1) %data, i32 %n) {
  ; What follows from the arguments is the same for the whole group, unlike what follows from the position.
  ; CHECK:      %common = udiv {{.*}} !ferricl.shared
  ; CHECK-NEXT: %own = add i32 %{{[^,]+}}, %common{{$}}
  %x = call i32 @__ferricl_position_0()
  %common = udiv i32 %n, 3
  %own = add i32 %x, %common

  ; So is a load from one address, if nothing writes before the next barrier.
  ; CHECK: %stable = load {{.*}} !ferricl.shared
  %stable = load i32, ptr addrspace(1) %data
  call void @__ferricl_barrier()

  ; Here an earlier team's store may change what a later team loads.
  ; CHECK: %overwritten = load {{.*}}, align 4{{$}}
  %overwritten = load i32, ptr addrspace(1) %data
  %at = getelementptr i32, ptr addrspace(1) %data, i32 %x
  store i32 %own, ptr addrspace(1) %at
  ret void
}
; CHECK: attributes [[IN_STEP]] = { "ferricl-in-step" }

; If only some work-items reach a barrier, the teams are not in step and share nothing.
; APART-LABEL: define void @some_skip(
; APART-NOT: {{ferricl.shared|ferricl-in-step}}
define ptx_kernel void @some_skip(i32 %n) {
entry:
  %x = call i32 @__ferricl_position_0()
  %common = udiv i32 %n, 3
  %is_inside = icmp ult i32 %x, %common
  br i1 %is_inside, label %wait, label %done
wait:
  call void @__ferricl_barrier()
  br label %done
done:
  ret void
}
