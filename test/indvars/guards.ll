; What calls of `llvm.experimental.guard` tell about counters.
; RUN: %opt -passes='loop-mssa(rust-indvars)' -S %s -o %t.after.ll
; RUN: FileCheck %s <%t.after.ll
;
; Both versions run, with a guard that fails as `fail` does.
; RUN: %list_cases
; RUN: opt -passes=lower-guard-intrinsic %s | %link_cases -o %t.before
; RUN: opt -passes=lower-guard-intrinsic %t.after.ll | %link_cases -o %t.after
; RUN: %t.before >%t.before.out && %t.after >%t.after.out && diff %t.before.out %t.after.out

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

declare void @use(i64)
declare void @fail() noreturn

; CHECK-LABEL: @on_entry_and_back_edge(
; CHECK:       @use1(i1 true)
define void @on_entry_and_back_edge(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  call void (i1, ...) @llvm.experimental.guard(i1 %enters) [ "deopt"() ]
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %inside = icmp slt i32 %i, %a
  call void @use1(i1 %inside)
  %next = add i32 %i, 1
  %stays = icmp slt i32 %next, %a
  call void (i1, ...) @llvm.experimental.guard(i1 %stays) [ "deopt"() ]
  br label %loop
}

; CHECK-LABEL: @entry_too_weak(
; CHECK:       @use1(i1 %inside)
define void @entry_too_weak(i32 %a, i32 %b) {
entry:
  %enters = icmp sge i32 %a, 0
  call void (i1, ...) @llvm.experimental.guard(i1 %enters) [ "deopt"() ]
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %inside = icmp slt i32 %i, %a
  call void @use1(i1 %inside)
  %next = add i32 %i, 1
  %stays = icmp slt i32 %next, %a
  call void (i1, ...) @llvm.experimental.guard(i1 %stays) [ "deopt"() ]
  br label %loop
}

; CHECK-LABEL: @earlier_in_block(
; CHECK:       @use1(i1 true)
; CHECK:       add nuw nsw i32 %i, 1
define void @earlier_in_block(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %a, %entry ], [ %next, %loop ]
  %is.small = icmp ult i32 %i, 64
  call void (i1, ...) @llvm.experimental.guard(i1 %is.small) [ "deopt"() ]
  %is.modest = icmp ult i32 %i, 100
  call void @use1(i1 %is.modest)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %b
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @later_in_block(
; CHECK:       @use1(i1 %is.modest)
; CHECK:       add i32 %i, 1
define void @later_in_block(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %a, %entry ], [ %next, %loop ]
  %is.modest = icmp ult i32 %i, 100
  call void @use1(i1 %is.modest)
  %next = add i32 %i, 1
  %is.small = icmp ult i32 %i, 64
  call void (i1, ...) @llvm.experimental.guard(i1 %is.small) [ "deopt"() ]
  %more = icmp ne i32 %next, %b
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @in_dominator(
; CHECK:       @use1(i1 true)
define void @in_dominator(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %a, %entry ], [ %next, %latch ]
  %is.small = icmp ult i32 %i, 64
  call void (i1, ...) @llvm.experimental.guard(i1 %is.small) [ "deopt"() ]
  %is.odd = trunc i32 %i to i1
  br i1 %is.odd, label %odd, label %latch
odd:
  br label %latch
latch:
  %is.modest = icmp ult i32 %i, 100
  call void @use1(i1 %is.modest)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %b
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @on_one_side(
; CHECK:       @use1(i1 %is.modest)
define void @on_one_side(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %a, %entry ], [ %next, %latch ]
  %is.small = icmp ult i32 %i, 64
  %is.odd = trunc i32 %i to i1
  br i1 %is.odd, label %odd, label %latch
odd:
  call void (i1, ...) @llvm.experimental.guard(i1 %is.small) [ "deopt"() ]
  br label %latch
latch:
  %is.modest = icmp ult i32 %i, 100
  call void @use1(i1 %is.modest)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %b
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define internal void @use1(i1 %value) {
  %wide = zext i1 %value to i64
  call void @use(i64 %wide)
  ret void
}

define void @__llvm_deoptimize() {
  call void @fail()
  unreachable
}
