; RUN: x86-64-v3 mark-all-for-inlining | kernel=small
; RUN(HUGE): x86-64-v3 mark-all-for-inlining | kernel=huge

; The vectoriser sees through no call, so a helper is marked.
; CHECK: define void @helper() [[INLINE:#[0-9]+]] {
; HUGE:  define void @helper() {
define void @helper() {
  ret void
}

; One that asks to stay a call does.
; CHECK: define void @rare() [[NEVER:#[0-9]+]] {
define void @rare() noinline {
  ret void
}

; The kernel itself is not marked.
; CHECK: define ptx_kernel void @small() !
define ptx_kernel void @small() {
  call void @helper()
  call void @rare()
  ret void
}

; This one would grow to 4^9 copies of the helper, so nothing is marked for it.
; HUGE-NOT: alwaysinline
define ptx_kernel void @huge() {
  call void @level8() call void @level8() call void @level8() call void @level8()
  ret void
}
define void @level8() {
  call void @level7() call void @level7() call void @level7() call void @level7()
  ret void
}
define void @level7() {
  call void @level6() call void @level6() call void @level6() call void @level6()
  ret void
}
define void @level6() {
  call void @level5() call void @level5() call void @level5() call void @level5()
  ret void
}
define void @level5() {
  call void @level4() call void @level4() call void @level4() call void @level4()
  ret void
}
define void @level4() {
  call void @level3() call void @level3() call void @level3() call void @level3()
  ret void
}
define void @level3() {
  call void @level2() call void @level2() call void @level2() call void @level2()
  ret void
}
define void @level2() {
  call void @level1() call void @level1() call void @level1() call void @level1()
  ret void
}
define void @level1() {
  call void @helper() call void @helper() call void @helper() call void @helper()
  ret void
}

; CHECK-DAG: attributes [[INLINE]] = { alwaysinline }
; CHECK-DAG: attributes [[NEVER]] = { noinline }
