; Each form of related values, on no particular target. unchanged.ll has the near misses.
; RUN: %opt -passes=rust-slsr -S %s | FileCheck %s

target datalayout = "e-i64:64-n32:64"

declare void @use(...)

; B + i*S, with the operands in either order.
; CHECK-LABEL: @add_form(
; CHECK-NEXT: %s5 = mul i32 %s, 5
; CHECK-NEXT: %first = add i32 %b, %s5
; CHECK-NEXT: %second = add i32 %first, %s
; CHECK-NEXT: %third = add i32 %second, %s
; CHECK-NEXT: call void (...) @use(i32 %first, i32 %second, i32 %third)
define void @add_form(i32 %b, i32 %s) {
  %s5 = mul i32 %s, 5
  %first = add i32 %b, %s5
  %s6 = mul i32 6, %s
  %second = add i32 %s6, %b
  %s7 = mul i32 %s, 7
  %third = add i32 %b, %s7
  call void (...) @use(i32 %first, i32 %second, i32 %third)
  ret void
}

; A step of -4 is one shift, shared by subtractions.
; CHECK-LABEL: @falling(
; CHECK-NEXT: %s15 = mul i32 %s, 15
; CHECK-NEXT: %first = add i32 %b, %s15
; CHECK-NEXT: %1 = shl i32 %s, 2
; CHECK-NEXT: %second = sub i32 %first, %1
; CHECK-NEXT: %third = sub i32 %second, %1
; CHECK-NEXT: call void (...) @use(i32 %first, i32 %second, i32 %third)
define void @falling(i32 %b, i32 %s) {
  %s15 = mul i32 %s, 15
  %first = add i32 %b, %s15
  %s11 = mul i32 %s, 11
  %second = add i32 %b, %s11
  %s7 = mul i32 %s, 7
  %third = add i32 %b, %s7
  call void (...) @use(i32 %first, i32 %second, i32 %third)
  ret void
}

; CHECK-LABEL: @subtraction(
; CHECK-NEXT: %first = sub i32 %b, %s
; CHECK-NEXT: %second = sub i32 %first, %s
; CHECK-NEXT: call void (...) @use(i32 %first, i32 %second)
define void @subtraction(i32 %b, i32 %s) {
  %first = sub i32 %b, %s
  %s2 = shl i32 %s, 1
  %second = sub i32 %b, %s2
  call void (...) @use(i32 %first, i32 %second)
  ret void
}

; (B + i) * S, where a disjoint `or` is an add.
; CHECK-LABEL: @mul_form(
; CHECK-NEXT: %first = mul i64 %b, %s
; CHECK-NEXT: %second = add i64 %first, %s
; CHECK-NEXT: %third = add i64 %second, %s
; CHECK-NEXT: call void (...) @use(i64 %first, i64 %second, i64 %third)
define void @mul_form(i64 %b, i64 %s) {
  %first = mul i64 %b, %s
  %b1 = or disjoint i64 %b, 1
  %second = mul i64 %s, %b1
  %b2 = add i64 %b, 2
  %third = mul i64 %b2, %s
  call void (...) @use(i64 %first, i64 %second, i64 %third)
  ret void
}

; So is one that sets only bits known to be clear.
; CHECK-LABEL: @or_of_clear_bits(
; CHECK-NEXT: %b = and i32 %a, -2
; CHECK-NEXT: %first = mul i32 %b, %s
; CHECK-NEXT: %second = add i32 %first, %s
; CHECK-NEXT: call void (...) @use(i32 %first, i32 %second)
define void @or_of_clear_bits(i32 %a, i32 %s) {
  %b = and i32 %a, -2
  %first = mul i32 %b, %s
  %b1 = or i32 %b, 1
  %second = mul i32 %b1, %s
  call void (...) @use(i32 %first, i32 %second)
  ret void
}

; &B[0][i*S][t].field, through `shl`, `mul` and `sext`.
; CHECK-LABEL: @gep_form(
; CHECK-NEXT: %i1 = sext i32 %s to i64
; CHECK-NEXT: %first = getelementptr [9 x [5 x { i32, i32 }]], ptr %p, i64 0, i64 %i1, i64 %t, i32 1
; CHECK-NEXT: %1 = mul i64 %i1, 40
; CHECK-NEXT: %second = getelementptr i8, ptr %first, i64 %1
; CHECK-NEXT: %third = getelementptr i8, ptr %second, i64 %1
; CHECK-NEXT: call void (...) @use(ptr %first, ptr %second, ptr %third)
define void @gep_form(ptr %p, i32 %s, i64 %t) {
  %i1 = sext i32 %s to i64
  %first = getelementptr inbounds [9 x [5 x { i32, i32 }]], ptr %p, i64 0, i64 %i1, i64 %t, i32 1
  %s2 = shl nsw i32 %s, 1
  %i2 = sext i32 %s2 to i64
  %second = getelementptr inbounds [9 x [5 x { i32, i32 }]], ptr %p, i64 0, i64 %i2, i64 %t, i32 1
  %s3 = mul nsw i32 %s, 3
  %third = getelementptr inbounds [9 x [5 x { i32, i32 }]], ptr %p, i64 0, i32 %s3, i64 %t, i32 1
  call void (...) @use(ptr %first, ptr %second, ptr %third)
  ret void
}

; CHECK-LABEL: @zero_extended(
; CHECK-NEXT: %i0 = zext i32 %i to i64
; CHECK-NEXT: %first = getelementptr [3 x i32], ptr %p, i64 %i0
; CHECK-NEXT: %second = getelementptr i8, ptr %first, i64 12
; CHECK-NEXT: call void (...) @use(ptr %first, ptr %second)
define void @zero_extended(ptr %p, i32 %i) {
  %i0 = zext i32 %i to i64
  %first = getelementptr [3 x i32], ptr %p, i64 %i0
  %j = add nuw i32 %i, 1
  %i1 = zext i32 %j to i64
  %second = getelementptr [3 x i32], ptr %p, i64 %i1
  call void (...) @use(ptr %first, ptr %second)
  ret void
}

; The range of %i rules out wrapping, where no flag does.
; CHECK-LABEL: @small_range(
; CHECK-NEXT: %first = getelementptr [3 x i32], ptr %p, i32 %i
; CHECK-NEXT: %second = getelementptr i8, ptr %first, i64 12
; CHECK-NEXT: call void (...) @use(ptr %first, ptr %second)
define void @small_range(ptr %p, i32 range(i32 0, 1000) %i) {
  %first = getelementptr [3 x i32], ptr %p, i32 %i
  %j = add i32 %i, 1
  %second = getelementptr [3 x i32], ptr %p, i32 %j
  call void (...) @use(ptr %first, ptr %second)
  ret void
}

; The bases differ by a constant.
; CHECK-LABEL: @base_delta(
; CHECK-NEXT: %first = getelementptr [3 x i32], ptr %p, i64 %i
; CHECK-NEXT: %second = getelementptr i8, ptr %first, i64 64
; CHECK-NEXT: call void (...) @use(ptr %first, ptr %second)
define void @base_delta(ptr %p, i64 %i) {
  %first = getelementptr [3 x i32], ptr %p, i64 %i
  %q = getelementptr i8, ptr %p, i64 64
  %second = getelementptr [3 x i32], ptr %q, i64 %i
  call void (...) @use(ptr %first, ptr %second)
  ret void
}

; The bases differ by a run-time value.
; CHECK-LABEL: @variable_base_delta(
; CHECK-NEXT: %x = mul i32 %s, 11
; CHECK-NEXT: %first = add i32 %b, %x
; CHECK-NEXT: %second = add i32 %d, %first
; CHECK-NEXT: call void (...) @use(i32 %first, i32 %second)
define void @variable_base_delta(i32 %b, i32 %d, i32 %s) {
  %x = mul i32 %s, 11
  %first = add i32 %b, %x
  %c = add i32 %b, %d
  %y = mul i32 %s, 11
  %second = add i32 %c, %y
  call void (...) @use(i32 %first, i32 %second)
  ret void
}

; The strides differ by a constant.
; CHECK-LABEL: @stride_delta(
; CHECK-NEXT: %x = mul i32 %s, 11
; CHECK-NEXT: %first = add i32 %b, %x
; CHECK-NEXT: %second = add i32 %first, 22
; CHECK-NEXT: call void (...) @use(i32 %first, i32 %second)
define void @stride_delta(i32 %b, i32 %s) {
  %x = mul i32 %s, 11
  %first = add i32 %b, %x
  %t = add i32 %s, 2
  %y = mul i32 %t, 11
  %second = add i32 %b, %y
  call void (...) @use(i32 %first, i32 %second)
  ret void
}

; The strides differ by a run-time value.
; CHECK-LABEL: @variable_stride_delta(
; CHECK-NEXT: %first = getelementptr i32, ptr %p, i64 %s
; CHECK-NEXT: %1 = shl i64 %d, 2
; CHECK-NEXT: %second = getelementptr i8, ptr %first, i64 %1
; CHECK-NEXT: call void (...) @use(ptr %first, ptr %second)
define void @variable_stride_delta(ptr %p, i64 %s, i64 %d) {
  %first = getelementptr i32, ptr %p, i64 %s
  %t = add i64 %s, %d
  %second = getelementptr i32, ptr %p, i64 %t
  call void (...) @use(ptr %first, ptr %second)
  ret void
}

; Constant steps all start from one basis, so they form no chain.
; CHECK-LABEL: @constant_steps(
; CHECK-NEXT: %x0 = mul i64 %b, %s
; CHECK-NEXT: %first = mul i64 %x0, 11
; CHECK-NEXT: %second = add i64 %first, 11
; CHECK-NEXT: %third = add i64 %first, 22
; CHECK-NEXT: call void (...) @use(i64 %first, i64 %second, i64 %third)
define void @constant_steps(i64 %b, i64 %s) {
  %x0 = mul i64 %b, %s
  %first = mul i64 %x0, 11
  %x1 = add i64 %x0, 1
  %second = mul i64 %x1, 11
  %x2 = add i64 %x0, 2
  %third = mul i64 %x2, 11
  call void (...) @use(i64 %first, i64 %second, i64 %third)
  ret void
}

; (z*ny + y) * nx and its neighbours in z and y.
; CHECK-LABEL: @nested_products(
; CHECK-NEXT: %plane = mul i64 %z, %ny
; CHECK-NEXT: %row = add i64 %plane, %y
; CHECK-NEXT: %centre = mul i64 %row, %nx
; CHECK-NEXT: %south = add i64 %centre, %nx
; CHECK-NEXT: %1 = mul i64 %ny, %nx
; CHECK-NEXT: %above = add i64 %1, %centre
; CHECK-NEXT: %below = sub i64 %centre, %1
; CHECK-NEXT: call void (...) @use(i64 %centre, i64 %south, i64 %above, i64 %below)
define void @nested_products(i64 %z, i64 %y, i64 %ny, i64 %nx) {
  %plane = mul i64 %z, %ny
  %row = add i64 %plane, %y
  %centre = mul i64 %row, %nx
  %row1 = add i64 %row, 1
  %south = mul i64 %row1, %nx
  %z1 = add i64 %z, 1
  %plane1 = mul i64 %z1, %ny
  %row2 = add i64 %plane1, %y
  %above = mul i64 %row2, %nx
  %z2 = add i64 %z, -1
  %plane2 = mul i64 %z2, %ny
  %row3 = add i64 %plane2, %y
  %below = mul i64 %row3, %nx
  call void (...) @use(i64 %centre, i64 %south, i64 %above, i64 %below)
  ret void
}

; CHECK-LABEL: @odd_widths(
; CHECK-NEXT: %x = shl i128 %s, 100
; CHECK-NEXT: %first = add i128 %b, %x
; CHECK-NEXT: %second = add i128 %first, %x
; CHECK-NEXT: %third = mul i7 %c, %t
; CHECK-NEXT: %fourth = sub i7 %third, %t
; CHECK-NEXT: call void (...) @use(i128 %first, i128 %second, i7 %third, i7 %fourth)
define void @odd_widths(i128 %b, i128 %s, i7 %c, i7 %t) {
  %x = shl i128 %s, 100
  %first = add i128 %b, %x
  %y = shl i128 %s, 101
  %second = add i128 %b, %y
  %third = mul i7 %c, %t
  %c1 = add i7 %c, 127
  %fourth = mul i7 %c1, %t
  call void (...) @use(i128 %first, i128 %second, i7 %third, i7 %fourth)
  ret void
}

; CHECK-LABEL: @basis_in_a_dominator(
; CHECK:      %first = mul i64 %b, %s
; CHECK-NEXT: call void (...) @use(i64 %first)
; CHECK:      %second = add i64 %first, %s
; CHECK-NEXT: call void (...) @use(i64 %second)
define void @basis_in_a_dominator(i64 %b, i64 %s, i1 %c) {
entry:
  %first = mul i64 %b, %s
  call void (...) @use(i64 %first)
  br i1 %c, label %then, label %exit
then:
  %b1 = add i64 %b, 1
  %second = mul i64 %b1, %s
  call void (...) @use(i64 %second)
  br label %exit
exit:
  ret void
}

; No member dominates another. The hoisted product loses `nsw`: it now runs where it may overflow.
; CHECK-LABEL: @hoisted_basis(
; CHECK:      %first = mul i64 %b, %s
; CHECK:      call void (...) @use(i64 %first)
; CHECK:      %second = add i64 %first, %s
; CHECK:      call void (...) @use(i64 %second)
; CHECK:      %third = add i64 %second, %s
; CHECK-NEXT: call void (...) @use(i64 %third)
define void @hoisted_basis(i64 %b, i64 %s, i1 %c, i1 %d, i1 %e) {
entry:
  br i1 %c, label %a, label %after.a
a:
  %first = mul nsw i64 %b, %s
  call void (...) @use(i64 %first)
  br label %after.a
after.a:
  br i1 %d, label %m, label %after.m
m:
  %b1 = add nsw i64 %b, 1
  %second = mul nsw i64 %b1, %s
  call void (...) @use(i64 %second)
  br label %after.m
after.m:
  br i1 %e, label %z, label %exit
z:
  %b2 = add nsw i64 %b, 2
  %third = mul nsw i64 %b2, %s
  call void (...) @use(i64 %third)
  br label %exit
exit:
  ret void
}
