; Last values, exit tests, and the choice among exits.
; RUN: %opt -passes='loop-mssa(rust-indvars)' -S %s | FileCheck %s
; RUN: %run_cases

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

@bytes = constant [9 x i8] c"geppasses"
@flag = global i8 1

declare void @use(i64)
declare void @fail() noreturn

; CHECK-LABEL: @last_value(
; CHECK:       mul i32 %a, 3
; CHECK-NOT:   %s = phi
define void @last_value(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ %b, %entry ], [ %s.next, %loop ]
  %s.next = add i32 %s, 3
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %exit
exit:
  call void @use32(i32 %s.next)
  br label %end
end:
  ret void
}

; CHECK-LABEL: @last_value_of_sum(
; CHECK-NOT:   %s = phi
; CHECK:       @use32
define void @last_value_of_sum(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ %b, %entry ], [ %s.next, %loop ]
  %s.next = add i32 %s, %i
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %exit
exit:
  call void @use32(i32 %s.next)
  br label %end
end:
  ret void
}

; CHECK-LABEL: @last_value_unknown(
; CHECK:       %s = phi
define void @last_value_unknown(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ %b, %entry ], [ %s.next, %loop ]
  %s.next = xor i32 %s, %i
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %exit
exit:
  call void @use32(i32 %s.next)
  br label %end
end:
  ret void
}

