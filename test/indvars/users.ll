; What is computed from counters. Each rule has a near miss, in its function or the next.
; RUN: %opt -passes='loop-mssa(rust-indvars)' -S %s | FileCheck %s
; RUN: %run_cases

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

declare void @use(i64)
declare void @fail() noreturn

; CHECK-LABEL: @compare_decided(
; CHECK:       @use1(i1 true)
define void @compare_decided(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = icmp slt i32 %i, %a
  call void @use1(i1 %x)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @compare_next_undecided(
; CHECK:       @use1(i1 %x)
define void @compare_next_undecided(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = add nsw i32 %i, 1
  %x = icmp slt i32 %j, %a
  call void @use1(i1 %x)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @compare_unsigned(
; CHECK:       icmp samesign ult i32 %i, 9
define void @compare_unsigned(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = icmp slt i32 %i, 9
  call void @use1(i1 %x)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @compare_stays_signed(
; CHECK:       icmp slt i32 %i, %b
define void @compare_stays_signed(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = icmp slt i32 %i, %b
  call void @use1(i1 %x)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @compare_below_minimum(
; CHECK:       @use1(i1 true)
define void @compare_below_minimum(i32 %a, i32 %b) {
entry:
  %less = icmp slt i32 %a, %b
  %n = select i1 %less, i32 %a, i32 %b
  %enters = icmp sgt i32 %n, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = icmp slt i32 %i, %b
  call void @use1(i1 %x)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @compare_below_maximum(
; CHECK:       @use1(i1 %x)
define void @compare_below_maximum(i32 %a, i32 %b) {
entry:
  %less = icmp slt i32 %a, %b
  %n = select i1 %less, i32 %b, i32 %a
  %enters = icmp sgt i32 %n, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = icmp slt i32 %i, %b
  call void @use1(i1 %x)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @compare_below_shifted(
; CHECK:       @use1(i1 true)
define void @compare_below_shifted(i32 %a, i32 %b) {
entry:
  %by = and i32 %b, 7
  %n = lshr i32 %a, %by
  %enters = icmp ne i32 %n, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = icmp ult i32 %i, %a
  call void @use1(i1 %x)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @compare_assumed(
; CHECK:       @use1(i1 true)
define void @compare_assumed(i32 %a, i32 %b) {
entry:
  %m = or i32 %a, 1
  %fits = icmp sle i32 %a, %m
  call void @llvm.assume(i1 %fits)
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = icmp slt i32 %i, %m
  call void @use1(i1 %x)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; An assumption after the loop says nothing in it: `use` may not return.
; CHECK-LABEL: @compare_assumed_later(
; CHECK:       @use1(i1 %x)
define void @compare_assumed_later(i32 %b, i32 %a) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = icmp slt i32 %i, %b
  call void @use1(i1 %x)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %exit
exit:
  %fits = icmp sle i32 %a, %b
  call void @llvm.assume(i1 %fits)
  br label %end
end:
  ret void
}

; The first iteration has passed no test, and the others have.
; CHECK-LABEL: @compare_unguarded(
; CHECK:       @use1(i1 true)
define void @compare_unguarded(i32 %a, i32 %b) {
entry:
  %n = and i32 %a, 255
  %m = add i32 %n, 9
  br label %loop
loop:
  %i = phi i32 [ 5, %entry ], [ %next, %loop ]
  %x = icmp ult i32 %i, %m
  call void @use1(i1 %x)
  %next = add nsw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @compare_unguarded_first(
; CHECK:       @use1(i1 %x)
define void @compare_unguarded_first(i32 %a, i32 %b) {
entry:
  %n = and i32 %a, 255
  %m = add i32 %n, 5
  br label %loop
loop:
  %i = phi i32 [ 5, %entry ], [ %next, %loop ]
  %x = icmp ult i32 %i, %m
  call void @use1(i1 %x)
  %next = add nsw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The counter wraps, but the test on the back edge stops it there.
; CHECK-LABEL: @compare_wrapping(
; CHECK:       @use1(i1 true)
define void @compare_wrapping(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, %b
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ %a, %entry ], [ %next, %loop ]
  %x = icmp sgt i32 %i, %b
  call void @use1(i1 %x)
  %next = add i32 %i, 1
  %more = icmp sgt i32 %next, %b
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @compare_hoisted(
; CHECK:       [[FIRST:%.*]] = icmp ult i32 %{{.*}}, %b
; CHECK:       loop:
; CHECK:       br i1 [[FIRST]]
define void @compare_hoisted(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ %a, %entry ], [ %next, %latch ]
  %j = add i32 %i, -1
  %x = icmp ult i32 %j, %b
  br i1 %x, label %latch, label %fail
latch:
  call void @use32(i32 %i)
  %next = add i32 %i, -1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %end
end:
  ret void
fail:
  call void @fail()
  unreachable
}

; CHECK-LABEL: @compare_not_hoisted(
; CHECK:       loop:
; CHECK:       icmp ugt i32 %j, %b
define void @compare_not_hoisted(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ %a, %entry ], [ %next, %latch ]
  %j = add i32 %i, -1
  %x = icmp ugt i32 %j, %b
  br i1 %x, label %latch, label %fail
latch:
  call void @use32(i32 %i)
  %next = add i32 %i, -1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %end
end:
  ret void
fail:
  call void @fail()
  unreachable
}

; CHECK-LABEL: @remainder_removed(
; CHECK-NOT:   rem i32
; CHECK:       @use32(i32 %i)
define void @remainder_removed(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = srem i32 %i, %a
  call void @use32(i32 %x)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @remainder_selected(
; CHECK:       select i1 %{{.*}}, i32 0, i32 %j
define void @remainder_selected(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = add nsw i32 %i, 1
  %x = srem i32 %j, %a
  call void @use32(i32 %x)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @division_unsigned(
; CHECK:       udiv i32 %i, 7
; CHECK:       sdiv i32 %i, -7
define void @division_unsigned(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = sdiv i32 %i, 7
  call void @use32(i32 %x)
  %y = sdiv i32 %i, -7
  call void @use32(i32 %y)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @addend_skipped(
; CHECK:       lshr i32 %i, 2
; CHECK:       lshr i32 %k, 2
define void @addend_skipped(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = add i32 %i, 1
  %x = lshr i32 %j, 2
  call void @use32(i32 %x)
  %k = add i32 %i, 2
  %y = lshr i32 %k, 2
  call void @use32(i32 %y)
  %next = add nsw i32 %i, 2
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @shift_exact(
; CHECK:       lshr exact i32 %j, 2
; CHECK:       lshr i32 %j, 4
define void @shift_exact(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = shl i32 %i, 3
  %x = lshr i32 %j, 2
  call void @use32(i32 %x)
  %y = lshr i32 %j, 4
  call void @use32(i32 %y)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @identity(
; CHECK:       @use32(i32 %i)
; CHECK:       and i32 %i, 127
define void @identity(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = and i32 %i, 255
  call void @use32(i32 %x)
  %y = and i32 %i, 127
  call void @use32(i32 %y)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 200
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @minimum(
; CHECK:       @use32(i32 %i)
; CHECK:       @llvm.smin.i32(i32 %i, i32 %b)
define void @minimum(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = call i32 @llvm.smin.i32(i32 %i, i32 %a)
  call void @use32(i32 %x)
  %y = call i32 @llvm.smin.i32(i32 %i, i32 %b)
  call void @use32(i32 %y)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @distance_invariant(
; CHECK:       @use32(i32 %b)
define void @distance_invariant(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ %b, %entry ], [ %j.next, %loop ]
  %x = sub i32 %j, %i
  call void @use32(i32 %x)
  %j.next = add i32 %j, 1
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @low_bits_invariant(
; CHECK:       loop:
; CHECK-NOT:   and i32 %i, 15
; CHECK:       and i32 %i, 31
define void @low_bits_invariant(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ %b, %entry ], [ %next, %loop ]
  %x = and i32 %i, 15
  call void @use32(i32 %x)
  %y = and i32 %i, 31
  call void @use32(i32 %y)
  %next = add nsw i32 %i, 16
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @no_wrap(
; CHECK:       add nuw nsw i32 %i, 1
; CHECK:       add nuw i32 %i, 2
define void @no_wrap(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = add i32 %i, 1
  call void @use32(i32 %x)
  %y = add i32 %i, 2
  call void @use32(i32 %y)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @checked_step(
; CHECK-NOT:   with.overflow
; CHECK:       br i1 false
define void @checked_step(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %i, i32 1)
  %x = extractvalue { i32, i1 } %pair, 1
  br i1 %x, label %fail, label %latch
latch:
  call void @use32(i32 %i)
  %next = extractvalue { i32, i1 } %pair, 0
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
fail:
  call void @fail()
  unreachable
}

; CHECK-LABEL: @checked_step_may_overflow(
; CHECK:       with.overflow
; CHECK:       %next = extractvalue
define void @checked_step_may_overflow(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %i, i32 2)
  %x = extractvalue { i32, i1 } %pair, 1
  br i1 %x, label %fail, label %latch
latch:
  call void @use32(i32 %i)
  %next = extractvalue { i32, i1 } %pair, 0
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
fail:
  call void @fail()
  unreachable
}

; CHECK-LABEL: @saturation(
; CHECK:       sub nuw i32 %a, %i
; CHECK:       @llvm.usub.sat.i32(i32 %b
define void @saturation(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = call i32 @llvm.usub.sat.i32(i32 %a, i32 %i)
  call void @use32(i32 %x)
  %y = call i32 @llvm.usub.sat.i32(i32 %b, i32 %i)
  call void @use32(i32 %y)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @truncation_removed(
; CHECK-NOT:   trunc i32 %i
; CHECK:       icmp eq i32 %i,
define void @truncation_removed(i32 %a, i32 %b) {
entry:
  %c = trunc i32 %b to i8
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = trunc i32 %i to i8
  %x = icmp eq i8 %j, %c
  call void @use1(i1 %x)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 256
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @truncation_stays(
; CHECK:       icmp eq i8 %j, %c
define void @truncation_stays(i32 %a, i32 %b) {
entry:
  %c = trunc i32 %b to i8
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = trunc i32 %i to i8
  %x = icmp eq i8 %j, %c
  call void @use1(i1 %x)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 257
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A `double` holds every `i32`, and a `float` does not.
; CHECK-LABEL: @float_skipped(
; CHECK:       @use32(i32 %i)
; CHECK:       fptosi float
define void @float_skipped(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %d = sitofp i32 %i to double
  %x = fptosi double %d to i32
  call void @use32(i32 %x)
  %f = sitofp i32 %i to float
  %y = fptosi float %f to i32
  call void @use32(i32 %y)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; The comparison has been noted when its operand, the remainder, is replaced.
; CHECK-LABEL: @operand_replaced(
; CHECK:       urem i32
define void @operand_replaced(i32 %a, i32 %b) {
entry:
  %slot = alloca i8
  store i8 5, ptr %slot
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %n = load volatile i8, ptr %slot
  %d = zext i8 %n to i32
  %j = zext i8 %i to i32
  %r = srem i32 %j, %d
  %x = icmp slt i32 %r, %b
  br i1 %x, label %latch, label %fail
latch:
  call void @use32(i32 %r)
  %next = add i8 %i, 1
  %more = icmp ne i32 %a, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
fail:
  call void @fail()
  unreachable
}

; `i - 1` wraps only when its comparison does not count.
; CHECK-LABEL: @hoisted_where_needed(
; CHECK:       icmp ult i32 %{{.*}}, %b
; CHECK:       loop:
; CHECK-NOT:   icmp ult
; CHECK:       exit:
define void @hoisted_where_needed(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %a, %entry ], [ %next, %latch ]
  %is.left = icmp ne i32 %i, 0
  %index = add i32 %i, -1
  %fits = icmp ult i32 %index, %b
  %both = select i1 %is.left, i1 %fits, i1 false
  br i1 %both, label %latch, label %exit
latch:
  call void @use32(i32 %i)
  %next = add i32 %i, -1
  br label %loop
exit:
  ret void
}

; CHECK-LABEL: @needed_after_wrap(
; CHECK:       loop:
; CHECK:       icmp ult i32 %index, %b
define void @needed_after_wrap(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %a, %entry ], [ %next, %latch ]
  %is.left = icmp ne i32 %i, 7
  %index = add i32 %i, -1
  %fits = icmp ult i32 %index, %b
  %both = select i1 %is.left, i1 %fits, i1 false
  br i1 %both, label %latch, label %exit
latch:
  call void @use32(i32 %i)
  %next = add i32 %i, -1
  br label %loop
exit:
  ret void
}

; CHECK-LABEL: @needed_first(
; CHECK:       loop:
; CHECK:       icmp ult i32 %index, %b
define void @needed_first(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %a, %entry ], [ %next, %latch ]
  %is.left = icmp ne i32 %i, 0
  %index = add i32 %i, -1
  %fits = icmp ult i32 %index, %b
  %both = select i1 %fits, i1 %is.left, i1 false
  br i1 %both, label %latch, label %exit
latch:
  call void @use32(i32 %i)
  %next = add i32 %i, -1
  br label %loop
exit:
  ret void
}

; CHECK-LABEL: @above_maximum(
; CHECK:       @use1(i1 true)
define void @above_maximum(i32 %a, i32 %b) {
entry:
  %bound = call i32 @llvm.smax.i32(i32 %a, i32 %b)
  %enters = icmp sgt i32 5, %bound
  br i1 %enters, label %loop, label %exit
loop:
  %i = phi i32 [ 5, %entry ], [ %next, %loop ]
  %above = icmp sgt i32 %i, %a
  call void @use1(i1 %above)
  %next = add i32 %i, 1
  %more = icmp sgt i32 %next, %bound
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @above_minimum(
; CHECK:       @use1(i1 %above)
define void @above_minimum(i32 %a, i32 %b) {
entry:
  %bound = call i32 @llvm.smin.i32(i32 %a, i32 %b)
  %enters = icmp sgt i32 5, %bound
  br i1 %enters, label %loop, label %exit
loop:
  %i = phi i32 [ 5, %entry ], [ %next, %loop ]
  %above = icmp sgt i32 %i, %a
  call void @use1(i1 %above)
  %next = add i32 %i, 1
  %more = icmp sgt i32 %next, %bound
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @joined_start(
; CHECK:       @use1(i1 false)
define void @joined_start(i32 %a, i32 %b) {
entry:
  %n = and i32 %a, 255
  %less = add nsw i32 %n, -1
  %is.odd = trunc i32 %b to i1
  br i1 %is.odd, label %odd, label %join
odd:
  br label %join
join:
  %start = phi i32 [ %n, %entry ], [ %less, %odd ]
  %is.empty = icmp eq i32 %n, 0
  br i1 %is.empty, label %exit, label %loop
loop:
  %i = phi i32 [ %start, %join ], [ %next, %loop ]
  %is.negative = icmp slt i32 %i, 0
  call void @use1(i1 %is.negative)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 9
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @joined_start_negative(
; CHECK:       @use1(i1 %is.negative)
define void @joined_start_negative(i32 %a, i32 %b) {
entry:
  %n = and i32 %a, 255
  %less = add nsw i32 %n, -2
  %is.odd = trunc i32 %b to i1
  br i1 %is.odd, label %odd, label %join
odd:
  br label %join
join:
  %start = phi i32 [ %n, %entry ], [ %less, %odd ]
  %is.empty = icmp eq i32 %n, 0
  br i1 %is.empty, label %exit, label %loop
loop:
  %i = phi i32 [ %start, %join ], [ %next, %loop ]
  %is.negative = icmp slt i32 %i, 0
  call void @use1(i1 %is.negative)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 9
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @starts_where_another_ended(
; CHECK:       @use1(i1 true)
define void @starts_where_another_ended(i32 %a, i32 %b) {
entry:
  %n = and i32 %a, 255
  br label %first
first:
  %j = phi i32 [ 0, %entry ], [ %j.next, %first ]
  call void @use32(i32 %j)
  %j.next = add i32 %j, 1
  %goes.on = icmp ult i32 %j, %n
  br i1 %goes.on, label %first, label %between
between:
  br label %loop
loop:
  %i = phi i32 [ %j, %between ], [ %next, %loop ]
  %is.early = icmp sle i32 %i, 255
  call void @use1(i1 %is.early)
  %next = add nsw i32 %i, -1
  %more = icmp sgt i32 %next, %b
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @starts_later(
; CHECK:       @use1(i1 %is.early)
define void @starts_later(i32 %a, i32 %b) {
entry:
  %n = and i32 %a, 256
  br label %first
first:
  %j = phi i32 [ 0, %entry ], [ %j.next, %first ]
  call void @use32(i32 %j)
  %j.next = add i32 %j, 1
  %goes.on = icmp ult i32 %j, %n
  br i1 %goes.on, label %first, label %between
between:
  br label %loop
loop:
  %i = phi i32 [ %j, %between ], [ %next, %loop ]
  %is.early = icmp sle i32 %i, 255
  call void @use1(i1 %is.early)
  %next = add nsw i32 %i, -1
  %more = icmp sgt i32 %next, %b
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @address_invariant(
; CHECK:       loop:
; CHECK-NOT:   getelementptr
; CHECK:       exit:
define void @address_invariant(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %forth = getelementptr i32, ptr null, i32 %i
  %minus = sub nsw i32 0, %i
  %back = getelementptr i32, ptr %forth, i32 %minus
  %number = ptrtoint ptr %back to i64
  call void @use(i64 %number)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 16
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @address_moves(
; CHECK:       loop:
; CHECK:       %back = getelementptr
define void @address_moves(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %forth = getelementptr i32, ptr null, i32 %i
  %minus = sub nsw i32 0, %i
  %back = getelementptr i16, ptr %forth, i32 %minus
  %number = ptrtoint ptr %back to i64
  call void @use(i64 %number)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 16
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @both_negative(
; CHECK:       icmp samesign ult i32 %i, -4
define void @both_negative(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ -9, %entry ], [ %next, %loop ]
  %is.low = icmp slt i32 %i, -4
  call void @use1(i1 %is.low)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @one_changes_sign(
; CHECK:       icmp slt i32 %i, -4
define void @one_changes_sign(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ -9, %entry ], [ %next, %loop ]
  %is.low = icmp slt i32 %i, -4
  call void @use1(i1 %is.low)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 2
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @wide_non_negative(
; CHECK:       icmp sgt i128 %i, -1
; CHECK:       icmp samesign ugt i128 %i, 2
define void @wide_non_negative(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i128 [ 9, %entry ], [ %next, %body ]
  %enters = icmp sgt i128 %i, -1
  br i1 %enters, label %body, label %exit
body:
  %is.high = icmp sgt i128 %i, 2
  call void @use1(i1 %is.high)
  %next = add nsw i128 %i, -1
  br label %loop
exit:
  ret void
}

; CHECK-LABEL: @same_operation(
; CHECK:       @use1(i1 true)
; CHECK:       @use1(i1 %differs)
define void @same_operation(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = mul i32 %i, %a
  %y = mul i32 %i, %a
  %z = mul i32 %i, %b
  %same = icmp sle i32 %x, %y
  call void @use1(i1 %same)
  %differs = icmp ne i32 %x, %z
  call void @use1(i1 %differs)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 9
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @float_compared(
; CHECK:       icmp samesign ult i32 %i, 5
; CHECK:       fcmp olt float %x, 5.5
define void @float_compared(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = sitofp i32 %i to float
  %whole = fcmp olt float %x, 5.0
  call void @use1(i1 %whole)
  %half = fcmp olt float %x, 5.5
  call void @use1(i1 %half)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 9
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @float_rounds(
; CHECK:       fcmp oeq
define void @float_rounds(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 16777210, %entry ], [ %next, %loop ]
  %x = sitofp i32 %i to float
  %is.there = fcmp oeq float %x, 16777216.0
  call void @use1(i1 %is.there)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 16777220
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define internal void @use1(i1 %value) {
  %wide = zext i1 %value to i64
  call void @use(i64 %wide)
  ret void
}

define internal void @use32(i32 %value) {
  %wide = zext i32 %value to i64
  call void @use(i64 %wide)
  ret void
}
