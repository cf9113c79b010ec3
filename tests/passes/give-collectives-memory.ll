; RUN: sm_90 give-collectives-memory
; RUN(WAVE64): gfx942 give-collectives-memory
; RUN(CPU): x86-64-v3 give-collectives-memory

; Each sub-group of the largest group has a word of local memory: 1024 / 32, 1024 / 64 and 4096 / 8.
; CHECK:  [[PARTS:@.+]] = internal {{.*}}addrspace(3) global [32 x i64] poison, align 8
; WAVE64: addrspace(3) global [16 x i64] poison, align 8
; CPU:    addrspace(3) global [512 x i64] poison, align 8

; CHECK:      define void @reduce(
; CHECK-NEXT: store i64 %part, ptr addrspace(3) [[PARTS]],
define void @reduce(i64 %part) {
  %parts = call ptr addrspace(3) @__ferricl_parts()
  store i64 %part, ptr addrspace(3) %parts
  ret void
}

; Other primitives stay.
; CHECK-LABEL: @about_launch(
; CHECK-NEXT: call i64 @__ferricl_dimensions()
define i64 @about_launch() {
  %answer = call i64 @__ferricl_dimensions()
  ret i64 %answer
}

declare ptr addrspace(3) @__ferricl_parts()
declare i64 @__ferricl_dimensions()
