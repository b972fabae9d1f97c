; Rewrites that would be wrong if they kept a flag, or used the wrong width.
; RUN: %opt -passes=rust-slsr -S %s | FileCheck %s

target datalayout = "e-i64:64-n32:64-p1:128:128:128:32"

declare void @use(...)

; %first may be poison where %second is not, so it and all under it lose their flags.
; CHECK-LABEL: @basis_loses_flags(
; CHECK-NEXT: %b1 = add i32 %b, 1
; CHECK-NEXT: %first = mul i32 %b1, %s
; CHECK-NEXT: %second = add i32 %first, %s
; CHECK-NEXT: call void (...) @use(i32 %first, i32 %second)
define void @basis_loses_flags(i32 %b, i32 %s) {
  %b1 = add nuw nsw i32 %b, 1
  %first = mul nuw nsw i32 %b1, %s
  %b2 = add i32 %b, 2
  %second = mul i32 %b2, %s
  call void (...) @use(i32 %first, i32 %second)
  ret void
}

; Without its flag the `or` would be no add, so the basis is computed afresh.
; CHECK-LABEL: @basis_needs_its_flag(
; CHECK-NEXT: %1 = add i32 %b, 1
; CHECK-NEXT: %first = mul i32 %s, %1
; CHECK-NEXT: %second = add i32 %first, %s
; CHECK-NEXT: call void (...) @use(i32 %first, i32 %second)
define void @basis_needs_its_flag(i32 %b, i32 %s) {
  %b1 = or disjoint i32 %b, 1
  %first = mul i32 %b1, %s
  %b2 = add i32 %b, 2
  %second = mul i32 %b2, %s
  call void (...) @use(i32 %first, i32 %second)
  ret void
}

; With s = 2^30 both sums fit for some b, but the step 2*s does not.
; CHECK-LABEL: @step_has_no_flags(
; CHECK-NEXT: %b1 = add i32 %b, -1
; CHECK-NEXT: %first = mul i32 %b1, %s
; CHECK-NEXT: %1 = shl i32 %s, 1
; CHECK-NEXT: %second = add i32 %1, %first
; CHECK-NEXT: call void (...) @use(i32 %first, i32 %second)
define void @step_has_no_flags(i32 %b, i32 %s) {
  %b1 = add nsw i32 %b, -1
  %first = mul nsw i32 %b1, %s
  %b2 = add nsw i32 %b, 1
  %second = mul nsw i32 %b2, %s
  call void (...) @use(i32 %first, i32 %second)
  ret void
}

; %far may lie outside the object, so an offset from it is not `inbounds`.
; CHECK-LABEL: @basis_out_of_bounds(
; CHECK-NEXT: %1 = shl i64 %i, 2
; CHECK-NEXT: %near = getelementptr i8, ptr %base, i64 %1
; CHECK-NEXT: %far = getelementptr i8, ptr %near, i64 400000
; CHECK-NEXT: call void (...) @use(ptr %far)
; CHECK-NEXT: %v = load i32, ptr %near, align 4
define i32 @basis_out_of_bounds(ptr %base, i64 %i) {
  %k = add i64 %i, 100000
  %far = getelementptr i32, ptr %base, i64 %k
  call void (...) @use(ptr %far)
  %near = getelementptr inbounds i32, ptr %base, i64 %i
  %v = load i32, ptr %near
  ret i32 %v
}

; Here both addresses are loaded, so both are in bounds.
; CHECK-LABEL: @basis_in_bounds(
; CHECK-NEXT: %first = getelementptr inbounds [3 x i32], ptr %base, i64 %i
; CHECK-NEXT: %u = load i32, ptr %first, align 4
; CHECK-NEXT: %second = getelementptr inbounds i8, ptr %first, i64 12
; CHECK-NEXT: %v = load i32, ptr %second, align 4
; CHECK-NEXT: %sum = add i32 %u, %v
define i32 @basis_in_bounds(ptr %base, i64 %i) {
  %first = getelementptr inbounds [3 x i32], ptr %base, i64 %i
  %u = load i32, ptr %first
  %k = add i64 %i, 1
  %second = getelementptr inbounds [3 x i32], ptr %base, i64 %k
  %v = load i32, ptr %second
  %sum = add i32 %u, %v
  ret i32 %sum
}

; The pointer has 128 bits and the indices 64, but offsets have 32.
; CHECK-LABEL: @index_width(
; CHECK-NEXT: %1 = trunc i64 %row to i32
; CHECK-NEXT: %2 = trunc i64 %ld to i32
; CHECK-NEXT: %3 = mul i32 %1, %2
; CHECK-NEXT: %4 = shl i32 %3, 2
; CHECK-NEXT: %first = getelementptr i8, ptr addrspace(1) %p, i32 %4
; CHECK-NEXT: %5 = shl i32 %2, 2
; CHECK-NEXT: %second = getelementptr i8, ptr addrspace(1) %first, i32 %5
; CHECK-NEXT: call void (...) @use(ptr addrspace(1) %first, ptr addrspace(1) %second)
define void @index_width(ptr addrspace(1) %p, i64 %row, i64 %ld) {
  %x = mul i64 %row, %ld
  %first = getelementptr i32, ptr addrspace(1) %p, i64 %x
  %row1 = add i64 %row, 4294967297
  %y = mul i64 %row1, %ld
  %second = getelementptr i32, ptr addrspace(1) %p, i64 %y
  call void (...) @use(ptr addrspace(1) %first, ptr addrspace(1) %second)
  ret void
}
