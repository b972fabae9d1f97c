; Consecutive dividends share one divide. unchanged.ll has the near misses; limits.c runs them.
; RUN: %opt -passes=rust-slsr -S %s | FileCheck %s
; RUN: opt -S %s -o %t
; RUN: %opt -passes='rust-slsr<no-divides>' -S %s | diff %t -

declare void @use(...)

; CHECK-LABEL: @unsigned(
; CHECK-NEXT: %q0 = udiv i8 %t, %w
; CHECK-NEXT: %1 = urem i8 %t, %w
; CHECK-NEXT: %2 = add i8 %1, 1
; CHECK-NEXT: %3 = icmp eq i8 %2, %w
; CHECK-NEXT: %4 = zext i1 %3 to i8
; CHECK-NEXT: %q1 = add i8 %q0, %4
; CHECK-NEXT: %r1 = select i1 %3, i8 0, i8 %2
; CHECK-NEXT: call void (...) @use(i8 %q0, i8 %q1, i8 %r1)
define void @unsigned(i8 %t, i8 %w) {
  %q0 = udiv i8 %t, %w
  %t1 = add nuw i8 %t, 1
  %q1 = udiv i8 %t1, %w
  %r1 = urem i8 %t1, %w
  call void (...) @use(i8 %q0, i8 %q1, i8 %r1)
  ret void
}

; CHECK-LABEL: @wrapping(
; CHECK-NEXT: %q0 = udiv i8 %t, %w
; CHECK-NEXT: %1 = urem i8 %t, %w
; CHECK-NEXT: %2 = add i8 %t, 1
; CHECK-NEXT: %3 = add i8 %1, 1
; CHECK-NEXT: %4 = icmp eq i8 %3, %w
; CHECK-NEXT: %5 = zext i1 %4 to i8
; CHECK-NEXT: %6 = add i8 %q0, %5
; CHECK-NEXT: %7 = icmp eq i8 %2, 0
; CHECK-NEXT: %q1 = select i1 %7, i8 0, i8 %6
; CHECK-NEXT: call void (...) @use(i8 %q0, i8 %q1)
define void @wrapping(i8 %t, i8 %w) {
  %q0 = udiv i8 %t, %w
  %t1 = add i8 %t, 1
  %q1 = udiv i8 %t1, %w
  call void (...) @use(i8 %q0, i8 %q1)
  ret void
}

; CHECK-LABEL: @signed(
; CHECK-NEXT: %q0 = sdiv i8 %t, %w
; CHECK-NEXT: %1 = srem i8 %t, %w
; CHECK-NEXT: %2 = icmp slt i8 %w, 0
; CHECK-NEXT: %3 = sub i8 0, %w
; CHECK-NEXT: %4 = select i1 %2, i8 %3, i8 %w
; CHECK-NEXT: %5 = select i1 %2, i8 -1, i8 1
; CHECK-NEXT: %6 = add i8 %1, 1
; CHECK-NEXT: %7 = icmp slt i8 %t, 0
; CHECK-NEXT: %8 = select i1 %7, i8 1, i8 %4
; CHECK-NEXT: %9 = icmp eq i8 %6, %8
; CHECK-NEXT: %10 = select i1 %9, i8 %5, i8 0
; CHECK-NEXT: %q1 = add i8 %q0, %10
; CHECK-NEXT: %11 = sub i8 %6, %4
; CHECK-NEXT: %r1 = select i1 %9, i8 %11, i8 %6
; CHECK-NEXT: call void (...) @use(i8 %q0, i8 %q1, i8 %r1)
define void @signed(i8 %t, i8 %w) {
  %q0 = sdiv i8 %t, %w
  %t1 = add nsw i8 %t, 1
  %q1 = sdiv i8 %t1, %w
  %r1 = srem i8 %t1, %w
  call void (...) @use(i8 %q0, i8 %q1, i8 %r1)
  ret void
}

; What div-rem-pairs leaves on targets that have no remainder instruction.
; CHECK-LABEL: @expanded_remainders(
; CHECK-NEXT: %1 = freeze i8 %t
; CHECK-NEXT: %r0 = urem i8 %1, %w
; CHECK-NEXT: %2 = add i8 %1, 1
; CHECK-NEXT: %3 = add i8 %r0, 1
; CHECK-NEXT: %4 = icmp eq i8 %3, %w
; CHECK-NEXT: %5 = icmp eq i8 %2, 0
; CHECK-NEXT: %6 = or i1 %4, %5
; CHECK-NEXT: %r1 = select i1 %6, i8 0, i8 %3
; CHECK-NEXT: call void (...) @use(i8 %r0, i8 %r1)
define void @expanded_remainders(i8 %t, i8 %w) {
  %t0.frozen = freeze i8 %t
  %w0 = freeze i8 %w
  %q0 = udiv i8 %t0.frozen, %w0
  %m0 = mul i8 %q0, %w0
  %r0 = sub i8 %t0.frozen, %m0
  %t1 = add nuw i8 %t, 1
  %t1.frozen = freeze i8 %t1
  %w1 = freeze i8 %w
  %q1 = udiv i8 %t1.frozen, %w1
  %m1 = mul i8 %q1, %w1
  %r1 = sub i8 %t1.frozen, %m1
  call void (...) @use(i8 %r0, i8 %r1)
  ret void
}
