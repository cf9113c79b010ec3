; RUN: x86-64-v3 show-variables | debug
; RUN(GPU): sm_90 show-variables | debug

; CHECK: call i64 @_Z13get_global_idj(i32 0)
; CHECK: store volatile i32 1, ptr %named
; CHECK: store i32 2, ptr %temporary
; CHECK: !DILocalVariable(name: "global_id"
; GPU-NOT: volatile
define internal void @f.own() !dbg !4 {
  %named = alloca i32
  %temporary = alloca i32
    #dbg_declare(ptr %named, !5, !DIExpression(), !DILocation(line: 2, scope: !4))
  store i32 1, ptr %named
  store i32 2, ptr %temporary
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !2, emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "a.cl", directory: "")
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "f", file: !2, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocalVariable(name: "x", scope: !4, type: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
