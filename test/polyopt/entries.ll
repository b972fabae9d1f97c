; A nest that is entered from two blocks gets a preheader from the clean-up, and is then modelled.
; RUN: %opt -passes='rust-polyopt-unswap,rust-clean-up,rust-polyopt<always>' -pass-remarks{,-missed}=rust- \
; RUN:   -disable-output %s 2>&1 | FileCheck %s --implicit-check-not='no block leads'
; RUN: %opt -passes='rust-clean-up,rust-polyopt<always>' -pass-remarks-missed=rust- -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=ALONE
; CHECK: modelled a loop nest of depth 2
; ALONE: no block leads into this loop

declare void @prepare()

define void @two_ways_in(ptr %a, i1 %is_ready) {
entry:
  br i1 %is_ready, label %column, label %first
first:
  call void @prepare()
  br label %column
column:
  %j = phi i64 [ 0, %entry ], [ 0, %first ], [ %right, %latch ]
  br label %cell
cell:
  %i = phi i64 [ 0, %column ], [ %below, %cell ]
  %at = getelementptr [500 x double], ptr %a, i64 %i, i64 %j
  store double 1.0, ptr %at
  %below = add i64 %i, 1
  %goes_down = icmp ult i64 %below, 400
  br i1 %goes_down, label %cell, label %latch
latch:
  %right = add i64 %j, 1
  %goes_right = icmp ult i64 %right, 400
  br i1 %goes_right, label %column, label %exit
exit:
  ret void
}
