; RUN: sm_90 strip-debug-info
; RUN(WANTED): sm_90 strip-debug-info | debug

; CHECK:     ret void{{$}}
; CHECK-NOT: DISubprogram
; WANTED:    ret void, !dbg
define void @f() !dbg !4 {
  ret void, !dbg !DILocation(line: 2, scope: !4)
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !2, emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "a.cl", directory: "")
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "f", file: !2, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
