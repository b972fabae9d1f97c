; Bytes that one copy brings in and another takes out.
; RUN: %opt -passes=rust-sroa -S %s | FileCheck %s
; RUN: %opt -passes='rust-sroa<exact-copies>' -S %s | FileCheck %s --check-prefix=EXACT
; RUN: %opt -passes='rust-sroa,rust-scalarrepl<force>' -geppasses-exact-copies -S %s \
; RUN:   | FileCheck %s --check-prefix=EXACT
; RUN: %same_output -passes=rust-sroa %s | FileCheck %s --check-prefix=OUTPUT
; RUN: %same_output -passes='rust-sroa<exact-copies>' %s
; REQUIRES: x86_64
; OUTPUT: 1 1 1 9 7

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

; One move, since the first field's could overwrite the source of the third's.
; CHECK-LABEL: @around_a_new_field(
; CHECK-NEXT:  call void @llvm.memmove{{.*}}(ptr {{.*}}%to, ptr {{.*}}%from, i64 12,
; CHECK-NEXT:  getelementptr
; CHECK-NEXT:  store i32 %x
; CHECK-NEXT:  ret void
define void @around_a_new_field(ptr %from, ptr %to, i32 %x) {
  %a = alloca [3 x i32]
  %b = alloca [3 x i32]
  %middle = getelementptr i8, ptr %b, i64 4
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 12, i1 false)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 12, i1 false)
  store i32 %x, ptr %middle
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %b, i64 12, i1 false)
  ret void
}

; Only the field that is not copied out again leaves memory under `exact-copies`.
; CHECK-LABEL: @source_may_change(
; CHECK-NOT:   {{alloca|call}}
; CHECK:       ret i32
; EXACT-LABEL: @source_may_change(
; EXACT-NEXT:  [[KEPT:%.*]] = alloca i32
; EXACT-NEXT:  call void @llvm.memcpy{{.*}}[[KEPT]], ptr {{.*}}%from, i64 4,
; EXACT:       call void @llvm.memcpy{{.*}}%to, ptr {{.*}}[[KEPT]], i64 4,
define i32 @source_may_change(ptr %from, ptr %to, ptr %other) {
  %s = alloca [2 x i32]
  %second = getelementptr i8, ptr %s, i64 4
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %from, i64 8, i1 false)
  store i32 7, ptr %other
  %r = load i32, ptr %second
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %s, i64 4, i1 false)
  ret i32 %r
}

; CHECK-LABEL: @one_pointer(
; CHECK-NEXT:  [[P:%.*]] = load ptr, ptr %from
; CHECK-NEXT:  store ptr [[P]], ptr %to
define void @one_pointer(ptr %from, ptr %to) {
  %s = alloca ptr
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %s, i64 8, i1 false)
  ret void
}

; CHECK-LABEL: @pointer_or_number(
; CHECK-NEXT:  alloca
; CHECK-NOT:   {{ptrtoint|inttoptr}}
define i64 @pointer_or_number(ptr %from, ptr %to) {
  %s = alloca i64
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %from, i64 8, i1 false)
  %pointer = load ptr, ptr %s
  store ptr %pointer, ptr %to
  %number = load i64, ptr %s
  ret i64 %number
}

@format = constant [16 x i8] c"%d %d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  %all = alloca [5 x i32]
  store [5 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5], ptr %all
  %p1 = getelementptr i32, ptr %all, i64 1
  %p2 = getelementptr i32, ptr %all, i64 2
  %p3 = getelementptr i32, ptr %all, i64 3
  %p4 = getelementptr i32, ptr %all, i64 4
  call void @around_a_new_field(ptr %all, ptr %p2, i32 9)
  call i32 @source_may_change(ptr %p2, ptr %p1, ptr %p4)
  %v0 = load i32, ptr %all
  %v1 = load i32, ptr %p1
  %v2 = load i32, ptr %p2
  %v3 = load i32, ptr %p3
  %v4 = load i32, ptr %p4
  call i32 (ptr, ...) @printf(ptr @format, i32 %v0, i32 %v1, i32 %v2, i32 %v3, i32 %v4)
  ret i32 0
}