; CHECK-LABEL: @last_value_by_test(
; CHECK:       @use32(i32 %a)
define void @last_value_by_test(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use32(i32 %i)
  %next = add i32 %i, 3
  %more = icmp ne i32 %next, %a
  br i1 %more, label %loop, label %exit
exit:
  call void @use32(i32 %next)
  br label %end
end:
  ret void
}

; CHECK-LABEL: @canonical_test(
; CHECK:       icmp ne i32 %next, %a
define void @canonical_test(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use32(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @canonical_test_unguarded(
; CHECK:       [[END:%.*]] = call i32 @llvm.smax.i32(i32 %a,
; CHECK:       icmp ne i32 %next, [[END]]
define void @canonical_test_unguarded(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use32(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @test_may_be_skipped(
; CHECK:       icmp slt i32 %next, %a
define void @test_may_be_skipped(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use32(i32 %i)
  %next = add nsw i32 %i, %b
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @test_moved(
; CHECK-NOT:   %i = phi
; CHECK:       icmp ne i32 %j.next, 33
define void @test_moved(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 99, %entry ], [ %next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %j.next, %loop ]
  call void @use32(i32 %j)
  %j.next = add i32 %j, 1
  %next = add nsw i32 %i, -3
  %more = icmp sgt i32 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @test_narrowed(
; CHECK-NOT:   zext i8 %next
; CHECK:       icmp ne i8 %next
define void @test_narrowed(i32 %a, i32 %b) {
entry:
  %n = and i32 %a, 255
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  call void @use8(i8 %i)
  %next = add i8 %i, 1
  %wide = zext i8 %next to i32
  %more = icmp slt i32 %wide, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @test_not_narrowed(
; CHECK:       zext i8 %next
define void @test_not_narrowed(i32 %a, i32 %b) {
entry:
  %n = and i32 %a, 511
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  call void @use8(i8 %i)
  %next = add i8 %i, 1
  %wide = zext i8 %next to i32
  %more = icmp slt i32 %wide, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @exit_never_taken(
; CHECK:       br i1 true, label %latch
define void @exit_never_taken(i32 %a, i32 %b) {
entry:
  %bytes = alloca [99 x i8]
  %last = getelementptr inbounds i8, ptr %bytes, i64 50
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %p = phi ptr [ %bytes, %entry ], [ %p.next, %latch ]
  %x = icmp ne ptr %p, %last
  br i1 %x, label %latch, label %fail
latch:
  call void @use32(i32 %i)
  %p.next = getelementptr inbounds i8, ptr %p, i64 1
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 50
  br i1 %more, label %loop, label %exit
exit:
  ret void
fail:
  call void @fail()
  unreachable
}

; CHECK-LABEL: @exit_taken_last(
; CHECK:       br i1 %{{.*}}, label %latch
define void @exit_taken_last(i32 %a, i32 %b) {
entry:
  %bytes = alloca [99 x i8]
  %last = getelementptr inbounds i8, ptr %bytes, i64 49
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %p = phi ptr [ %bytes, %entry ], [ %p.next, %latch ]
  %x = icmp ne ptr %p, %last
  br i1 %x, label %latch, label %fail
latch:
  call void @use32(i32 %i)
  %p.next = getelementptr inbounds i8, ptr %p, i64 1
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 50
  br i1 %more, label %loop, label %exit
exit:
  ret void
fail:
  call void @fail()
  unreachable
}

; CHECK-LABEL: @exit_chosen(
; CHECK-NOT:   %i = phi
; CHECK:       ret void
define void @exit_chosen(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %x = icmp ult i32 %i, %b
  br i1 %x, label %latch, label %fail
latch:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
fail:
  call void @fail()
  unreachable
}

; CHECK-LABEL: @exit_after_effects(
; CHECK:       %i = phi
define void @exit_after_effects(i32 %a, i32 %b) {
entry:
  %enters = icmp sgt i32 %a, 0
  br i1 %enters, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %x = icmp ult i32 %i, %b
  br i1 %x, label %latch, label %fail
latch:
  call void @use32(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret void
fail:
  call void @fail()
  unreachable
}

; Nothing can read a plain store after a trap.
; CHECK-LABEL: @trap_chosen(
; CHECK:       [[STAYS:%.*]] = icmp ne
; CHECK:       loop:
; CHECK:       br i1 [[STAYS]]
define void @trap_chosen(ptr %p, i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %x = icmp ult i32 %i, %b
  br i1 %x, label %latch, label %trap
latch:
  store i32 %i, ptr %p
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %a
  br i1 %more, label %loop, label %exit
exit:
  ret void
trap:
  call void @llvm.trap()
  unreachable
}

; CHECK-LABEL: @trap_after_volatile(
; CHECK:       loop:
; CHECK:       icmp {{.*}} %i, %b
define void @trap_after_volatile(ptr %p, i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %x = icmp ult i32 %i, %b
  br i1 %x, label %latch, label %trap
latch:
  store volatile i32 %i, ptr %p
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %a
  br i1 %more, label %loop, label %exit
exit:
  ret void
trap:
  call void @llvm.trap()
  unreachable
}

; CHECK-LABEL: @sunk(
; CHECK:       %y = mul
; CHECK:       loop:
; CHECK:       exit:
; CHECK:       %x = mul
define void @sunk(i32 %a, i32 %b) {
entry:
  %x = mul i32 %a, %b
  %y = mul i32 %b, %b
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use32(i32 %y)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %exit
exit:
  call void @use32(i32 %x)
  ret void
}

; Only the phi is known not to be poison.
; CHECK-LABEL: @test_on_pointer(
; CHECK-NOT:   %i = phi
; CHECK:       getelementptr inbounds i8, ptr %p
; CHECK:       icmp ne ptr %p,
define void @test_on_pointer(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = phi ptr [ @bytes, %entry ], [ %p.next, %loop ]
  %byte = load i8, ptr %p
  call void @use8(i8 %byte)
  %p.next = getelementptr inbounds i8, ptr %p, i64 1
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @test_on_next_pointer(
; CHECK-NOT:   %i = phi
; CHECK:       icmp ne ptr %p.next,
define void @test_on_next_pointer(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = phi ptr [ @bytes, %entry ], [ %p.next, %loop ]
  %byte = load i8, ptr %p
  call void @use8(i8 %byte)
  %p.next = getelementptr i8, ptr %p, i64 1
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @pointer_may_be_poison(
; CHECK:       icmp ne i32 %next, 9
define void @pointer_may_be_poison(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = phi ptr [ @bytes, %entry ], [ %p.next, %loop ]
  %is.first = icmp eq ptr %p, @bytes
  %byte = zext i1 %is.first to i8
  call void @use8(i8 %byte)
  %p.next = getelementptr inbounds i8, ptr %p, i64 1
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @pointer_meets_end(
; CHECK:       icmp ne ptr %p.next, %end
define void @pointer_meets_end(i32 %a, i32 %b) {
entry:
  %n = and i32 %a, 7
  %end = getelementptr inbounds i8, ptr @bytes, i32 %n
  %enters = icmp ult ptr @bytes, %end
  br i1 %enters, label %loop, label %exit
loop:
  %p = phi ptr [ @bytes, %entry ], [ %p.next, %loop ]
  %byte = load i8, ptr %p
  call void @use8(i8 %byte)
  %p.next = getelementptr inbounds i8, ptr %p, i64 1
  %more = icmp ult ptr %p.next, %end
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @pointer_starts_at_end(
; CHECK:       icmp ult ptr %p.next, %end
define void @pointer_starts_at_end(i32 %a, i32 %b) {
entry:
  %n = and i32 %a, 7
  %end = getelementptr inbounds i8, ptr @bytes, i32 %n
  %enters = icmp ule ptr @bytes, %end
  br i1 %enters, label %loop, label %exit
loop:
  %p = phi ptr [ @bytes, %entry ], [ %p.next, %loop ]
  %byte = load i8, ptr %p
  call void @use8(i8 %byte)
  %p.next = getelementptr inbounds i8, ptr %p, i64 1
  %more = icmp ult ptr %p.next, %end
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @test_on_truncation(
; CHECK:       icmp ne i64 %next,
define void @test_on_truncation(i32 %a, i32 %b) {
entry:
  %n = sub i32 %a, %b
  %is.empty = icmp eq i32 %a, %b
  br i1 %is.empty, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @use(i64 %i)
  %next = add i64 %i, 1
  %low = trunc i64 %next to i32
  %more = icmp ult i32 %low, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The last step may overflow, which had no effect.
; CHECK-LABEL: @latch_tests_next(
; CHECK:       %next = add nuw i32 %i, 1
; CHECK:       icmp ne i32 %next,
define void @latch_tests_next(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use32(i32 %i)
  %more = icmp slt i32 %i, %a
  %next = add nuw nsw i32 %i, 1
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @search_keeps_order(
; CHECK:       icmp samesign ult i32 %i, %n
define void @search_keeps_order(i32 %a, i32 %b) {
entry:
  %n = and i32 %a, 255
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %inside = icmp slt i32 %i, %n
  br i1 %inside, label %latch, label %exit
latch:
  call void @use32(i32 %i)
  %next = add nsw i32 %i, 1
  %byte = load volatile i8, ptr @flag
  %more = icmp ne i8 %byte, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @invariant_switch(
; CHECK:       %last = phi i32 [ %b, %loop ], [ %b, %loop ]
define void @invariant_switch(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %b, %entry ], [ %next, %latch ]
  call void @use32(i32 %i)
  switch i32 %a, label %latch [ i32 1, label %exit i32 3, label %exit ]
latch:
  %next = add i32 %i, 1
  br label %loop
exit:
  %last = phi i32 [ %i, %loop ], [ %i, %loop ]
  call void @use32(i32 %last)
  ret void
}

; CHECK-LABEL: @varying_switch(
; CHECK:       %last = phi i32 [ %i, %loop ], [ %i, %loop ]
define void @varying_switch(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %b, %entry ], [ %next, %latch ]
  call void @use32(i32 %i)
  switch i32 %i, label %latch [ i32 1, label %exit i32 3, label %exit ]
latch:
  %next = add i32 %i, 1
  br label %loop
exit:
  %last = phi i32 [ %i, %loop ], [ %i, %loop ]
  call void @use32(i32 %last)
  ret void
}

; CHECK-LABEL: @overflow_predicated(
; CHECK:       loop:
; CHECK-NOT:   with.overflow
; CHECK:       exit:
define void @overflow_predicated(i32 %a, i32 %b) {
entry:
  %n = and i32 %a, 255
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %latch ]
  %pair = call { i32, i1 } @llvm.usub.with.overflow.i32(i32 %i, i32 1)
  %overflows = extractvalue { i32, i1 } %pair, 1
  br i1 %overflows, label %failure, label %latch
latch:
  %next = extractvalue { i32, i1 } %pair, 0
  %more = icmp ne i32 %next, %b
  br i1 %more, label %loop, label %exit
failure:
  call void @fail()
  unreachable
exit:
  ret void
}

; CHECK-LABEL: @overflow_after_effect(
; CHECK:       br i1 %overflows
define void @overflow_after_effect(i32 %a, i32 %b) {
entry:
  %n = and i32 %a, 255
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %latch ]
  call void @use32(i32 %i)
  %pair = call { i32, i1 } @llvm.usub.with.overflow.i32(i32 %i, i32 1)
  %overflows = extractvalue { i32, i1 } %pair, 1
  br i1 %overflows, label %failure, label %latch
latch:
  %next = extractvalue { i32, i1 } %pair, 0
  %more = icmp ne i32 %next, %b
  br i1 %more, label %loop, label %exit
failure:
  call void @fail()
  unreachable
exit:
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
