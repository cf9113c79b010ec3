; RUN: sm_90 hide-kernel-stubs

; CHECK: call void @__clang_ocl_kern_imp_k(){{$}}
define ptx_kernel void @k() !dbg !4 {
  call void @__clang_ocl_kern_imp_k(), !dbg !DILocation(line: 1, scope: !4)
  ret void
}

; CHECK: define void @__clang_ocl_kern_imp_k() !dbg [[BODY:![0-9]+]]
define void @__clang_ocl_kern_imp_k() !dbg !5 {
  ret void, !dbg !DILocation(line: 2, scope: !5)
}

; A kernel that has its body itself keeps its description.
; CHECK: @whole() !dbg
define ptx_kernel void @whole() !dbg !6 {
  ret void
}

; CHECK: [[BODY]] = distinct !DISubprogram(name: "k"

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !2, emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "a.cl", directory: "")
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "k", file: !2, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "__clang_ocl_kern_imp_k", file: !2, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!6 = distinct !DISubprogram(name: "whole", file: !2, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
