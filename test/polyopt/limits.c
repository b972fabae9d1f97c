// A nest past the limits is declined at once with a remark, in little memory.
// RUN: %clang -O1 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// UNSUPPORTED: valgrind
// RUN: ulimit -v 1000000 && timeout 20 %opt %t.ll -disable-output -pass-remarks-output=%t.yaml \
// RUN:   -passes='sroa,simplifycfg,loop(loop-rotate),loop-simplify,rust-polyopt<always>'
// RUN: grep -A2 '^Pass: *rust-' %t.yaml | FileCheck %s
#define FOR(i) for (long i = 0; i < n; i++)
#define FOUR(text) text text text text
#define STEP                                                                                       \
  a[j][i] += b[j][i] * a[j + 1][i];                                                                \
  b[j + 1][i] -= a[j][i];

// CHECK: Name: Interchanged
// CHECK-NEXT: Function: within
void within(long n, double a[restrict][64], double b[restrict][64]) {
  FOR(i) FOR(j) a[j][i] += b[j][i];
}

// CHECK: Name: {{TooComplex|TooLarge}}
// CHECK-NEXT: Function: long_body
void long_body(long n, double a[restrict][64], double b[restrict][64]) {
  FOR(i) FOR(j) { FOUR(FOUR(FOUR(STEP))) }
}

// Solving for the instances that meet could overflow.
// CHECK: Name: TooComplex
// CHECK-NEXT: Function: huge_factors
void huge_factors(long m, char *a) {
  for (long i = 0; i < 4096; i++)
    for (long j = 0; j < 4096; j++)
      for (long k = 0; k < 4; k++)
        if (k * 0x200000000001 >= i + m)
          a[i * 0x100001 + j * 0x180000] += a[k];
}

// CHECK: Name: {{TooComplex|TooLarge}}
// CHECK-NEXT: Function: deep
void deep(long n, double a[restrict][64], double b[restrict][64]) {
  FOUR(FOUR(FOUR(FOR(k)))) FOR(i) FOR(j) { STEP }
}
