; RUN: sm_90 defer-initial-addresses

target triple = "nvptx64-nvidia-cuda"

; A table of strings stays constant.
; CHECK: @table = addrspace(4) constant [1 x ptr addrspace(4)] [ptr addrspace(4) @text]
@text = addrspace(4) constant [2 x i8] c"a\00"
@table = addrspace(4) constant [1 x ptr addrspace(4)] [ptr addrspace(4) @text]

; An address that forms a cycle starts as null, and the other fields keep their values.
; CHECK: @ring = addrspace(1) externally_initialized global {{.+}} { i32 7, ptr addrspace(1) null }
@ring = addrspace(1) global { i32, ptr addrspace(1) } { i32 7, ptr addrspace(1) @ring }

; So does one that is not aligned. Its variable is no longer constant, since the constructor writes it.
; CHECK: @packed = addrspace(4) externally_initialized global {{.+}} <{ i8 1, ptr addrspace(4) null }>
@packed = addrspace(4) constant <{ i8, ptr addrspace(4) }> <{ i8 1, ptr addrspace(4) @text }>

; So does one in another address space.
; CHECK: @number = addrspace(1) global i32 5
; CHECK: @generic = addrspace(1) externally_initialized global ptr null
@number = addrspace(1) global i32 5
@generic = addrspace(1) global ptr addrspacecast (ptr addrspace(1) @number to ptr)

; CHECK-LABEL: define void @ferricl.construct_first()
; CHECK-NEXT: store ptr addrspace(1) @ring, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @ring, i64 8)
; CHECK-NEXT: store ptr addrspace(4) @text, ptr addrspace(1) getelementptr {{.+}} @packed {{.+}}, i64 1), align 1
; CHECK-NEXT: store ptr addrspacecast (ptr addrspace(1) @number to ptr), ptr addrspace(1) @generic
; CHECK-NEXT: ret void
