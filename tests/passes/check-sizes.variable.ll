; RUN: sm_90 check-sizes

; The log names the variable that is too large, and gives its size.
; CHECK: error: variable 'huge' has 4294967296 bytes, and the device allows {{[0-9]+}}
@small.own = internal addrspace(1) global [1024 x i32] zeroinitializer
@huge.own = internal addrspace(1) global [1073741824 x i32] zeroinitializer
