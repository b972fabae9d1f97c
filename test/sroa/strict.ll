; With strict-inbounds, an inbounds GEP may not leave its object part way through its indices.
; RUN: %opt -passes=rust-sroa -S %s | FileCheck %s --check-prefixes=CHECK,LAX
; RUN: %opt -passes='rust-sroa<strict-inbounds>' -S %s | FileCheck %s --check-prefixes=CHECK,STRICT
; RUN: %opt -passes=rust-sroa -geppasses-strict-inbounds -S %s | FileCheck %s --check-prefixes=CHECK,STRICT

; CHECK-LABEL: @out_and_back(
; LAX-NEXT:    ret i8 2
; STRICT-NEXT: store i8 2, ptr poison
; STRICT-NEXT: ret i8 1
define i8 @out_and_back() {
  %s = alloca [4 x i8]
  store i8 1, ptr %s
  %p = getelementptr inbounds [4 x i8], ptr %s, i64 2, i64 -8
  store i8 2, ptr %p
  %r = load i8, ptr %s
  ret i8 %r
}

; CHECK-LABEL: @to_the_end_and_back(
; CHECK-NEXT:  ret i8 2
define i8 @to_the_end_and_back() {
  %s = alloca [4 x i8]
  %p = getelementptr inbounds [4 x i8], ptr %s, i64 1, i64 -4
  store i8 2, ptr %p
  %r = load i8, ptr %s
  ret i8 %r
}

; CHECK-LABEL: @not_in_bounds(
; CHECK-NEXT:  ret i8 2
define i8 @not_in_bounds() {
  %s = alloca [4 x i8]
  %p = getelementptr [4 x i8], ptr %s, i64 2, i64 -8
  store i8 2, ptr %p
  %r = load i8, ptr %s
  ret i8 %r
}
