; The counters themselves: widened, merged, removed, or made integers.
; RUN: %opt -passes='loop-mssa(rust-indvars)' -S %s | FileCheck %s
; RUN: %run_cases

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

declare void @use(i64)

; CHECK-LABEL: @widen_signed(
; CHECK:       %i = phi i64
; CHECK-NOT:   sext
; CHECK:       @use(i64 %i)
; CHECK:       add nsw i64 %i, 1
define void @widen_signed(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ %b, %entry ], [ %next, %loop ]
  %x = sext i32 %i to i64
  call void @use(i64 %x)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @widen_unsigned(
; CHECK:       %i = phi i64
; CHECK-NOT:   zext
; CHECK:       @use(i64 %i)
define void @widen_unsigned(i32 %a, i32 %b) {
entry:
  %enters = icmp ult i32 %b, %a
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ %b, %entry ], [ %next, %loop ]
  %x = zext i32 %i to i64
  call void @use(i64 %x)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @widen_may_wrap(
; CHECK:       %i = phi i32
; CHECK:       sext i32 %i
define void @widen_may_wrap(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ %b, %entry ], [ %next, %loop ]
  %x = sext i32 %i to i64
  call void @use(i64 %x)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @widen_arithmetic(
; CHECK:       %j = add nsw i64 %i,
; CHECK:       @use(i64 %j)
; CHECK:       %k = add i32
; CHECK:       sext i32 %k
define void @widen_arithmetic(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = add nsw i32 %i, %b
  %x = sext i32 %j to i64
  call void @use(i64 %x)
  %k = add i32 %i, %b
  %y = sext i32 %k to i64
  call void @use(i64 %y)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @widen_variable_step(
; CHECK:       %i = phi i64
; CHECK:       add nsw i64 %i, %
define void @widen_variable_step(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = sext i32 %i to i64
  call void @use(i64 %x)
  %next = add nsw i32 %i, %b
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; `while (n--)`: the step wraps only on the way out.
; CHECK-LABEL: @widen_after_test(
; CHECK:       %i = phi i64
; CHECK:       body:
; CHECK:       @use(i64 %next)
define void @widen_after_test(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %a, %entry ], [ %next, %body ]
  %next = add i32 %i, -1
  %done = icmp eq i32 %i, 0
  br i1 %done, label %exit, label %body
body:
  %x = zext i32 %next to i64
  call void @use(i64 %x)
  br label %loop
exit:
  %last = zext i32 %next to i64
  call void @use(i64 %last)
  ret void
}

; CHECK-LABEL: @widen_after_other_test(
; CHECK:       %i = phi i32
; CHECK:       zext i32 %next
define void @widen_after_other_test(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %a, %entry ], [ %next, %body ]
  %next = add i32 %i, -1
  %done = icmp eq i32 %i, %b
  br i1 %done, label %exit, label %body
body:
  %x = zext i32 %next to i64
  call void @use(i64 %x)
  br label %loop
exit:
  %last = zext i32 %next to i64
  call void @use(i64 %last)
  ret void
}

; CHECK-LABEL: @congruent(
; CHECK:       @use32(i32 [[I:%.*]])
; CHECK:       @use32(i32 [[I]])
define void @congruent(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %j.next, %loop ]
  call void @use32(i32 %i)
  call void @use32(i32 %j)
  %j.next = add nsw i32 %j, 1
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @not_congruent(
; CHECK:       @use32(i32 %i)
; CHECK:       @use32(i32 %j)
define void @not_congruent(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 1, %entry ], [ %j.next, %loop ]
  call void @use32(i32 %i)
  call void @use32(i32 %j)
  %j.next = add nsw i32 %j, 1
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @congruent_once_widened(
; CHECK:       phi i64
; CHECK-NOT:   phi
; CHECK:       @use(i64 [[I:%.*]])
; CHECK:       @use(i64 [[I]])
define void @congruent_once_widened(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ %b, %entry ], [ %next, %loop ]
  %j = phi i32 [ %b, %entry ], [ %j.next, %loop ]
  %x = sext i32 %i to i64
  call void @use(i64 %x)
  %y = sext i32 %j to i64
  call void @use(i64 %y)
  %j.next = add nsw i32 %j, 1
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @lagging(
; CHECK-NOT:   %j = phi
; CHECK:       sub {{.*}}nsw i32 %i, 1
define void @lagging(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %i, %loop ]
  call void @use32(i32 %j)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @not_lagging(
; CHECK:       %j = phi
define void @not_lagging(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 2, %entry ], [ %next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %i, %loop ]
  call void @use32(i32 %j)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @constant_phi(
; CHECK:       @use32(i32 %b)
define void @constant_phi(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ %b, %entry ], [ %j, %loop ]
  call void @use32(i32 %j)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @runs_once(
; CHECK-NOT:   phi
; CHECK:       @use32(i32 5)
define void @runs_once(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 5, %entry ], [ %next, %loop ]
  call void @use32(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 6
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @runs_twice(
; CHECK:       @use32(i32 %i)
define void @runs_twice(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 5, %entry ], [ %next, %loop ]
  call void @use32(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 7
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @unused_phi(
; CHECK-NOT:   %j
; CHECK:       ret void
define void @unused_phi(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ %b, %entry ], [ %j.next, %loop ]
  call void @use32(i32 %i)
  %j.next = mul i32 %j, 3
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @float_counter(
; CHECK:       phi i{{32|64}}
; CHECK-NOT:   fadd
; CHECK-NOT:   fcmp
; CHECK:       ret void
define void @float_counter(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi double [ 0.0, %entry ], [ %next, %loop ]
  %x = fptosi double %i to i64
  call void @use(i64 %x)
  %next = fadd double %i, 2.0
  %more = fcmp olt double %next, 99.0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @float_fraction(
; CHECK:       phi double
define void @float_fraction(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi double [ 0.0, %entry ], [ %next, %loop ]
  %x = fptosi double %i to i64
  call void @use(i64 %x)
  %next = fadd double %i, 0.5
  %more = fcmp olt double %next, 99.0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @step_in_parts(
; CHECK-NOT:   %k = phi
; CHECK:       @use32(i32 %j)
; CHECK:       @use32(i32 %j)
define void @step_in_parts(i32 %a, i32 %b) {
entry:
  %step = add i32 %a, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %j.next, %loop ]
  %k = phi i32 [ 0, %entry ], [ %k.next, %loop ]
  call void @use32(i32 %j)
  call void @use32(i32 %k)
  %j.next = add i32 %j, %step
  %half = add i32 %k, %a
  %k.next = add i32 %half, 1
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 9
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @other_step_in_parts(
; CHECK:       @use32(i32 %k)
define void @other_step_in_parts(i32 %a, i32 %b) {
entry:
  %step = add i32 %a, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %j.next, %loop ]
  %k = phi i32 [ 0, %entry ], [ %k.next, %loop ]
  call void @use32(i32 %j)
  call void @use32(i32 %k)
  %j.next = add i32 %j, %step
  %half = add i32 %k, %a
  %k.next = add i32 %half, 2
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 9
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; `j` would be poison where `k` is not.
; CHECK-LABEL: @step_may_be_poison(
; CHECK:       @use32(i32 %k)
define void @step_may_be_poison(i32 %a, i32 %b) {
entry:
  %step = add nsw i32 %a, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %j.next, %loop ]
  %k = phi i32 [ 0, %entry ], [ %k.next, %loop ]
  call void @use32(i32 %j)
  call void @use32(i32 %k)
  %j.next = add i32 %j, %step
  %half = add i32 %k, %a
  %k.next = add i32 %half, 1
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 9
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; `k` stays, as `j` would be poison with `b`.
; CHECK-LABEL: @start_written_twice(
; CHECK:       @use32(i32 %k)
; CHECK:       @use32(i32 %k)
define void @start_written_twice(i32 %a, i32 %b) {
entry:
  %more.than = add i32 %a, %b
  %same = sub i32 %more.than, %b
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ %same, %entry ], [ %j.next, %loop ]
  %k = phi i32 [ %a, %entry ], [ %k.next, %loop ]
  call void @use32(i32 %j)
  call void @use32(i32 %k)
  %j.next = add i32 %j, 3
  %k.next = add i32 %k, 3
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 9
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; An overflow of `j` would be UB, so `i` has none.
; CHECK-LABEL: @twin_promises(
; CHECK:       loop:
; CHECK-NOT:   sext
; CHECK:       exit:
define void @twin_promises(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %j.next, %loop ]
  %next = add i32 %i, 1
  %j.next = add nsw i32 %j, 1
  %j.wide = sext i32 %j.next to i64
  call void @use(i64 noundef %j.wide)
  %wide = sext i32 %next to i64
  call void @use(i64 %wide)
  %more = icmp slt i32 %i, %a
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @twin_promises_nothing(
; CHECK:       loop:
; CHECK:       sext i32
; CHECK:       exit:
define void @twin_promises_nothing(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %j.next, %loop ]
  %next = add i32 %i, 1
  %j.next = add nsw i32 %j, 1
  %j.wide = sext i32 %j.next to i64
  call void @use(i64 %j.wide)
  %wide = sext i32 %next to i64
  call void @use(i64 %wide)
  %more = icmp slt i32 %i, %a
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @ends_by_wrapping(
; CHECK:       %i = phi i64
; CHECK:       icmp ne i64 %next, 0
define void @ends_by_wrapping(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i8 [ -14, %entry ], [ %next, %loop ]
  %wide = sext i8 %i to i64
  call void @use(i64 %wide)
  %next = add i8 %i, 1
  %more = icmp ugt i8 %next, 50
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @goes_past_wrap(
; CHECK:       %i = phi i8
define void @goes_past_wrap(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i8 [ -14, %entry ], [ %next, %loop ]
  %wide = sext i8 %i to i64
  call void @use(i64 %wide)
  %next = add i8 %i, 1
  %more = icmp uge i8 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @extension_unused(
; CHECK:       %i = phi i32
define void @extension_unused(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = sext i32 %i to i64
  call void @use32(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define internal void @use32(i32 %value) {
  %wide = zext i32 %value to i64
  call void @use(i64 %wide)
  ret void
}
