; The bytes of a word are numbered from the end that the target says.
; DEFINE: %{passes} = -passes='rust-scalarrepl<force;form=words>,instcombine<no-verify-fixpoint>'
; RUN: %opt -data-layout=e-n8:16:32 %{passes} -S %s | FileCheck %s --check-prefix=LITTLE
; RUN: %opt -data-layout=E-n8:16:32 %{passes} -S %s | FileCheck %s --check-prefix=BIG

; LITTLE: [[BITS:%.*]] = shl i32 %i, 3
; LITTLE: lshr i32 {{.*}}, [[BITS]]
; BIG:    [[BITS:%.*]] = sub i32 24,
; BIG:    lshr i32 {{.*}}, [[BITS]]
define i8 @byte_of_word(i32 %word, i32 %i) {
  %s = alloca i32
  store i32 %word, ptr %s
  %p = getelementptr inbounds i8, ptr %s, i32 %i
  %r = load i8, ptr %p
  ret i8 %r
}
