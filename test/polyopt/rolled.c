// A flag that turns off unrolling leaves the other changes on. A pragma on one loop stops them all.
// RUN: clang -O1 -march=x86-64-v4 -S -emit-llvm %s -o - \
// RUN:   | %opt -passes=rust-polyopt -disable-output -pass-remarks=rust-polyopt 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FLAG --implicit-check-not=together
// RUN: %rewrites | FileCheck %s

// FLAG: in 1 x 8 lanes
// CHECK: product: Pragma{{$}}
void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
#pragma clang loop unroll(disable)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}
