; Each function is a mistake that some pass of this kind has made. `main` runs them all.
; RUN: %opt -passes='rust-scalarrepl<force;form=scalars>' -S %s | FileCheck %s
; RUN: %same_output -passes='rust-scalarrepl<force;form=scalars>' %s | FileCheck %s --check-prefix=OUTPUT
; RUN: %same_output -passes='rust-scalarrepl<force;form=words>' %s
; RUN: %same_output -passes='rust-scalarrepl<force;form=vector>' %s
; RUN: %same_output -passes=rust-sroa %s
; REQUIRES: x86_64
; OUTPUT: 9 2 1 770 4 3 1 0

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

; The index runs past its array, into the next field.
; CHECK-LABEL: @into_next_field(
; CHECK-NOT:   alloca
; CHECK:       icmp eq i32 {{.*}}, 2
define i32 @into_next_field(i64 %i) {
  %s = alloca { [2 x i32], i32 }
  %next = getelementptr i8, ptr %s, i64 8
  store i32 1, ptr %next
  %p = getelementptr inbounds [2 x i32], ptr %s, i64 0, i64 %i
  store i32 9, ptr %p
  %r = load i32, ptr %next
  ret i32 %r
}

; CHECK-LABEL: @negative_index(
; CHECK-NOT:   alloca
; CHECK:       sext i8 %i to i32
define i32 @negative_index(i8 %i) {
  %s = alloca [4 x i32]
  store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr %s, align 4
  %last = getelementptr inbounds i32, ptr %s, i64 3
  %p = getelementptr inbounds i32, ptr %last, i8 %i
  %r = load i32, ptr %p
  ret i32 %r
}

; `i1 true` is -1, and an index far outside is valid while its access does not run.
; CHECK-LABEL: @odd_constants(
; CHECK-NOT:   alloca
; CHECK:       ret i32 1
define i32 @odd_constants(i1 %never) {
entry:
  %s = alloca [2 x i32]
  store <2 x i32> <i32 1, i32 2>, ptr %s, align 4
  br i1 %never, label %outside, label %inside
outside:
  %far = getelementptr i32, ptr %s, i64 4000000000
  %none = load i32, ptr %far
  ret i32 %none
inside:
  %second = getelementptr i32, ptr %s, i64 1
  %first = getelementptr i32, ptr %second, i1 true
  %r = load i32, ptr %first
  ret i32 %r
}

; A byte offset may fall between two lanes.
; CHECK-LABEL: @between_lanes(
; CHECK-NOT:   alloca
; CHECK:       select i1 {{.*}}, i8
define i32 @between_lanes(i64 %bytes) {
  %s = alloca <2 x i16>
  store <2 x i16> <i16 u0x0201, i16 u0x0403>, ptr %s
  %p = getelementptr inbounds i8, ptr %s, i64 %bytes
  %half = load i16, ptr %p, align 1
  %r = zext i16 %half to i32
  ret i32 %r
}

; CHECK-LABEL: @index_from_itself(
; CHECK-NOT:   {{alloca|load}}
; CHECK:       ret i32
define i32 @index_from_itself(i32 %i) {
  %s = alloca [4 x i32]
  store <4 x i32> <i32 3, i32 0, i32 1, i32 4>, ptr %s, align 4
  %p = getelementptr inbounds i32, ptr %s, i32 %i
  %j = load i32, ptr %p
  %q = getelementptr inbounds i32, ptr %s, i32 %j
  %r = load i32, ptr %q
  ret i32 %r
}

; The vector's lanes are 3 bytes apart, and the array's elements 4.
; CHECK-LABEL: @packed_and_padded(
; CHECK-NOT:   alloca
define i32 @packed_and_padded(i64 %i) {
  %s = alloca [3 x i24]
  store <4 x i24> <i24 1, i24 u0x000302, i24 0, i24 0>, ptr %s, align 4
  %p = getelementptr inbounds i24, ptr %s, i64 %i
  %element = load i24, ptr %p
  %r = zext i24 %element to i32
  ret i32 %r
}

; CHECK-LABEL: @pointers_zeroed(
; CHECK-NOT:   {{alloca|inttoptr}}
; CHECK:       select i1 {{.*}}, ptr null
define i32 @pointers_zeroed(i64 %i) {
  %s = alloca [2 x ptr]
  call void @llvm.memset.p0.i64(ptr %s, i8 0, i64 16, i1 false)
  %second = getelementptr ptr, ptr %s, i64 1
  store ptr @format, ptr %second
  %p = getelementptr inbounds ptr, ptr %s, i64 %i
  %pointer = load ptr, ptr %p
  %is_null = icmp eq ptr %pointer, null
  %r = zext i1 %is_null to i32
  ret i32 %r
}

; CHECK-LABEL: @pointers_filled(
; CHECK-NEXT:  alloca [2 x ptr]
define i32 @pointers_filled(i64 %i) {
  %s = alloca [2 x ptr]
  call void @llvm.memset.p0.i64(ptr %s, i8 1, i64 16, i1 false)
  %p = getelementptr inbounds ptr, ptr %s, i64 %i
  %pointer = load ptr, ptr %p
  %is_null = icmp eq ptr %pointer, null
  %r = zext i1 %is_null to i32
  ret i32 %r
}

@format = constant [25 x i8] c"%d %d %d %d %d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  %a = call i32 @into_next_field(i64 2)
  %b = call i32 @negative_index(i8 -2)
  %c = call i32 @odd_constants(i1 false)
  %d = call i32 @between_lanes(i64 1)
  %e = call i32 @index_from_itself(i32 0)
  %f = call i32 @packed_and_padded(i64 1)
  %g = call i32 @pointers_zeroed(i64 0)
  %h = call i32 @pointers_filled(i64 1)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g, i32 %h)
  ret i32 0
}
