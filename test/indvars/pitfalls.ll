; Mistakes that compilers have shipped in passes like this one.
; RUN: %opt -passes='loop-mssa(rust-indvars)' -S %s | FileCheck %s
; RUN: %run_cases

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

declare void @use(i64)
declare void @fail() noreturn

; Merged counters keep only the flags that both have.
; CHECK-LABEL: @merged_flags(
; CHECK-NOT:   nsw
; CHECK:       add i8 %{{.*}}, 1
; CHECK-NOT:   add
; CHECK:       ret void
define void @merged_flags(i32 %a, i32 %b) {
entry:
  %c = trunc i32 %b to i8
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %j = phi i8 [ 0, %entry ], [ %j.next, %loop ]
  call void @use8(i8 %j)
  %k = icmp eq i32 %a, 0
  %x = select i1 %k, i8 %j, i8 0
  %y = icmp eq i8 %x, %c
  %unused = select i1 false, i8 %i, i8 0
  call void @use8(i8 %unused)
  %next = add nsw i8 %i, 1
  %j.next = add i8 %j, 1
  %more = xor i1 %y, true
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; An increment that gains a use loses the flags that may not hold.
; CHECK-LABEL: @increment_gains_use(
; CHECK:       %j.next = add nuw i8 %j, 1
; CHECK:       icmp ne i8 %j.next, -56
define void @increment_gains_use(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 200, %entry ], [ %next, %loop ]
  %j = phi i8 [ 0, %entry ], [ %j.next, %loop ]
  %keep = icmp ult i8 %j, 100
  %x = select i1 %keep, i8 %j, i8 0
  store i8 %x, ptr %p
  %j.next = add nsw i8 %j, 1
  %next = add i8 %i, -1
  %more = icmp ugt i8 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A comparison that changes width loses `samesign`.
; CHECK-LABEL: @samesign_widened(
; CHECK:       icmp ult i64 %i,
define void @samesign_widened(i32 %a, i32 %b, i32 %c) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ %c, %entry ], [ %next, %loop ]
  %x = sext i32 %i to i64
  call void @use(i64 %x)
  %y = icmp samesign ult i32 %i, %b
  call void @use1(i1 %y)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; Both operands are the counter, and each is extended as was proved.
; CHECK-LABEL: @both_operands(
; CHECK:       %j = mul nsw i64 %i, %i
; CHECK:       @use(i64 %j)
; CHECK:       zext i32 %{{.*}} to i64
define void @both_operands(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ %b, %entry ], [ %next, %loop ]
  %j = mul nsw i32 %i, %i
  %x = sext i32 %j to i64
  call void @use(i64 %x)
  %k = add nsw i32 %i, %i
  %y = zext i32 %k to i64
  call void @use(i64 %y)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; What holds in one branch is no fact about the same sum elsewhere.
; CHECK-LABEL: @flag_of_one_place(
; CHECK:       %x = add nuw nsw i8 %i, 100
; CHECK:       %y = add i8 %i, 100
; CHECK:       sext i8 %y
define void @flag_of_one_place(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %small = icmp ult i8 %i, 20
  br i1 %small, label %then, label %latch
then:
  %x = add i8 %i, 100
  call void @use8(i8 %x)
  br label %latch
latch:
  %y = add i8 %i, 100
  %z = sext i8 %y to i64
  call void @use(i64 %z)
  %next = add i8 %i, 1
  %more = icmp ne i8 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A `float` stands still at 2^24, so the value after the last must be exact too.
; CHECK-LABEL: @float_exact(
; CHECK-NOT:   fadd
; CHECK:       ret void
define void @float_exact(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi float [ 16777200.0, %entry ], [ %next, %loop ]
  %x = fptosi float %i to i64
  call void @use(i64 %x)
  %next = fadd float %i, 1.0
  %more = fcmp olt float %next, 16777216.0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @float_inexact(
; CHECK:       fadd float
define void @float_inexact(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi float [ 16777200.0, %entry ], [ %next, %loop ]
  %x = fptosi float %i to i64
  call void @use(i64 %x)
  %next = fadd float %i, 1.0
  %more = fcmp ole float %next, 16777216.0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The guard against a zero divisor is in the loop, so the last value is not computed before it.
; CHECK-LABEL: @divisor_guarded(
; CHECK-NOT:   udiv i32 %a, %b
; CHECK:       latch:
; CHECK:       udiv i32 %a, %b
define void @divisor_guarded(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %x = icmp ne i32 %b, 0
  br i1 %x, label %latch, label %fail
latch:
  %q = udiv i32 %a, %b
  %s = add i32 %q, %i
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %exit
exit:
  call void @use32(i32 %s)
  br label %end
end:
  ret void
fail:
  call void @fail()
  unreachable
}

; A division that never runs may have a zero divisor.
; CHECK-LABEL: @divisor_zero(
; CHECK:       @llvm.umax.i32(i32 %{{.*}}, i32 1)
; CHECK:       loop:
define void @divisor_zero(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %x = icmp ne i32 %b, 0
  br i1 %x, label %latch, label %fail
latch:
  %r = urem i32 %i, %b
  call void @use32(i32 %r)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
fail:
  call void @fail()
  unreachable
}

; Without `mustprogress`, an inner loop that may not end is an effect.
; CHECK-LABEL: @endless_inner(
; CHECK:       icmp eq i32 %i, %n
; CHECK:       br i1 %done
define void @endless_inner(i32 %n, i1 %ready) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %done = icmp eq i32 %i, %n
  br i1 %done, label %exit, label %wait
wait:
  br i1 %ready, label %latch, label %wait
latch:
  %next = add i32 %i, 1
  br label %outer
exit:
  ret void
}

; CHECK-LABEL: @inner_must_end(
; CHECK:       br i1 true, label %exit
define void @inner_must_end(i32 %n, i1 %ready) mustprogress {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %done = icmp eq i32 %i, %n
  br i1 %done, label %exit, label %wait
wait:
  br i1 %ready, label %latch, label %wait
latch:
  %next = add i32 %i, 1
  br label %outer
exit:
  ret void
}

; A last value from the outer loop still needs a phi after it.
; CHECK-LABEL: @last_value_leaves_two_loops(
; CHECK:       exit:
; CHECK:       [[LAST:%.*]] = phi i32
; CHECK:       @use32(i32 [[LAST]])
define void @last_value_leaves_two_loops(ptr %p) {
entry:
  br label %outer
outer:
  %o = phi i32 [ 0, %entry ], [ %o.next, %latch ]
  %n = load volatile i32, ptr %p
  br label %inner
inner:
  %i = phi i32 [ 0, %outer ], [ %next, %body ]
  %done = icmp eq i32 %i, %n
  br i1 %done, label %exit, label %body
body:
  %next = add i32 %i, 1
  %stay = load volatile i1, ptr %p
  br i1 %stay, label %inner, label %latch
latch:
  %o.next = add i32 %o, 1
  br label %outer
exit:
  call void @use32(i32 %i)
  ret void
}

; A step that is never added may be poison, so it is not multiplied by a count of 0.
; CHECK-LABEL: @step_may_be_poison(
; CHECK-NOT:   mul
; CHECK:       %s = phi
define void @step_may_be_poison(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 7, %entry ], [ %s.next, %loop ]
  %s.next = add i32 %s, %b
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %exit
exit:
  call void @use32(i32 %s)
  br label %end
end:
  ret void
}

; CHECK-LABEL: @step_is_defined(
; CHECK:       mul i32
; CHECK-NOT:   %s = phi
define void @step_is_defined(i32 %a, i32 noundef %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 7, %entry ], [ %s.next, %loop ]
  %s.next = add i32 %s, %b
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %exit
exit:
  call void @use32(i32 %s)
  br label %end
end:
  ret void
}

; Steps of 1 and 2^64 + 1 differ, and so do starts that are 2^64 apart.
; CHECK-LABEL: @wide_counters(
; CHECK:       %i = phi i128
; CHECK:       %j = phi i128
; CHECK:       %k = phi i128
define void @wide_counters(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i128 [ 0, %entry ], [ %next, %loop ]
  %j = phi i128 [ 0, %entry ], [ %j.next, %loop ]
  %k = phi i128 [ 18446744073709551616, %entry ], [ %k.next, %loop ]
  %all = add i128 %j, %k
  %sum = add i128 %all, %i
  %x = lshr i128 %sum, 64
  call void @use128(i128 %x)
  %j.next = add i128 %j, 18446744073709551617
  %k.next = add i128 %k, 1
  %next = add i128 %i, 1
  %more = icmp ult i128 %next, 9
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Only the remainder needs the quotient.
; CHECK-LABEL: @division_dies_with_another(
; CHECK:       loop:
; CHECK-NOT:   udiv i32 %x
; CHECK:       exit:
define void @division_dies_with_another(i32 %a, i32 %b) {
entry:
  %d = or i32 %b, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = xor i32 %i, %a
  %q = udiv i32 %x, %d
  %zero = sub i32 %q, %q
  %j = add i32 %i, %zero
  %r = urem i32 %j, %d
  call void @use32(i32 %r)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; `w` equals `v`, which must not be used outside its loop.
; CHECK-LABEL: @simplified_past_lcssa(
; CHECK:       %w = or i32 %v.last, %a
define void @simplified_past_lcssa(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %c = phi i32 [ %a, %entry ], [ %b, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 1, %loop ], [ %j.next, %inner ]
  %v = or i32 %j, %a
  call void @use32(i32 %v)
  %j.next = mul i32 %j, 3
  %goes.on = icmp ult i32 %j.next, %b
  br i1 %goes.on, label %inner, label %latch
latch:
  %v.last = phi i32 [ %v, %inner ]
  %w = or i32 %v.last, %c
  call void @use32(i32 %w)
  br i1 false, label %loop, label %exit
exit:
  ret void
}

; The last iteration does not reach the call, whose result may then be poison.
; CHECK-LABEL: @closed_form_speculates(
; CHECK-NOT:   noundef
; CHECK:       loop:
define void @closed_form_speculates(i32 %a, i32 %b) {
entry:
  %n = and i32 %b, 7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ %a, %entry ], [ %s.next, %body ]
  %more = icmp ne i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %above = add nuw i32 %s, 1
  %unused = call noundef i32 @llvm.umax.i32(i32 %above, i32 7)
  %s.next = xor i32 %s, 1
  %next = add i32 %i, 1
  br label %loop
exit:
  call void @use32(i32 %s)
  ret void
}

define internal void @use1(i1 %value) {
  %wide = zext i1 %value to i64
  call void @use(i64 %wide)
  ret void
}

define internal void @use8(i8 %value) {
  %wide = zext i8 %value to i64
  call void @use(i64 %wide)
  ret void
}

define internal void @use32(i32 %value) {
  %wide = zext i32 %value to i64
  call void @use(i64 %wide)
  ret void
}

define internal void @use128(i128 %value) {
  %wide = trunc i128 %value to i64
  call void @use(i64 %wide)
  ret void
}
