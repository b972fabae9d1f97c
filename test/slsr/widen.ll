; rust-slsr-widen extends the operands of related indices, and only where no step may wrap.
; RUN: %opt -passes=rust-slsr-widen -S %s | FileCheck %s

target datalayout = "e-i64:64-n32:64"

declare void @use(...)

; The loop will be unrolled, and its indices are then neighbours.
; CHECK-LABEL: @short_loop(
; CHECK:      %0 = sext i32 %y to i64
; CHECK-NEXT: %1 = sext i32 %w to i64
; CHECK-NEXT: %2 = mul nsw i64 %0, %1
; CHECK-NEXT: %3 = sext i32 %x to i64
; CHECK-NEXT: %4 = sext i32 %dx to i64
; CHECK-NEXT: %5 = add nsw i64 %3, %4
; CHECK-NEXT: %index = add nsw i64 %2, %5
; CHECK-NEXT: %cell = getelementptr i32, ptr %p, i64 %index
; CHECK-NEXT: call void (...) @use(ptr %cell)
; CHECK-NEXT: %next = add nsw i32 %dx, 1
; CHECK-NEXT: %again = icmp slt i32 %dx, 1
define void @short_loop(ptr %p, i32 %y, i32 %x, i32 %w) {
entry:
  br label %loop
loop:
  %dx = phi i32 [ -1, %entry ], [ %next, %loop ]
  %row = mul nsw i32 %y, %w
  %column = add nsw i32 %x, %dx
  %narrow = add nsw i32 %row, %column
  %index = sext i32 %narrow to i64
  %cell = getelementptr i32, ptr %p, i64 %index
  call void (...) @use(ptr %cell)
  %next = add nsw i32 %dx, 1
  %again = icmp slt i32 %dx, 1
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @long_loop(
; CHECK:      %row = mul nsw i32 %y, %w
; CHECK-NEXT: %column = add nsw i32 %x, %dx
; CHECK-NEXT: %narrow = add nsw i32 %row, %column
; CHECK-NEXT: %index = sext i32 %narrow to i64
; CHECK-NEXT: %cell = getelementptr i32, ptr %p, i64 %index
; CHECK-NEXT: call void (...) @use(ptr %cell)
; CHECK-NEXT: %next = add nsw i32 %dx, 1
; CHECK-NEXT: %again = icmp slt i32 %dx, %w
define void @long_loop(ptr %p, i32 %y, i32 %x, i32 %w) {
entry:
  br label %loop
loop:
  %dx = phi i32 [ -1, %entry ], [ %next, %loop ]
  %row = mul nsw i32 %y, %w
  %column = add nsw i32 %x, %dx
  %narrow = add nsw i32 %row, %column
  %index = sext i32 %narrow to i64
  %cell = getelementptr i32, ptr %p, i64 %index
  call void (...) @use(ptr %cell)
  %next = add nsw i32 %dx, 1
  %again = icmp slt i32 %dx, %w
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; Three indices are related. The product may wrap, so it stays narrow, and with it all.
; CHECK-LABEL: @may_wrap(
; CHECK-NEXT: %row = mul i32 %y, %w
; CHECK-NEXT: %centre = add nsw i32 %row, %x
; CHECK-NEXT: %n1 = add nsw i32 %centre, 1
; CHECK-NEXT: %i1 = sext i32 %n1 to i64
; CHECK-NEXT: %p1 = getelementptr i32, ptr %p, i64 %i1
; CHECK-NEXT: %n2 = add nsw i32 %centre, 2
; CHECK-NEXT: %i2 = sext i32 %n2 to i64
; CHECK-NEXT: %p2 = getelementptr i32, ptr %p, i64 %i2
; CHECK-NEXT: %n3 = add nsw i32 %centre, 3
; CHECK-NEXT: %i3 = sext i32 %n3 to i64
; CHECK-NEXT: %p3 = getelementptr i32, ptr %p, i64 %i3
; CHECK-NEXT: call void (...) @use(ptr %p1, ptr %p2, ptr %p3)
define void @may_wrap(ptr %p, i32 %y, i32 %x, i32 %w) {
  %row = mul i32 %y, %w
  %centre = add nsw i32 %row, %x
  %n1 = add nsw i32 %centre, 1
  %i1 = sext i32 %n1 to i64
  %p1 = getelementptr i32, ptr %p, i64 %i1
  %n2 = add nsw i32 %centre, 2
  %i2 = sext i32 %n2 to i64
  %p2 = getelementptr i32, ptr %p, i64 %i2
  %n3 = add nsw i32 %centre, 3
  %i3 = sext i32 %n3 to i64
  %p3 = getelementptr i32, ptr %p, i64 %i3
  call void (...) @use(ptr %p1, ptr %p2, ptr %p3)
  ret void
}
