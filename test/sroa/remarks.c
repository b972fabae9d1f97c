// Remarks say what became of each object, and point at what keeps one in memory.
// RUN: clang -O1 -gline-tables-only -fno-discard-value-names -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | %opt -passes=rust-sroa -pass-remarks=rust-sroa -pass-remarks-missed=rust-sroa -disable-output 2>&1 \
// RUN:   | FileCheck %s

void fill(int *);

int remarks(int i) {
  // CHECK-DAG: 'pair' is split into 2 registers
  int pair[2] = {i, 2}, passed, row[8] = {0};
  // CHECK-DAG: remarks.c:[[@LINE+1]]:{{.*}} 'passed' stays on the stack: this call may write it
  fill(&passed);
  // CHECK-DAG: remarks.c:[[@LINE+1]]:{{.*}} 'row' stays on the stack: which bytes this reaches is decided at run time
  row[i] = passed;
  return pair[0] + pair[1] + row[3];
}
