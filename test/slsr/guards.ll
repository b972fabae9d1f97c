; Comparisons of consecutive numbers with one limit. `limits.c` runs them.
; RUN: %opt -passes=rust-slsr -S %s | FileCheck %s
; RUN: %opt -passes=rust-slsr -mtriple=riscv64 -S %s | FileCheck %s --check-prefix=RISCV

target triple = "x86_64-unknown-linux-gnu"

declare void @use(...)

; A branch there needs its constant in a register, which costs as much as the add.
; RISCV-LABEL: @each_ordering(
; RISCV:       %t1 = icmp slt i32 %r1, %rows

; CHECK-LABEL: @each_ordering(
; CHECK-NEXT: %1 = call i32 @llvm.smax.i32(i32 %rows, i32 %row)
; CHECK-NEXT: %2 = sub i32 %1, %row
; CHECK-NEXT: %t1 = icmp ugt i32 %2, 1
; CHECK-NEXT: %t2 = icmp ugt i32 %2, 1
; CHECK-NEXT: %t3 = icmp ule i32 %2, 3
; CHECK-NEXT: %t4 = icmp ule i32 %2, 3
; CHECK-NEXT: %t5 = icmp ugt i32 %2, 5
; CHECK-NEXT: call
define void @each_ordering(i32 %row, i32 %rows) {
  %r1 = add nsw i32 %row, 1
  %t1 = icmp slt i32 %r1, %rows
  %r2 = add nsw i32 %row, 2
  %t2 = icmp sle i32 %r2, %rows
  %r3 = add nsw i32 %row, 3
  %t3 = icmp sge i32 %r3, %rows
  %r4 = add nsw i32 %row, 4
  %t4 = icmp sgt i32 %r4, %rows
  %r5 = or disjoint i32 %row, 5
  %t5 = icmp sgt i32 %rows, %r5
  call void (...) @use(i1 %t1, i1 %t2, i1 %t3, i1 %t4, i1 %t5)
  ret void
}

; The last three could wrap, are below the base, or have another use.
; CHECK-LABEL: @unsigned_with_near_misses(
; CHECK-NEXT: %1 = call i8 @llvm.umax.i8(i8 %rows, i8 %row)
; CHECK-NEXT: %2 = sub i8 %1, %row
; CHECK:      %t4 = icmp ugt i8 %2, 4
; CHECK:      %t5 = icmp ult i8 %r5, %rows
; CHECK:      %t6 = icmp ult i8 %r6, %rows
; CHECK:      %t7 = icmp ult i8 %r7, %rows
define void @unsigned_with_near_misses(i8 %row, i8 %rows) {
  %r1 = add nuw i8 %row, 1
  %t1 = icmp ult i8 %r1, %rows
  %r2 = add nuw i8 %row, 2
  %t2 = icmp ult i8 %r2, %rows
  %r3 = add nuw i8 %row, 3
  %t3 = icmp ult i8 %r3, %rows
  %r4 = add nuw i8 %row, 4
  %t4 = icmp ult i8 %r4, %rows
  %r5 = add nsw i8 %row, 5
  %t5 = icmp ult i8 %r5, %rows
  %r6 = add nuw i8 %row, -6
  %t6 = icmp ult i8 %r6, %rows
  %r7 = add nuw i8 %row, 7
  %t7 = icmp ult i8 %r7, %rows
  call void (...) @use(i1 %t1, i1 %t2, i1 %t3, i1 %t4, i1 %t5, i1 %t6, i1 %t7, i8 %r7)
  ret void
}

; CHECK-LABEL: @extended(
; CHECK:      %1 = sub i64 %rows, %row
; CHECK-NEXT: %t1 = icmp sgt i64 %1, 1
; CHECK:      %t4 = icmp sle i64 %1, 4
define void @extended(i32 %narrow_row, i32 %narrow_rows) {
  %row = sext i32 %narrow_row to i64
  %rows = sext i32 %narrow_rows to i64
  %r1 = add nsw i64 %row, 1
  %t1 = icmp slt i64 %r1, %rows
  %r2 = add nsw i64 %row, 2
  %t2 = icmp slt i64 %r2, %rows
  %r3 = add nsw i64 %row, 3
  %t3 = icmp slt i64 %r3, %rows
  %r4 = add nsw i64 %row, 4
  %t4 = icmp sge i64 %r4, %rows
  call void (...) @use(i1 %t1, i1 %t2, i1 %t3, i1 %t4)
  ret void
}

; CHECK-LABEL: @later_tests_are_cold(
; CHECK-NOT: smax
; CHECK:     ret void
define void @later_tests_are_cold(i32 %row, i32 %rows) {
  %r1 = add nsw i32 %row, 1
  %t1 = icmp slt i32 %r1, %rows
  br i1 %t1, label %rare, label %exit, !prof !{!"branch_weights", i32 1, i32 100}
rare:
  %r2 = add nsw i32 %row, 2
  %t2 = icmp slt i32 %r2, %rows
  %r3 = add nsw i32 %row, 3
  %t3 = icmp slt i32 %r3, %rows
  %r4 = add nsw i32 %row, 4
  %t4 = icmp slt i32 %r4, %rows
  call void (...) @use(i1 %t2, i1 %t3, i1 %t4)
  br label %exit
exit:
  ret void
}
