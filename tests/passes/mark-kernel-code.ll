; RUN: x86-64-v3 mark-kernel-code
; RUN(STOP): x86-64-v3 mark-kernel-code | stoppable

@tile = internal addrspace(3) global i32 undef
declare i32 @__ferricl_local_id_0()

; Only a kernel sees the launch, so a function that asks for an id is inlined, even against `noinline`.
; CHECK: define i32 @reads_id() [[INLINE:#[0-9]+]] {
define i32 @reads_id() noinline {
  %id = call i32 @__ferricl_local_id_0()
  ret i32 %id
}

; So is its caller, whose call may not forbid that.
; CHECK:      define i32 @calls_reader() [[INLINE]] {
; CHECK-NEXT: call i32 @reads_id(){{$}}
define i32 @calls_reader() {
  %id = call i32 @reads_id() noinline
  ret i32 %id
}

; Local variables and large private ones lie in scratch memory, which only a kernel reaches.
; CHECK: define void @writes_local() [[INLINE]] {
; CHECK: define void @has_large_array() [[INLINE]] {
define void @writes_local() {
  store i32 1, ptr addrspace(3) @tile
  ret void
}

define void @has_large_array() {
  %array = alloca [4096 x i32]
  ret void
}

; A function that polls may have to pause.
; CHECK: define i32 @polls({{.*}}) [[INLINE]] {
define i32 @polls(ptr addrspace(1) %flag) {
  %seen = load atomic i32, ptr addrspace(1) %flag seq_cst, align 4
  ret i32 %seen
}

; A plain loop may stay a call, unless it has to end the work-item when the kernel is stopped.
; CHECK: define void @loops(i1 %again) {
; STOP:  define void @loops(i1 %again) [[INLINE:#[0-9]+]] {
define void @loops(i1 %again) {
entry:
  br label %loop
loop:
  br i1 %again, label %loop, label %done
done:
  ret void
}

; The kernel itself is not marked.
; CHECK: define ptx_kernel void @k() !
define ptx_kernel void @k() {
  %id = call i32 @calls_reader()
  ret void
}

; CHECK: attributes [[INLINE]] = { alwaysinline }
; STOP:  attributes [[INLINE]] = { alwaysinline }
