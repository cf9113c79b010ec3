; RUN: sm_90 limit-registers | registers=100

; CHECK: @any() #[[ANY:[0-9]+]]
define ptx_kernel void @any() {
  ret void
}

; A group of 1,024 has room for no more than 64 each.
; CHECK: @large() #[[LARGE:[0-9]+]]
define ptx_kernel void @large() "nvvm.reqntid"="32,32,1" {
  ret void
}

; CHECK: @helper() {
define void @helper() {
  ret void
}

; CHECK: #[[ANY]] = { "nvvm.maxnreg"="100" }
; CHECK: #[[LARGE]] = { "nvvm.maxnreg"="64"
