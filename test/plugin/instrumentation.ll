; LLVM's instrumentation sees our function and loop passes as it sees its own.

; DEFINE: %{opt} = %opt -passes='rust-sroa,loop-mssa(rust-indvars)' -S %s

; RUN: %{opt} -time-passes 2>&1 | FileCheck %s --check-prefix=TIMED
; TIMED-DAG: RustSroaPass
; TIMED-DAG: RustIndVarsPass

; RUN: %{opt} -print-after=rust-sroa -disable-output 2>&1 | FileCheck %s --check-prefix=DUMPED
; DUMPED: IR Dump After RustSroaPass on promoted
; DUMPED-NOT: {{alloca|RustIndVarsPass}}

; RUN: %{opt} -opt-bisect-limit=0 2>&1 | FileCheck %s --check-prefix=BISECTED
; BISECTED-DAG: BISECT: NOT running pass (1) {{.*}} on promoted
; BISECTED-DAG: BISECT: NOT running pass {{.*}}{{RustIndVarsPass|rust-indvars}} on loop
; BISECTED-LABEL: define i32 @promoted
; BISECTED: alloca

; RUN: %{opt} -debug-pass-manager 2>&1 | FileCheck %s --check-prefix=OPTNONE
; OPTNONE: Skipping pass: RustSroaPass on untouched

define i32 @promoted(i32 %n) {
entry:
  %slot = alloca i32
  store i32 0, ptr %slot
  br label %loop
loop:
  %i = load i32, ptr %slot
  %next = add i32 %i, 1
  store i32 %next, ptr %slot
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}

define void @untouched() noinline optnone {
  %slot = alloca i32
  ret void
}
