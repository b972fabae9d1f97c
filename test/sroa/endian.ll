; Which bits are which bytes depends on the byte order, also for a load past the end.
; RUN: %opt -data-layout=e-n8:16:32:64 -passes=rust-sroa -S %s | FileCheck %s --check-prefixes=CHECK,LITTLE
; RUN: %opt -data-layout=E-n8:16:32:64 -passes=rust-sroa -S %s | FileCheck %s --check-prefixes=CHECK,BIG

; CHECK-LABEL: @first_byte(
; LITTLE-NEXT: ret i8 4
; BIG-NEXT:    ret i8 1
define i8 @first_byte() {
  %s = alloca i32
  store i32 u0x01020304, ptr %s
  %r = load i8, ptr %s
  ret i8 %r
}

; An i24 has three bytes, though an array gives it four.
; CHECK-LABEL: @three_bytes(
; LITTLE-NEXT: ret i24 1
; BIG-NEXT:    ret i24 65536
define i24 @three_bytes() {
  %s = alloca i24
  store i24 0, ptr %s
  store i8 1, ptr %s
  %r = load i24, ptr %s
  ret i24 %r
}

; CHECK-LABEL: @past_the_end(
; LITTLE-NEXT: ret i16 1
; BIG-NEXT:    ret i16 256
define i16 @past_the_end() {
  %s = alloca [2 x i8]
  %s1 = getelementptr i8, ptr %s, i64 1
  store i8 1, ptr %s1
  %r = load i16, ptr %s1
  ret i16 %r
}

; CHECK-LABEL: @short_copy(
; LITTLE:      shl i32 -1,
; BIG:         lshr i32 -1,
define i32 @short_copy(ptr %from, i64 %n) {
  %s = alloca i32
  store i32 -1, ptr %s
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %from, i64 %n, i1 false)
  %r = load i32, ptr %s
  ret i32 %r
}
