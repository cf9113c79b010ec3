; RUN(WRITABLE): sm_90 check-variant
; RUN(ELIGIBLE): sm_90 drop-unused check-variant

; A variant is a module of its own, and would have a second copy of a writable variable.
; WRITABLE: it uses the program's variables
@counter = internal addrspace(1) global i32 0

; With that variable dropped the kernel passes: constants may be copied, and local variables last for one group.
; ELIGIBLE: define ptx_kernel void @looks_up(
@table = internal addrspace(1) constant i32 7
@tile = internal addrspace(3) global i32 undef

define ptx_kernel void @looks_up() {
  %x = load i32, ptr addrspace(1) @table
  store i32 %x, ptr addrspace(3) @tile
  ret void
}
