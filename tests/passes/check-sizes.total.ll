; RUN: sm_90 check-sizes

; Each variable has the most that one may have, 128 MiB, but the ninth takes them past 1 GiB together.
; CHECK: error: the program's variables take more than 1 GiB
%largest = type [134217728 x i8]
@a = internal addrspace(1) global %largest zeroinitializer
@b = internal addrspace(1) global %largest zeroinitializer
@c = internal addrspace(1) global %largest zeroinitializer
@d = internal addrspace(1) global %largest zeroinitializer
@e = internal addrspace(1) global %largest zeroinitializer
@f = internal addrspace(1) global %largest zeroinitializer
@g = internal addrspace(1) global %largest zeroinitializer
@h = internal addrspace(1) global %largest zeroinitializer
@i = internal addrspace(1) global %largest zeroinitializer
