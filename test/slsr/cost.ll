; The cost model: what it declines and why, and how it shapes what it accepts.
; RUN: %opt -passes=rust-slsr -S %s -pass-remarks-output=%t.yaml | FileCheck %s
; RUN: FileCheck %s --check-prefix=WHY <%t.yaml
; RUN: %opt -passes='rust-slsr<max-chain=2>' -mtriple=riscv64 -S %s | FileCheck %s --check-prefix=CHAIN
; RUN: %opt -passes='rust-slsr<min-saving=100>' -pass-remarks-missed=rust-slsr -S %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=LITTLE

target triple = "x86_64-unknown-linux-gnu"

declare void @use(...)

; WHY:      Name: AlreadyCheapest
; WHY-NEXT: Function: folded_into_addresses
; CHECK-LABEL: @folded_into_addresses(
; CHECK: %second = getelementptr inbounds i32, ptr %p, i64 %s2
define void @folded_into_addresses(ptr %p, i64 %s) {
  %first = getelementptr inbounds i32, ptr %p, i64 %s
  store i32 0, ptr %first
  %s2 = shl i64 %s, 1
  %second = getelementptr inbounds i32, ptr %p, i64 %s2
  store i32 0, ptr %second
  ret void
}

; %b and %s outlive the call anyway, so %first would take one more saved register.
; WHY:      Name: RegisterPressure
; WHY-NEXT: Function: across_a_call
; CHECK-LABEL: @across_a_call(
; CHECK: %second = mul
define void @across_a_call(i64 %b, i64 %s) {
  %first = mul i64 %b, %s
  call void (...) @use(i64 %first)
  %b1 = add i64 %b, 1
  %second = mul i64 %b1, %s
  call void (...) @use(i64 %second, i64 %b, i64 %s)
  ret void
}

; WHY:      Name: HotterPlace
; WHY-NEXT: Function: cold_branches
; CHECK-LABEL: @cold_branches(
; CHECK:      left:
; CHECK-NEXT: %first = mul
define void @cold_branches(i64 %b, i64 %s, i32 %which) {
entry:
  switch i32 %which, label %exit [ i32 0, label %left
                                   i32 1, label %right ], !prof !{!"branch_weights", i32 1000, i32 1, i32 1}
left:
  %first = mul i64 %b, %s
  call void (...) @use(i64 %first)
  br label %exit
right:
  %b1 = add i64 %b, 1
  %second = mul i64 %b1, %s
  call void (...) @use(i64 %second)
  br label %exit
exit:
  ret void
}

; With a limit of two, every second value skips back, and every fourth further still.
; WHY:      Name: ReducedIntegers
; WHY-NEXT: Function: chain
; LITTLE: it would save too little
; CHECK-LABEL: @chain(
; CHECK: %m4 = add i64 %m3, %s
; CHAIN-LABEL: @chain(
; CHAIN: %m2 = add i64 {{.*}}%m0
; CHAIN: %m3 = add i64 %m2, %s
; CHAIN: %m4 = add i64 {{.*}}%m0
define void @chain(i64 %b, i64 %s) {
  %m0 = mul i64 %b, %s
  %b1 = add i64 %b, 1
  %m1 = mul i64 %b1, %s
  %b2 = add i64 %b, 2
  %m2 = mul i64 %b2, %s
  %b3 = add i64 %b, 3
  %m3 = mul i64 %b3, %s
  %b4 = add i64 %b, 4
  %m4 = mul i64 %b4, %s
  call void (...) @use(i64 %m0, i64 %m1, i64 %m2, i64 %m3, i64 %m4)
  ret void
}

; The second step is a shift of the first, which the addressing mode does.
; CHECK-LABEL: @scaled_step(
; CHECK:      [[STEP:%.*]] = mul i64 %s, 28
; CHECK:      [[TWO:%.*]] = shl i64 [[STEP]], 1
; CHECK-NEXT: %third = getelementptr i8, ptr %first, i64 [[TWO]]
define void @scaled_step(ptr %p, i64 %s) {
  %first = getelementptr [7 x i32], ptr %p, i64 %s
  store i32 0, ptr %first
  %s2 = shl i64 %s, 1
  %second = getelementptr [7 x i32], ptr %p, i64 %s2
  store i32 0, ptr %second
  %s3 = mul i64 %s, 3
  %third = getelementptr [7 x i32], ptr %p, i64 %s3
  store i32 0, ptr %third
  ret void
}

; The back end turns the first pair into counters. The second pair follows what is loaded.
; CHECK-LABEL: @in_a_loop(
; CHECK: %steady1 = mul nsw i64 %i1, %s
; CHECK: %jumping1 = add i64 %jumping0, %s
define void @in_a_loop(ptr %p, i64 %s, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i2, %loop ]
  %j = phi i64 [ 0, %entry ], [ %next, %loop ]
  %steady0 = mul nsw i64 %i, %s
  %i1 = add nsw i64 %i, 1
  %steady1 = mul nsw i64 %i1, %s
  %jumping0 = mul nsw i64 %j, %s
  %j1 = add nsw i64 %j, 1
  %jumping1 = mul nsw i64 %j1, %s
  call void (...) @use(i64 %steady0, i64 %steady1, i64 %jumping0, i64 %jumping1)
  %next = load i64, ptr %p
  %i2 = add nsw i64 %i1, 1
  %again = icmp slt i64 %i2, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; `b + 7*s` is two instructions, as is a step of `3*s`.
; CHECK-LABEL: @shifts_and_adds(
; CHECK: %third = add i32 %b, %s7
define void @shifts_and_adds(i32 %b, i32 %s, ptr %out) {
  %first = add i32 %b, %s
  store volatile i32 %first, ptr %out
  %s4 = shl i32 %s, 2
  %second = add i32 %b, %s4
  store volatile i32 %second, ptr %out
  %s7 = mul i32 %s, 7
  %third = add i32 %b, %s7
  store volatile i32 %third, ptr %out
  ret void
}

; The index is truncated, but its factor still goes into the scale.
; CHECK-LABEL: @scaled_across_truncation(
; CHECK: %second = getelementptr i32, ptr addrspace(270) %p, i64 %s2
define void @scaled_across_truncation(ptr addrspace(270) %p, i64 %s) {
  %first = getelementptr i32, ptr addrspace(270) %p, i64 %s
  call void (...) @use(ptr addrspace(270) %first)
  %s2 = shl i64 %s, 1
  %second = getelementptr i32, ptr addrspace(270) %p, i64 %s2
  call void (...) @use(ptr addrspace(270) %second)
  ret void
}
