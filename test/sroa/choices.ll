; Accesses through selects and phis, of addresses or of indices. programs.c runs the like.
; RUN: %opt -passes=rust-sroa -verify-dom-info -S %s | FileCheck %s --check-prefixes=CHECK,MODIFY
; RUN: %opt -passes='rust-sroa<preserve-cfg>' -S %s | FileCheck %s --check-prefixes=CHECK,PRESERVE

target datalayout = "e-i64:64-n8:16:32:64"

declare void @may_not_return() memory(none)

; CHECK-LABEL: @field_of_select(
; CHECK-NEXT:  %r = select i1 %c, i32 %x, i32 %y, !prof
; CHECK-NEXT:  ret i32 %r
define i32 @field_of_select(i1 %c, i32 %x, i32 %y) {
  %a = alloca [2 x i32]
  %b = alloca [2 x i32]
  %a4 = getelementptr i8, ptr %a, i64 4
  %b4 = getelementptr i8, ptr %b, i64 4
  store i32 %x, ptr %a4
  store i32 %y, ptr %b4
  %p = select i1 %c, ptr %a, ptr %b, !prof !{!"branch_weights", i32 1, i32 9}
  %p4 = getelementptr i8, ptr %p, i64 4
  %r = load i32, ptr %p4
  ret i32 %r
}

; CHECK-LABEL: @select_of_select(
; CHECK-NEXT:  [[INNER:%.*]] = select i1 %c, i8 1, i8 2
; CHECK-NEXT:  %r = select i1 %d, i8 [[INNER]], i8 3
define i8 @select_of_select(i1 noundef %c, i1 %d) {
  %s = alloca [3 x i8]
  store [3 x i8] [i8 1, i8 2, i8 3], ptr %s
  %s1 = getelementptr i8, ptr %s, i64 1
  %s2 = getelementptr i8, ptr %s, i64 2
  %p = select i1 %c, ptr %s, ptr %s1
  %q = select i1 %d, ptr %p, ptr %s2
  %r = load i8, ptr %q
  ret i8 %r
}

; CHECK-LABEL: @other_side_may_trap(
; MODIFY-NEXT:   br i1 %c
; MODIFY:        [[LOADED:%.*]] = load i32, ptr %other
; MODIFY:        %r = phi i32 [ %x, %{{.*}} ], [ [[LOADED]], %{{.*}} ]
; PRESERVE-NEXT: alloca
; PRESERVE:      %r = load i32, ptr %p
define i32 @other_side_may_trap(i1 %c, i32 %x, ptr %other) {
  %s = alloca i32
  store i32 %x, ptr %s
  %p = select i1 %c, ptr %s, ptr %other
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @store_through_select(
; MODIFY-NEXT:   br i1 %c
; MODIFY:        store atomic i32 %x, ptr %other unordered
; MODIFY:        phi i32 {{.*}}[ 0,
; PRESERVE-NEXT: alloca
define i32 @store_through_select(i1 %c, i32 %x, ptr %other) {
  %s = alloca i32
  store i32 0, ptr %s
  %p = select i1 %c, ptr %s, ptr %other
  store atomic i32 %x, ptr %p unordered, align 4
  %r = load i32, ptr %s
  ret i32 %r
}

; CHECK-LABEL: @field_of_phi(
; CHECK-NOT:   alloca
; CHECK:       then:
; CHECK:       [[LOADED:%.*]] = load i32
; CHECK:       %r = phi i32 [ %x, %entry ], [ [[LOADED]], %then ]
define i32 @field_of_phi(i1 %c, i32 %x, ptr %other) {
entry:
  %s = alloca [2 x i32]
  %s4 = getelementptr i8, ptr %s, i64 4
  store i32 %x, ptr %s4
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi ptr [ %s, %entry ], [ %other, %then ]
  %p4 = getelementptr i8, ptr %p, i64 4
  %r = load i32, ptr %p4
  ret i32 %r
}

; The store may change what the load reads, but the other field is still freed.
; CHECK-LABEL: @store_below_phi(
; CHECK:       alloca i32
; CHECK:       %r = load i32, ptr %p
; CHECK-NEXT:  add i32 %r, %x
define i32 @store_below_phi(i1 %c, i32 %x, ptr %other) {
entry:
  %s = alloca [2 x i32]
  %s4 = getelementptr i8, ptr %s, i64 4
  store i32 1, ptr %s
  store i32 %x, ptr %s4
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi ptr [ %s, %entry ], [ %other, %then ]
  store i32 2, ptr %other
  %r = load i32, ptr %p
  %kept = load i32, ptr %s4
  %sum = add i32 %r, %kept
  ret i32 %sum
}

; CHECK-LABEL: @load_may_not_run(
; CHECK:       call void @may_not_return()
; CHECK-NEXT:  %r = load i32, ptr %p
define i32 @load_may_not_run(i1 %c, ptr %other) {
entry:
  %s = alloca i32
  store i32 1, ptr %s
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi ptr [ %s, %entry ], [ %other, %then ]
  call void @may_not_return()
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @select_of_indices(
; CHECK-NEXT:  %r = select i1 %c, i8 3, i8 1
define i8 @select_of_indices(i1 %c) {
  %s = alloca [3 x i8]
  store [3 x i8] [i8 1, i8 2, i8 3], ptr %s
  %i = select i1 %c, i64 2, i64 0
  %p = getelementptr i8, ptr %s, i64 %i
  %r = load i8, ptr %p
  ret i8 %r
}

; CHECK-LABEL: @phi_of_indices(
; CHECK-NOT:   alloca
; CHECK:       [[IS:%.*]] = icmp eq i32 %i, 2
; CHECK-NEXT:  %r = select i1 [[IS]], i8 3, i8 2
define i8 @phi_of_indices(i1 %c) {
entry:
  %s = alloca [3 x i8]
  store [3 x i8] [i8 1, i8 2, i8 3], ptr %s
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %i = phi i32 [ 1, %entry ], [ 2, %then ]
  %p = getelementptr i8, ptr %s, i32 %i
  %r = load i8, ptr %p
  ret i8 %r
}

; The object stays for the volatile store, so a branch would gain nothing.
; CHECK-LABEL: @stays_anyway(
; CHECK:       %r = load i32, ptr %p
define i32 @stays_anyway(i1 %c, ptr %other) {
  %s = alloca i32
  store volatile i32 1, ptr %s
  %p = select i1 %c, ptr %s, ptr %other
  %r = load i32, ptr %p
  ret i32 %r
}
