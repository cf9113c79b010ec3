; RUN: sm_90 limit-inlining | tiny-budget
; RUN(USUAL): sm_90 limit-inlining

; USUAL:     define void @first()
; USUAL-NOT: noinline

; Every third level stays a call, counted from the leaves. A kernel is not called.
; CHECK: define void @first() {
; CHECK: define void @second() {
; CHECK: define void @third() [[STAYS:#[0-9]+]] {
; CHECK: define void @fourth() {
; CHECK: define void @fifth() {
; CHECK: define ptx_kernel void @k() !
; CHECK: attributes [[STAYS]] = { noinline }
define void @first() { ret void }
define void @second() { call void @first() ret void }
define void @third() alwaysinline { call void @second() call void @first() ret void }
define void @fourth() { call void @third() ret void }
define void @fifth() { call void @fourth() ret void }
define ptx_kernel void @k() { call void @fifth() ret void }
