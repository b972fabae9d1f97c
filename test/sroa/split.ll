; Cutting objects into pieces, and what holds each. programs.c runs the like.
; RUN: %opt -passes=rust-sroa -S %s | FileCheck %s

target datalayout = "e-p1:32:32-i64:64-n8:16:32:64"

declare void @write(ptr)
declare void @read(ptr readonly captures(none))

; CHECK-LABEL: @scalar_in_loop(
; CHECK-NOT:   alloca
; CHECK:       [[SUM:%.*]] = phi i32
; CHECK-NEXT:  %new = add i32 [[SUM]], %x
; CHECK-NOT:   phi
; CHECK:       ret i32 %new
define i32 @scalar_in_loop(i32 %x) {
entry:
  %sum = alloca i32
  store i32 0, ptr %sum
  br label %loop
loop:
  %old = load i32, ptr %sum
  %new = add i32 %old, %x
  store i32 %new, ptr %sum
  %more = icmp ult i32 %new, 100
  br i1 %more, label %loop, label %exit
exit:
  %result = load i32, ptr %sum
  ret i32 %result
}

; CHECK-LABEL: @irreducible(
; CHECK:       left:
; CHECK-NEXT:  phi i32 {{.*}}[ 2, %right ]
; CHECK:       right:
; CHECK-NEXT:  phi i32 {{.*}}[ 1, %left ]
define i32 @irreducible(i1 %c, i32 %x) {
entry:
  %s = alloca i32
  store i32 %x, ptr %s
  br i1 %c, label %left, label %right
left:
  %l = load i32, ptr %s
  store i32 1, ptr %s
  %stop = icmp eq i32 %l, 2
  br i1 %stop, label %exit, label %right
right:
  %r = load i32, ptr %s
  store i32 2, ptr %s
  %again = icmp ne i32 %r, 7
  br i1 %again, label %left, label %exit
dead:
  %d = load i32, ptr %s
  store i32 %d, ptr %s
  br label %exit
exit:
  ret i32 0
}

; CHECK-LABEL: @copied_pair(
; CHECK-NEXT:  [[A:%.*]] = load i32, ptr %from, align 4
; CHECK-NEXT:  call void @llvm.memmove{{.*}}(ptr align 4 %to, ptr align 4 %from, i64 4,
; CHECK:       store float %y
; CHECK-NEXT:  ret i32 [[A]]
define i32 @copied_pair(ptr %from, ptr %to, float %y) {
  %pair = alloca { i32, float }
  call void @llvm.memcpy.p0.p0.i64(ptr %pair, ptr align 4 %from, i64 8, i1 false)
  %second = getelementptr i8, ptr %pair, i64 4
  store float %y, ptr %second
  %x = load i32, ptr %pair
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr %pair, i64 8, i1 false)
  ret i32 %x
}

; CHECK-LABEL: @chain_of_copies(
; CHECK-NEXT:  ret double %x
define double @chain_of_copies(double %x) {
  %a = alloca [24 x i8]
  %b = alloca [24 x i8]
  %c = alloca [24 x i8]
  %in = getelementptr i8, ptr %a, i64 8
  store double %x, ptr %in
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 24, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 24, i1 false)
  %out = getelementptr i8, ptr %c, i64 8
  %y = load double, ptr %out
  ret double %y
}

; CHECK-LABEL: @overlapping_move(
; CHECK-NEXT:  ret i32 %b
define i32 @overlapping_move(i32 %a, i32 %b) {
  %s = alloca [3 x i32]
  %s1 = getelementptr i32, ptr %s, i64 1
  %s2 = getelementptr i32, ptr %s, i64 2
  store i32 %a, ptr %s
  store i32 %b, ptr %s1
  call void @llvm.memmove.p0.p0.i64(ptr %s1, ptr %s, i64 8, i1 false)
  %r = load i32, ptr %s2
  ret i32 %r
}

; CHECK-LABEL: @fill(
; CHECK-NEXT:  [[WIDE:%.*]] = zext i8 %byte to i32
; CHECK-NEXT:  [[ALL:%.*]] = mul i32 [[WIDE]], 16843009
; CHECK-NEXT:  ret i32 [[ALL]]
define i32 @fill(i8 %byte) {
  %s = alloca [100 x i8]
  call void @llvm.memset.p0.i64(ptr %s, i8 %byte, i64 100, i1 false)
  %at = getelementptr i8, ptr %s, i64 40
  %r = load i32, ptr %at
  ret i32 %r
}

; CHECK-LABEL: @aggregate(
; CHECK-NEXT:  [[F:%.*]] = extractvalue { i8, [2 x float] } %in, 1, 1
; CHECK-NEXT:  ret float [[F]]
define float @aggregate({ i8, [2 x float] } %in) {
  %s = alloca { i8, [2 x float] }
  store { i8, [2 x float] } %in, ptr %s
  %at = getelementptr i8, ptr %s, i64 8
  %r = load float, ptr %at
  ret float %r
}

; CHECK-LABEL: @halves(
; CHECK-NEXT:  [[LOW:%.*]] = zext i32 %low to i64
; CHECK-NEXT:  [[WIDE:%.*]] = zext i32 %high to i64
; CHECK-NEXT:  [[HIGH:%.*]] = shl i64 [[WIDE]], 32
; CHECK-NEXT:  [[BOTH:%.*]] = or i64 [[LOW]], [[HIGH]]
; CHECK-NEXT:  ret i64 [[BOTH]]
define i64 @halves(i32 %low, i32 %high) {
  %s = alloca i64
  %s4 = getelementptr i8, ptr %s, i64 4
  store i32 %low, ptr %s
  store i32 %high, ptr %s4
  %r = load i64, ptr %s
  ret i64 %r
}

; An integer that only carries two fields is never put together.
; CHECK-LABEL: @carried(
; CHECK-NEXT:  store float %a, ptr %to
; CHECK-NEXT:  getelementptr
; CHECK-NEXT:  store float %b
; CHECK-NEXT:  ret void
define void @carried(float %a, float %b, ptr %to) {
  %s = alloca [2 x float]
  %s4 = getelementptr i8, ptr %s, i64 4
  store float %a, ptr %s
  store float %b, ptr %s4
  %both = load i64, ptr %s
  store i64 %both, ptr %to
  ret void
}

; CHECK-LABEL: @lanes(
; CHECK-NEXT:  [[SET:%.*]] = insertelement <4 x float> %v, float %x, i32 3
; CHECK-NEXT:  [[HALF:%.*]] = shufflevector <4 x float> [[SET]], <4 x float> poison, <2 x i32> <i32 2, i32 3>
; CHECK-NEXT:  ret <2 x float> [[HALF]]
define <2 x float> @lanes(<4 x float> %v, float %x) {
  %s = alloca <4 x float>
  %s8 = getelementptr i8, ptr %s, i64 8
  %s12 = getelementptr i8, ptr %s, i64 12
  store <4 x float> %v, ptr %s
  store float %x, ptr %s12
  %r = load <2 x float>, ptr %s8
  ret <2 x float> %r
}

; CHECK-LABEL: @finer_lanes(
; CHECK-NEXT:  [[FINE:%.*]] = bitcast <2 x i64> %v to <4 x i32>
; CHECK-NEXT:  extractelement <4 x i32> [[FINE]], i32 1
define i32 @finer_lanes(<2 x i64> %v) {
  %s = alloca <2 x i64>
  %s4 = getelementptr i8, ptr %s, i64 4
  store <2 x i64> %v, ptr %s
  %r = load i32, ptr %s4
  ret i32 %r
}

; CHECK-LABEL: @tree_of_shuffles(
; CHECK-NEXT:  [[AB:%.*]] = shufflevector <2 x float> %a, <2 x float> %b,
; CHECK-NEXT:  [[CD:%.*]] = shufflevector <2 x float> %c, <2 x float> %d,
; CHECK-NEXT:  [[ALL:%.*]] = shufflevector <4 x float> [[AB]], <4 x float> [[CD]],
; CHECK-NEXT:  ret <8 x float> [[ALL]]
define <8 x float> @tree_of_shuffles(<2 x float> %a, <2 x float> %b, <2 x float> %c, <2 x float> %d) {
  %s = alloca <8 x float>
  %s1 = getelementptr <2 x float>, ptr %s, i64 1
  %s2 = getelementptr <2 x float>, ptr %s, i64 2
  %s3 = getelementptr <2 x float>, ptr %s, i64 3
  store <2 x float> %d, ptr %s3
  store <2 x float> %a, ptr %s
  store <2 x float> %c, ptr %s2
  store <2 x float> %b, ptr %s1
  %r = load <8 x float>, ptr %s
  ret <8 x float> %r
}

; CHECK-LABEL: @scalable_of_known_length(
; CHECK-NEXT:  call <vscale x 4 x i32> @llvm.vector.insert{{.*}}(<vscale x 4 x i32> poison, <8 x i32> %v, i64 0)
define <vscale x 4 x i32> @scalable_of_known_length(<8 x i32> %v) vscale_range(2,2) {
  %s = alloca <8 x i32>
  store <8 x i32> %v, ptr %s
  %r = load <vscale x 4 x i32>, ptr %s
  ret <vscale x 4 x i32> %r
}

; CHECK-LABEL: @scalable_of_unknown_length(
; CHECK-NEXT:  alloca <8 x i32>
define <vscale x 4 x i32> @scalable_of_unknown_length(<8 x i32> %v) vscale_range(1,2) {
  %s = alloca <8 x i32>
  store <8 x i32> %v, ptr %s
  %r = load <vscale x 4 x i32>, ptr %s
  ret <vscale x 4 x i32> %r
}

; CHECK-LABEL: @mask_as_bytes(
; CHECK-NEXT:  [[FIXED:%.*]] = call <16 x i1> @llvm.vector.extract
; CHECK-NEXT:  [[BYTES:%.*]] = bitcast <16 x i1> [[FIXED]] to <2 x i8>
; CHECK-NEXT:  ret <2 x i8> [[BYTES]]
define <2 x i8> @mask_as_bytes(<vscale x 16 x i1> %mask) vscale_range(1,1) {
  %s = alloca i16
  store <vscale x 16 x i1> %mask, ptr %s, align 2
  %r = load <2 x i8>, ptr %s
  ret <2 x i8> %r
}

; The other four bits of its byte are not defined.
; CHECK-LABEL: @mask_with_padding(
; CHECK-NEXT:  alloca
define i8 @mask_with_padding(<4 x i1> %mask) {
  %s = alloca i8
  store <4 x i1> %mask, ptr %s
  %r = load i8, ptr %s
  ret i8 %r
}

; CHECK-LABEL: @largest_object(
; CHECK-NEXT:  ret i8 %x
define i8 @largest_object(i8 %x) {
  %s = alloca [u0x1fffffffffffffff x i8]
  %last = getelementptr i8, ptr %s, i64 u0x1ffffffffffffffe
  store i8 %x, ptr %last
  %r = load i8, ptr %last
  ret i8 %r
}

; CHECK-LABEL: @other_address_space(
; CHECK-NEXT:  ret i16 %x
define i16 @other_address_space(i16 %x) {
  %s = alloca [2 x i16]
  %cast = addrspacecast ptr %s to ptr addrspace(1)
  %far = getelementptr i16, ptr addrspace(1) %cast, i32 1
  store i16 %x, ptr addrspace(1) %far
  %near = getelementptr i16, ptr %s, i64 1
  %r = load i16, ptr %near
  ret i16 %r
}

; CHECK-LABEL: @pointer_to_pointer(
; CHECK-NEXT:  ret i32 %x
define i32 @pointer_to_pointer(i32 %x) {
  %s = alloca i32
  %p = alloca ptr
  %pp = alloca ptr
  store ptr %s, ptr %p
  store ptr %p, ptr %pp
  %p1 = load ptr, ptr %pp
  %s1 = load ptr, ptr %p1
  store i32 %x, ptr %s1
  %r = load i32, ptr %s
  ret i32 %r
}

; CHECK-LABEL: @dead_accesses(
; CHECK-NEXT:  ret i32 %x
define i32 @dead_accesses(i32 %x, ptr %other, i1 %c) {
  %s = alloca i32
  store i32 %x, ptr %s
  %past = getelementptr i8, ptr %s, i64 4
  %before = getelementptr i8, ptr %s, i64 -1
  %unused = select i1 %c, ptr %s, ptr %other
  store i32 0, ptr %past
  store i8 0, ptr %before
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %other, i64 0, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %s, ptr %s, i64 4, i1 false)
  %r = load i32, ptr %s
  ret i32 %r
}

; CHECK-LABEL: @odd_load_past_the_end(
; CHECK-NEXT:  ret <3 x i12> undef
define <3 x i12> @odd_load_past_the_end() {
  %s = alloca [8 x i8]
  store i64 0, ptr %s
  %last = getelementptr i8, ptr %s, i64 6
  %r = load <3 x i12>, ptr %last
  ret <3 x i12> %r
}

; No value is carried around the loop into a new lifetime.
; CHECK-LABEL: @lifetime(
; CHECK:       loop:
; CHECK-NEXT:  br i1 %c
; CHECK-NOT:   call void @llvm.lifetime
; CHECK:       ret void
define void @lifetime(i1 %c, i32 %x, ptr %out) {
entry:
  %s = alloca i32
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %s)
  br i1 %c, label %set, label %use
set:
  store i32 %x, ptr %s
  br label %use
use:
  %v = load i32, ptr %s
  store i32 %v, ptr %out
  call void @llvm.lifetime.end.p0(ptr %s)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @non_null(
; CHECK-NEXT:  [[TEST:%.*]] = icmp ne ptr %p, null
; CHECK-NEXT:  call void @llvm.assume(i1 [[TEST]])
; CHECK-NEXT:  ret ptr %p
define ptr @non_null(ptr %p) {
  %s = alloca ptr
  store ptr %p, ptr %s
  %r = load ptr, ptr %s, !nonnull !{}, !noundef !{}
  ret ptr %r
}

; CHECK-LABEL: @only_read_by_a_call(
; CHECK:       store i32 %x, ptr %s
; CHECK:       call void @read(ptr %s)
; CHECK-NOT:   load
; CHECK:       insertvalue [2 x i32] {{.*}}, i32 %y, 1
define [2 x i32] @only_read_by_a_call(i32 %x, i32 %y) {
  %s = alloca [2 x i32]
  %s4 = getelementptr i8, ptr %s, i64 4
  store i32 %x, ptr %s
  store i32 %y, ptr %s4
  call void @read(ptr %s)
  %r = load [2 x i32], ptr %s
  ret [2 x i32] %r
}

; CHECK-LABEL: @written_by_a_call(
; CHECK:       %r = load i32, ptr %s
define i32 @written_by_a_call(i32 %x) {
  %s = alloca i32
  store i32 %x, ptr %s
  call void @write(ptr %s)
  %r = load i32, ptr %s
  ret i32 %r
}
