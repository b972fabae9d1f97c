; Each way to hold an indexed object. programs.c runs the like.
; RUN: %opt -passes='rust-scalarrepl<force;form=scalars>' -S %s | FileCheck %s --check-prefixes=CHECK,SCALARS
; RUN: %opt -passes='rust-scalarrepl<force;form=words>' -S %s | FileCheck %s --check-prefixes=CHECK,WORDS
; RUN: %opt -passes='rust-scalarrepl<force;form=vector>' -S %s | FileCheck %s --check-prefixes=CHECK,VECTOR
; RUN: not %opt -passes='rust-scalarrepl<form=other>' -S %s 2>&1 | FileCheck %s --check-prefix=ERROR
; ERROR: form is scalars, words or vector, not 'other'

target datalayout = "e-i64:64-n8:16:32:64"

declare void @read(ptr readonly captures(none))

; CHECK-LABEL: @pick(
; CHECK-NOT:   alloca
; SCALARS:     select i1 {{.*}}, i16 %a, i16 %b
; WORDS:       lshr i32
; VECTOR:      extractelement <2 x i16>
; CHECK:       ret i16
define i16 @pick(i16 %a, i16 %b, i64 %i) {
  %s = alloca [2 x i16]
  %s2 = getelementptr i8, ptr %s, i64 2
  store i16 %a, ptr %s
  store i16 %b, ptr %s2
  %p = getelementptr inbounds i16, ptr %s, i64 %i
  %r = load i16, ptr %p
  ret i16 %r
}

; CHECK-LABEL: @nested(
; CHECK-NOT:   alloca
; SCALARS-COUNT-6: select i1 {{.*}}, i8 %x, i8 0
; WORDS:       shl i64 255,
; VECTOR:      select <6 x i1>
; CHECK:       ret i8
define i8 @nested(i8 %x, i64 %i, i64 %j, i64 %k) {
  %s = alloca [2 x [3 x i8]]
  call void @llvm.memset.p0.i64(ptr %s, i8 0, i64 6, i1 false)
  %p = getelementptr inbounds [2 x [3 x i8]], ptr %s, i64 0, i64 %i, i64 %j
  store i8 %x, ptr %p
  %q = getelementptr inbounds i8, ptr %s, i64 %k
  %r = load i8, ptr %q
  ret i8 %r
}

; CHECK-LABEL: @count(
; CHECK-NOT:   alloca
; SCALARS:     [[STEP:%.*]] = select i1 {{.*}}, i32 1, i32 0
; SCALARS-NEXT: add i32 {{.*}}, [[STEP]]
; VECTOR:      add <2 x i32>
; CHECK:       ret i64
define i64 @count(i64 %both, i64 %i) {
  %s = alloca [2 x i32]
  store i64 %both, ptr %s
  %p = getelementptr inbounds i32, ptr %s, i64 %i
  %old = load i32, ptr %p
  %new = add i32 %old, 1
  store i32 %new, ptr %p
  %r = load i64, ptr %s
  ret i64 %r
}

; CHECK-LABEL: @moving_pointer(
; CHECK-NOT:   {{alloca|phi ptr|icmp eq ptr}}
; CHECK:       ret i32
define i32 @moving_pointer(i8 %x) {
entry:
  %s = alloca [4 x i8]
  %end = getelementptr inbounds i8, ptr %s, i64 4
  br label %loop
loop:
  %p = phi ptr [ %s, %entry ], [ %next, %loop ]
  store i8 %x, ptr %p
  %next = getelementptr inbounds i8, ptr %p, i64 1
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  %r = load i32, ptr %s
  ret i32 %r
}

; CHECK-LABEL: @copy_of_unknown_length(
; CHECK-NOT:     alloca
; CHECK-COUNT-2: @llvm.masked.load
define i16 @copy_of_unknown_length(ptr %from, i64 %n) {
  %s = alloca i16
  store i16 0, ptr %s
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %from, i64 %n, i1 false)
  %r = load i16, ptr %s
  ret i16 %r
}

; CHECK-LABEL: @volatile(
; CHECK-NEXT:  alloca
define i8 @volatile(i64 %i) {
  %s = alloca [2 x i8]
  store volatile i16 1, ptr %s
  %p = getelementptr i8, ptr %s, i64 %i
  %r = load i8, ptr %p
  ret i8 %r
}

; CHECK-LABEL: @read_by_a_call(
; CHECK-NEXT:  alloca
define void @read_by_a_call(i64 %i) {
  %s = alloca [2 x i8]
  %p = getelementptr i8, ptr %s, i64 %i
  store i8 1, ptr %p
  call void @read(ptr %s)
  ret void
}

; CHECK-LABEL: @merged_with_other_memory(
; CHECK-NEXT:  alloca
define i8 @merged_with_other_memory(i1 %c, ptr %other) {
  %s = alloca [2 x i8]
  store i16 1, ptr %s
  %p = select i1 %c, ptr %s, ptr %other
  %r = load i8, ptr %p
  ret i8 %r
}

; CHECK-LABEL: @too_large(
; CHECK-NEXT:  alloca
define i8 @too_large(i64 %i) {
  %s = alloca [129 x i8]
  store i8 1, ptr %s
  %p = getelementptr i8, ptr %s, i64 %i
  %r = load i8, ptr %p
  ret i8 %r
}
