; RUN: sm_90 mark-small-loops

define ptx_kernel void @loops(ptr addrspace(1) %in, i32 %n) {
entry:
  br label %loads

; A small, bounded loop that loads is marked for eight copies.
; CHECK: br i1 %a_more, label %loads, label %unbounded, !llvm.loop [[MARKED:![0-9]+]]
loads:
  %a = phi i32 [ 0, %entry ], [ %a_next, %loads ]
  %a_value = load i32, ptr addrspace(1) %in
  %a_next = add nuw i32 %a, 1
  %a_more = icmp ult i32 %a_next, 1000
  br i1 %a_more, label %loads, label %unbounded

; One whose trip count may be anything is left alone.
; CHECK: br i1 %b_more, label %unbounded, label %waits{{$}}
unbounded:
  %b = phi i32 [ 0, %loads ], [ %b_next, %unbounded ]
  %b_value = load i32, ptr addrspace(1) %in
  %b_next = add nuw i32 %b, 1
  %b_more = icmp ult i32 %b_next, %n
  br i1 %b_more, label %unbounded, label %waits

; So is one with a barrier, which no load could cross.
; CHECK: br i1 %c_more, label %waits, label %computes{{$}}
waits:
  %c = phi i32 [ 0, %unbounded ], [ %c_next, %waits ]
  %c_value = load i32, ptr addrspace(1) %in
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %c_next = add nuw i32 %c, 1
  %c_more = icmp ult i32 %c_next, 1000
  br i1 %c_more, label %waits, label %computes

; So is one with a fixed trip count and no load.
; CHECK: br i1 %d_more, label %computes, label %forbidden{{$}}
computes:
  %d = phi i32 [ 0, %waits ], [ %d_next, %computes ]
  %d_next = add nuw i32 %d, 1
  %d_more = icmp ult i32 %d_next, 1000
  br i1 %d_more, label %computes, label %forbidden

; The program's own pragma stands.
; CHECK: br i1 %e_more, label %forbidden, label %done, !llvm.loop [[PRAGMA:![0-9]+]]
forbidden:
  %e = phi i32 [ 0, %computes ], [ %e_next, %forbidden ]
  %e_value = load i32, ptr addrspace(1) %in
  %e_next = add nuw i32 %e, 1
  %e_more = icmp ult i32 %e_next, 1000
  br i1 %e_more, label %forbidden, label %done, !llvm.loop !0

done:
  ret void
}

; CHECK: [[MARKED]] = distinct !{[[MARKED]], [[COUNT:![0-9]+]]}
; CHECK: [[COUNT]] = !{!"llvm.loop.unroll.count", i32 8}
; CHECK: [[PRAGMA]] = distinct !{[[PRAGMA]], [[DISABLE:![0-9]+]]}
; CHECK: [[DISABLE]] = !{!"llvm.loop.unroll.disable"}
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}}
