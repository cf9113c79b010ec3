; RUN: sm_90 expose-variables internalise drop-unused

; It stays though nothing uses it, and the host may change what the program holds constant.
; CHECK: @ferricl_variable_0 = dso_local addrspace(1) externally_initialized global [3 x i32] zeroinitializer
@table = internal addrspace(1) constant [3 x i32] zeroinitializer, !host_access !{!"the table", i1 false, i1 true}

; CHECK-NOT: @plain
@plain = addrspace(1) global i32 0

; CHECK: [Variable { name: "the table", symbol: "ferricl_variable_0", bytes: 12, is_readable: false, is_writable: true }]
