; RUN: x86-64-v3 find-cpu-needs

@tile = internal addrspace(3) global [4 x i32] undef
declare i64 @__ferricl_global_id_0()
declare i32 @__ferricl_local_id_0()
declare i64 @__ferricl_printf_buffer()
declare i64 @__ferricl_ballot(i32)

; A global id tells nothing about groups. The private variables take 40 + 8 bytes.
; CHECK-LABEL: name: "of_the_range"
; CHECK-SAME:  prints: false, {{.*}} private_bytes: 48, uses_sub_groups: false, ignores_groups: true
define ptx_kernel void @of_the_range() {
  %array = alloca [10 x i32]
  %scalar = alloca i64
  %id = call i64 @__ferricl_global_id_0()
  ret void
}

; A local id, a local variable and a local argument each depend on the groups.
; CHECK-LABEL: name: "reads_local_id"
; CHECK-SAME:  ignores_groups: false
define ptx_kernel void @reads_local_id() {
  %id = call i32 @__ferricl_local_id_0()
  ret void
}

; CHECK-LABEL: name: "has_local_variable"
; CHECK-SAME:  ignores_groups: false
define ptx_kernel void @has_local_variable() {
  store i32 1, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile, i64 4)
  ret void
}

; CHECK-LABEL: name: "has_local_argument"
; CHECK-SAME:  ignores_groups: false
define ptx_kernel void @has_local_argument(ptr addrspace(3) align 4 %scratch) {
  ret void
}

; So do sub-groups.
; CHECK-LABEL: name: "votes"
; CHECK-SAME:  uses_sub_groups: true, ignores_groups: false
define ptx_kernel void @votes() {
  %ayes = call i64 @__ferricl_ballot(i32 1)
  ret void
}

; Printing needs a buffer, but no groups.
; CHECK-LABEL: name: "prints"
; CHECK-SAME:  prints: true, {{.*}} ignores_groups: true
define ptx_kernel void @prints() {
  %buffer = call i64 @__ferricl_printf_buffer()
  ret void
}
