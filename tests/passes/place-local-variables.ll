; RUN: x86-64-v3 place-local-variables

@bytes = internal addrspace(3) global [3 x i8] undef
@words = internal addrspace(3) global [4 x i32] undef, align 16
@counter = internal addrspace(1) global i32 0

; Variables follow each other, each at its own alignment. A global one stays where it is.
; CHECK-LABEL: @uses_both(
; CHECK:      [[BASE:%.+]] = call ptr addrspace(3) @__ferricl_local_memory()
; CHECK-NEXT: [[BYTES:%.+]] = getelementptr {{.*}}i8, ptr addrspace(3) [[BASE]], i64 0
; CHECK-NEXT: [[BASE:%.+]] = call ptr addrspace(3) @__ferricl_local_memory()
; CHECK-NEXT: [[WORDS:%.+]] = getelementptr {{.*}}i8, ptr addrspace(3) [[BASE]], i64 16
; CHECK:      store i8 1, ptr addrspace(3) [[BYTES]]
; CHECK:      [[SECOND:%.+]] = getelementptr i8, ptr addrspace(3) [[WORDS]], i64 4
; CHECK:      store i32 2, ptr addrspace(3) [[SECOND]]
; CHECK:      store i32 3, ptr addrspace(1) @counter
define ptx_kernel void @uses_both() {
  store i8 1, ptr addrspace(3) @bytes
  store i32 2, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @words, i64 4)
  store i32 3, ptr addrspace(1) @counter
  ret void
}

; A variable that a kernel does not use takes none of its memory.
; CHECK-LABEL: @uses_one(
; CHECK: [[WORDS:%.+]] = getelementptr {{.*}}, i64 0
; CHECK: store i32 2, ptr addrspace(3) [[WORDS]]
define ptx_kernel void @uses_one(ptr addrspace(3) align 4 %scratch) {
  store i32 2, ptr addrspace(3) @words
  ret void
}

; The size is rounded up to the alignment of `long16` only where local arguments follow.
; CHECK: name: "uses_both", {{.*}} local_bytes: 32,
; CHECK: name: "uses_one", {{.*}} local_bytes: 128,
