; Near misses, and unusual IR: nothing here may change.
; RUN: opt -S %s -o %t
; RUN: %opt -passes=rust-slsr,rust-slsr-widen -S %s | diff %t -

target datalayout = "e-i64:64-n32:64"

declare void @use(...)

; Without `nsw`, %j wraps at the greatest %i, and the addresses are then far apart.
define void @sext_may_wrap(ptr %p, i32 %i) {
  %iw = sext i32 %i to i64
  %first = getelementptr i64, ptr %p, i64 %iw
  %j = add nuw i32 %i, 1
  %jw = sext i32 %j to i64
  %second = getelementptr i64, ptr %p, i64 %jw
  call void (...) @use(ptr %first, ptr %second)
  ret void
}

define void @implicit_sext_may_wrap(ptr %p, i32 %i) {
  %first = getelementptr [3 x i32], ptr %p, i32 %i
  %j = add i32 %i, 1
  %second = getelementptr [3 x i32], ptr %p, i32 %j
  call void (...) @use(ptr %first, ptr %second)
  ret void
}

; Flipping the sign bit is an add that wraps.
define void @xor_with_the_sign_bit(ptr %p, i32 %i) {
  %first = getelementptr [3 x i32], ptr %p, i32 %i
  %j = xor i32 %i, -2147483648
  %second = getelementptr [3 x i32], ptr %p, i32 %j
  call void (...) @use(ptr %first, ptr %second)
  ret void
}

define void @zext_may_wrap(ptr %p, i32 %i) {
  %iw = zext i32 %i to i64
  %first = getelementptr [3 x i32], ptr %p, i64 %iw
  %j = add nsw i32 %i, 1
  %jw = zext i32 %j to i64
  %second = getelementptr [3 x i32], ptr %p, i64 %jw
  call void (...) @use(ptr %first, ptr %second)
  ret void
}

define void @or_may_overlap(i32 %b, i32 %s) {
  %first = mul i32 %b, %s
  %b1 = or i32 %b, 1
  %second = mul i32 %b1, %s
  call void (...) @use(i32 %first, i32 %second)
  ret void
}

define void @other_stride(i32 %b, i32 %s, i32 %t) {
  %first = mul i32 %b, %s
  %b1 = add i32 %b, 1
  %second = mul i32 %b1, %t
  call void (...) @use(i32 %first, i32 %second)
  ret void
}

define void @other_pointer(ptr %p, ptr %q, i64 %i) {
  %first = getelementptr [3 x i32], ptr %p, i64 %i
  %second = getelementptr [3 x i32], ptr %q, i64 %i, i64 1
  call void (...) @use(ptr %first, ptr %second)
  ret void
}

define void @already_simplest(i32 %b, i32 %s) {
  %s8 = shl i32 %s, 3
  %first = add i32 %b, %s8
  %second = add i32 %b, %s
  call void (...) @use(i32 %first, i32 %second)
  ret void
}

; %t cancels out of %first, which is still poison if %t is.
define void @cancelled_atom(i32 %b, i32 %s, i32 %t) {
  %x = add i32 %b, %t
  %y = sub i32 %x, %t
  %first = mul i32 %y, %s
  %b1 = add i32 %b, 1
  %second = mul i32 %b1, %s
  call void (...) @use(i32 %first, i32 %second)
  ret void
}

define void @undefined_stride(i32 %b) {
  %first = mul i32 %b, undef
  %b1 = add i32 %b, 1
  %second = mul i32 %b1, undef
  call void (...) @use(i32 %first, i32 %second)
  ret void
}

; The basis would stay in a register throughout the loop.
define void @across_a_loop(i64 %b, i64 %s, ptr %again) {
entry:
  %first = mul i64 %b, %s
  call void (...) @use(i64 %first)
  br label %loop
loop:
  %b1 = add i64 %b, 1
  %second = mul i64 %b1, %s
  call void (...) @use(i64 %second)
  %c = load volatile i1, ptr %again
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

define void @unusual_types(<2 x i32> %b, <2 x i32> %s, i256 %c, i256 %t, ptr %p, i64 %i) {
  %v0 = mul <2 x i32> %b, %s
  %b1 = add <2 x i32> %b, splat (i32 1)
  %v1 = mul <2 x i32> %b1, %s
  %w0 = mul i256 %c, %t
  %c1 = add i256 %c, 1
  %w1 = mul i256 %c1, %t
  %p0 = getelementptr <vscale x 4 x i32>, ptr %p, i64 %i
  %i1 = add i64 %i, 1
  %p1 = getelementptr <vscale x 4 x i32>, ptr %p, i64 %i1
  %q0 = getelementptr i32, ptr %p, <2 x i32> %v0
  %q1 = getelementptr i32, ptr %p, <2 x i32> %v1
  call void (...) @use(i256 %w0, i256 %w1, ptr %p0, ptr %p1, <2 x ptr> %q0, <2 x ptr> %q1)
  ret void
}

; Unreachable code may use its own results.
define void @unreachable_cycle(ptr %p, i32 %s) {
entry:
  ret void
dead:
  %x = mul nsw i32 %y, %s
  %z = add nsw i32 %x, %z
  %y = add nsw i32 %z, 1
  %w = sext i32 %y to i64
  %q = getelementptr i32, ptr %q, i64 %w
  br label %dead
}

; The product cannot go before the `callbr` that defines its operand.
define void @asm_goto(i64 %s) {
entry:
  %b = callbr i64 asm "", "=r,!i"() to label %left [label %right]
left:
  %first = mul i64 %b, %s
  %b2 = add i64 %b, 2
  %third = mul i64 %b2, %b2
  call void (...) @use(i64 %first, i64 %third)
  ret void
right:
  %b1 = add i64 %b, 1
  %second = mul i64 %b1, %s
  call void (...) @use(i64 %second)
  ret void
}

define void @divides(i32 %t, i32 %w, i32 %v) {
  %t1 = add i32 %t, 1
  %t2 = add nuw i32 %t, 2
  ; The back end multiplies by a reciprocal.
  %constant0 = udiv i32 %t, 7
  %constant1 = udiv i32 %t1, 7
  ; A signed dividend that may wrap.
  %signed0 = sdiv i32 %t, %w
  %signed1 = sdiv i32 %t1, %w
  ; A step of 2 may carry twice.
  %gap0 = udiv i32 %t, %v
  %gap2 = udiv i32 %t2, %v
  call void (...) @use(i32 %constant0, i32 %constant1, i32 %signed0, i32 %signed1, i32 %gap0, i32 %gap2)
  ret void
}

; A shared divide would run where neither did, and %w may be 0 there.
define void @guarded_divides(i32 %t, i32 %w, i1 %c, i1 %d) {
entry:
  br i1 %c, label %first, label %middle
first:
  %q0 = udiv i32 %t, %w
  call void (...) @use(i32 %q0)
  br label %middle
middle:
  br i1 %d, label %second, label %exit
second:
  %t1 = add nuw i32 %t, 1
  %q1 = udiv i32 %t1, %w
  call void (...) @use(i32 %q1)
  br label %exit
exit:
  ret void
}

define void @divides_at_optsize(i32 %t, i32 %w) optsize {
  %q0 = udiv i32 %t, %w
  %t1 = add nuw i32 %t, 1
  %q1 = udiv i32 %t1, %w
  call void (...) @use(i32 %q0, i32 %q1)
  ret void
}
