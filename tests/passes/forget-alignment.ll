; RUN: x86-64-v3 forget-alignment

; A buffer may be the host's memory at any address, and x86's aligned moves start at 16 bytes.
; CHECK-LABEL: @buffers(
; CHECK-NEXT: load <4 x float>, ptr addrspace(4) %in, align 8
; CHECK-NEXT: store <4 x float> %value, ptr addrspace(1) %out, align 8
; CHECK-NEXT: store <4 x float> %value, ptr %generic, align 8
; CHECK-NEXT: store i16 1, ptr addrspace(1) %out, align 2
; CHECK-NEXT: @llvm.memcpy.p1.p3.i64(ptr addrspace(1) %out, ptr addrspace(3) align 16 %local,
define void @buffers(ptr addrspace(4) %in, ptr addrspace(1) %out, ptr %generic, ptr addrspace(3) %local) {
  %value = load <4 x float>, ptr addrspace(4) %in, align 16
  store <4 x float> %value, ptr addrspace(1) %out, align 16
  store <4 x float> %value, ptr %generic, align 16
  store i16 1, ptr addrspace(1) %out, align 2
  call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) align 16 %out, ptr addrspace(3) align 16 %local, i64 32, i1 false)
  ret void
}

; The driver aligns private and local memory itself, and a streaming store has tested its address.
; CHECK-LABEL: @known(
; CHECK:      ptr %variable, align 16
; CHECK-NEXT: ptr addrspace(3) %local, align 16
; CHECK-NEXT: ptr addrspace(1) %out, align 64, !nontemporal
define void @known(ptr addrspace(3) %local, ptr addrspace(1) %out) {
  %variable = alloca <4 x float>, align 16
  store <4 x float> zeroinitializer, ptr %variable, align 16
  store <4 x float> zeroinitializer, ptr addrspace(3) %local, align 16
  store <16 x float> zeroinitializer, ptr addrspace(1) %out, align 64, !nontemporal !{i32 1}
  ret void
}
