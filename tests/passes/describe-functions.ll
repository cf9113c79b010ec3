; RUN: gfx1100 describe-functions | debug

; CHECK: define void @rebuilt() !dbg [[OUTER:![0-9]+]]
define void @rebuilt() {
  ret void, !dbg !DILocation(line: 7, scope: !4)
}

; CHECK: define void @from_the_library() {
define void @from_the_library() {
  ret void
}

; CHECK: !DILocation(line: 7, scope: {{.*}}, inlinedAt: [[CALL:![0-9]+]])
; CHECK: [[CALL]] = distinct !DILocation(line: 1, scope: [[OUTER]])

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !2, emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "a.cl", directory: "")
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "k", file: !2, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
