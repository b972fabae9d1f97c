; Each function is a mistake that some implementation of this pass has made.
; RUN: %opt -passes=rust-sroa -S %s | FileCheck %s

target datalayout = "e-i64:64-n8:16:32:64-S128-ni:7"

declare void @read_and_write(ptr readonly captures(none), ptr captures(none))
declare void @keep(ptr readonly)
declare void @read(ptr readonly captures(none))

; The declared type has padding at bytes 1 to 3, which the copies must carry.
; CHECK-LABEL: @padding_is_copied(
; CHECK-NEXT:  [[FIRST:%.*]] = load i8, ptr %from
; CHECK-NEXT:  call void @llvm.memmove{{.*}}(ptr {{.*}}%to, ptr {{.*}}%from, i64 8,
; CHECK-NEXT:  ret i8 [[FIRST]]
define i8 @padding_is_copied(ptr %from, ptr %to) {
  %s = alloca { i8, i32 }
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %from, i64 8, i1 false)
  %r = load i8, ptr %s
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %s, i64 8, i1 false)
  ret i8 %r
}

; CHECK-LABEL: @byte_is_not_a_bit(
; CHECK:       call void @llvm.memcpy{{.*}}(ptr %s, ptr %from, i64 1,
; CHECK:       call void @llvm.memcpy{{.*}}(ptr %to, ptr %s, i64 1,
define i1 @byte_is_not_a_bit(ptr %from, ptr %to) {
  %s = alloca i1
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %from, i64 1, i1 false)
  %r = load i1, ptr %s
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %s, i64 1, i1 false)
  ret i1 %r
}

; CHECK-LABEL: @bit_is_only_read_as_one(
; CHECK-NEXT:  [[BIT:%.*]] = load i1, ptr %from
; CHECK-NEXT:  ret i1 [[BIT]]
define i1 @bit_is_only_read_as_one(ptr %from) {
  %s = alloca i1
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %from, i64 1, i1 false)
  %r = load i1, ptr %s
  ret i1 %r
}

; CHECK-LABEL: @odd_integer_is_not_cut(
; CHECK:       store i12 %x, ptr %s
; CHECK:       load i8, ptr
define i8 @odd_integer_is_not_cut(i12 %x) {
  %s = alloca i12
  store i12 %x, ptr %s
  %s1 = getelementptr i8, ptr %s, i64 1
  %r = load i8, ptr %s1
  ret i8 %r
}

; CHECK-LABEL: @non_integral_from_integer(
; CHECK-NOT:   inttoptr
; CHECK:       load ptr addrspace(7), ptr %s
define ptr addrspace(7) @non_integral_from_integer(i64 %x) {
  %s = alloca i64
  store i64 %x, ptr %s
  %r = load ptr addrspace(7), ptr %s
  ret ptr addrspace(7) %r
}

; CHECK-LABEL: @non_integral_lanes_filled(
; CHECK-NOT:   inttoptr
; CHECK:       call void @llvm.memset
; CHECK-NEXT:  load <4 x ptr addrspace(7)>, ptr %s
define <4 x ptr addrspace(7)> @non_integral_lanes_filled(<4 x ptr addrspace(7)> %in, i8 %byte) {
  %s = alloca <4 x ptr addrspace(7)>
  store <4 x ptr addrspace(7)> %in, ptr %s
  call void @llvm.memset.p0.i64(ptr %s, i8 %byte, i64 16, i1 false)
  %r = load <4 x ptr addrspace(7)>, ptr %s
  ret <4 x ptr addrspace(7)> %r
}

; CHECK-LABEL: @non_integral_zeroed(
; CHECK-NEXT:  ret ptr addrspace(7) null
define ptr addrspace(7) @non_integral_zeroed() {
  %s = alloca ptr addrspace(7)
  call void @llvm.memset.p0.i64(ptr %s, i8 0, i64 8, i1 false)
  %r = load ptr addrspace(7), ptr %s
  ret ptr addrspace(7) %r
}

; CHECK-LABEL: @pointer_is_copied_as_one(
; CHECK-NOT:   {{ptrtoint|inttoptr}}
; CHECK:       store ptr %p, ptr %to
define void @pointer_is_copied_as_one(ptr %p, ptr %to) {
  %a = alloca i64
  %b = alloca i64
  store ptr %p, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %b, i64 8, i1 false)
  ret void
}

; If %old is poison, the result is still %new.
; CHECK-LABEL: @poison_does_not_spread(
; CHECK-NEXT:  freeze float %old
; CHECK-NEXT:  freeze i16 %new
define i16 @poison_does_not_spread(float %old, i16 %new) {
  %s = alloca i32
  store float %old, ptr %s
  store i16 %new, ptr %s
  %r = load i16, ptr %s
  ret i16 %r
}

; One half of the source may be poison while the other is read.
; CHECK-LABEL: @copied_poison_does_not_spread(
; CHECK-NEXT:  [[HALVES:%.*]] = load <2 x i16>, ptr %from
; CHECK-NEXT:  freeze <2 x i16> [[HALVES]]
define i16 @copied_poison_does_not_spread(ptr %from, ptr %to) {
  %s = alloca float
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %from, i64 4, i1 false)
  %whole = load float, ptr %s
  store float %whole, ptr %to
  %r = load i16, ptr %s
  ret i16 %r
}

; %x may be poison, which would be worse than the undef that the other path reads.
; CHECK-LABEL: @uninitialised_on_one_path(
; CHECK:       phi i32 {{.*}}undef
define i32 @uninitialised_on_one_path(i1 %c, i32 %x) {
entry:
  %s = alloca i32
  br i1 %c, label %then, label %join
then:
  store i32 %x, ptr %s
  br label %join
join:
  %r = load i32, ptr %s
  ret i32 %r
}

; CHECK-LABEL: @partly_initialised_copy(
; CHECK-NEXT:  [[HALF:%.*]] = insertelement <2 x float> undef, float %x, i32 1
; CHECK-NEXT:  [[WIDE:%.*]] = shufflevector <2 x float> [[HALF]], {{.*}} <i32 0, i32 1,
; CHECK-NEXT:  shufflevector <4 x float> undef, <4 x float> [[WIDE]], <4 x i32> <i32 4, i32 5, i32 2, i32 3>
define <4 x float> @partly_initialised_copy(float %x) {
  %half = alloca <2 x float>
  %whole = alloca <4 x float>
  %half4 = getelementptr i8, ptr %half, i64 4
  store float %x, ptr %half4
  call void @llvm.memcpy.p0.p0.i64(ptr %whole, ptr %half, i64 8, i1 false)
  %r = load <4 x float>, ptr %whole
  ret <4 x float> %r
}

; The second store starts in the middle of a lane, so the two are not laid end to end.
; CHECK-LABEL: @store_across_lanes(
; CHECK:       bitcast <2 x i32> {{.*}} to <4 x i16>
; CHECK:       shufflevector <8 x i16> {{.*}} <i32 0, i32 1, i32 2, i32 11, i32 12, i32 13, i32 14, i32 7>
define <4 x i32> @store_across_lanes(<2 x i32> %a, <2 x i32> %b) {
  %s = alloca <4 x i32>
  %s6 = getelementptr i8, ptr %s, i64 6
  store <2 x i32> %a, ptr %s
  store <2 x i32> %b, ptr %s6, align 2
  %r = load <4 x i32>, ptr %s
  ret <4 x i32> %r
}

; CHECK-LABEL: @forwarded_load_is_stored(
; CHECK:       store i32 %x, ptr %s4
; CHECK:       ret i32 %x
define i32 @forwarded_load_is_stored(i32 %x) {
  %s = alloca [2 x i32]
  %s4 = getelementptr i8, ptr %s, i64 4
  store i32 %x, ptr %s
  %first = load i32, ptr %s
  store i32 %first, ptr %s4
  call void @read(ptr %s)
  %r = load i32, ptr %s4
  ret i32 %r
}

; CHECK-LABEL: @written_through_second_argument(
; CHECK:       %r = load i32, ptr %s
define i32 @written_through_second_argument() {
  %s = alloca i32
  store i32 1, ptr %s
  call void @read_and_write(ptr %s, ptr %s)
  %r = load i32, ptr %s
  ret i32 %r
}

; CHECK-LABEL: @read_but_captured(
; CHECK:       %r = load i32, ptr %s
define i32 @read_but_captured() {
  %s = alloca i32
  store i32 1, ptr %s
  call void @keep(ptr %s)
  %r = load i32, ptr %s
  ret i32 %r
}

; CHECK-LABEL: @survivor_keeps_its_kind(
; CHECK-NEXT:  [[KEPT:%.*]] = alloca i32
; CHECK-NEXT:  store atomic volatile i32 %x, ptr [[KEPT]] seq_cst
; CHECK-NEXT:  ret i32 1
define i32 @survivor_keeps_its_kind(i32 %x) {
  %s = alloca [2 x i32]
  %s4 = getelementptr i8, ptr %s, i64 4
  store i32 1, ptr %s
  store atomic volatile i32 %x, ptr %s4 seq_cst, align 4
  %r = load i32, ptr %s
  ret i32 %r
}

; CHECK-LABEL: @speculated_load_promises_nothing(
; CHECK-NEXT:  load i32, ptr %other, align 4{{$}}
define i32 @speculated_load_promises_nothing(i1 %c, ptr align 4 dereferenceable(4) %other) {
  %s = alloca i32
  store i32 1, ptr %s
  %p = select i1 %c, ptr %s, ptr %other
  %r = load i32, ptr %p, !noundef !{}, !range !{i32 0, i32 2}
  ret i32 %r
}

; CHECK-LABEL: @alignment_is_not_raised(
; CHECK-NEXT:  alloca [16 x i32], align 4
; CHECK-NEXT:  store volatile <16 x i32> %v, {{.*}}, align 4
define i32 @alignment_is_not_raised(<16 x i32> %v) {
  %s = alloca [17 x i32], align 4
  %last = getelementptr i32, ptr %s, i64 16
  store volatile <16 x i32> %v, ptr %s, align 4
  store i32 1, ptr %last
  %r = load i32, ptr %last
  ret i32 %r
}

; CHECK-LABEL: @gigabytes(
; CHECK-NEXT:  alloca [8589934588 x i8]
; CHECK-NEXT:  call void @llvm.memset{{.*}}, i64 8589934588,
; CHECK:       ret i32 117901063
define i32 @gigabytes(ptr %to) {
  %s = alloca [8589934592 x i8]
  call void @llvm.memset.p0.i64(ptr %s, i8 7, i64 8589934592, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %s, i64 8589934592, i1 false)
  %r = load i32, ptr %s
  ret i32 %r
}

; Both sides reach the bytes that stay, which must move before %x overwrites the first of them.
; CHECK-LABEL: @move_into_what_stays(
; CHECK:       call void @llvm.memmove
; CHECK-NEXT:  store i32 %x
define <3 x i32> @move_into_what_stays(i32 %x, <3 x i32> %v) {
  %s = alloca [4 x i32]
  %rest = getelementptr i8, ptr %s, i64 4
  store i32 %x, ptr %s
  store volatile <3 x i32> %v, ptr %rest, align 4
  call void @llvm.memmove.p0.p0.i64(ptr %rest, ptr %s, i64 12, i1 false)
  %r = load volatile <3 x i32>, ptr %rest, align 4
  ret <3 x i32> %r
}

; CHECK-LABEL: @move_out_of_what_stays(
; CHECK:       [[LAST:%.*]] = load i32
; CHECK:       call void @llvm.memmove
; CHECK:       ret i32 [[LAST]]
define i32 @move_out_of_what_stays(<3 x i32> %v) {
  %s = alloca [4 x i32]
  %second = getelementptr i8, ptr %s, i64 4
  %last = getelementptr i8, ptr %s, i64 12
  store volatile <3 x i32> %v, ptr %s, align 4
  call void @llvm.memmove.p0.p0.i64(ptr %second, ptr %s, i64 12, i1 false)
  %r = load i32, ptr %last
  ret i32 %r
}

; The store of the integer that is put together belongs to another object of the same round.
; CHECK-LABEL: @half_set_and_copied(
; CHECK-NEXT:  [[WIDE:%.*]] = zext i32 %x to i64
; CHECK-NEXT:  ret i64 [[WIDE]]
define i64 @half_set_and_copied(i32 %x) {
  %a = alloca i64
  %b = alloca i64
  store i32 %x, ptr %a
  %v = load i64, ptr %a
  store i64 %v, ptr %b
  %r = load i64, ptr %b
  ret i64 %r
}

; CHECK-LABEL: @stored_above_its_load(
; CHECK-NOT:   load i32
; CHECK:       ret void
define void @stored_above_its_load(i64 %x) {
  %a = alloca i64
  %b = alloca [2 x i32]
  store i64 %x, ptr %a
  ret void
second:
  store i64 %v, ptr %b
  %kept = load volatile i16, ptr %b
  br label %first
first:
  %v = load i64, ptr %a
  br label %second
}
