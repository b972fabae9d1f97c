// Registers become reads of the cells that they mirror, and scalars only where there is none.
// RUN: %models O2 %s | FileCheck %s
// RUN: %models O3 %s | FileCheck %s
// RUN: %run_kernels -O2 -ffp-contract=off
// RUN: %run_kernels -O3 -ffp-contract=off
#include "Inputs/kernel.h"
#include <math.h>

// CHECK-LABEL: 'accumulator_in_cell'
// CHECK-NOT: scalar
// CHECK: S0: a[i0][i1] = 0.0;
// CHECK: S1: a[i0][i1] = fmuladd(b[i0][i2], c[i2][i1], a[i0][i1]);
// CHECK: reduction in order
KERNEL(accumulator_in_cell, double a[n][m], double b[n][n], double c[n][m]) {
  FOR(i, 0, n) FOR(j, 0, m) {
    a[i][j] = 0;
    FOR(k, 0, i) a[i][j] += b[i][k] * c[k][j];
  }
}

// CHECK-LABEL: 'forwarded_loads'
// CHECK-NOT: scalar
// CHECK: S0: a[i1] = ((a[i1 - 1] + a[i1]) + a[i1 + 1]) * 0.3;
// CHECK-NOT: S1
KERNEL(forwarded_loads, double a[m], void *b, void *c) {
  FOR(t, 0, n) FOR(i, 1, m - 1) a[i] = (a[i - 1] + a[i] + a[i + 1]) * 0.3;
}

// The cell is overwritten before the last use of its old value.
// CHECK-LABEL: 'stale_load'
// CHECK: scalar double [[OLD:.*]], private to 1 loops
// CHECK: S0: [[OLD]] = a[i0][0];
// CHECK: S1: a[i0][i1] = [[OLD]] + a[i0][i1];
KERNEL(stale_load, double a[n][m + 1], void *b, void *c) {
  FOR(i, 0, n) {
    double first = a[i][0];
    FOR(j, 0, m) a[i][j] += first;
  }
}

// CHECK-LABEL: 'hoisted_load'
// CHECK-NOT: scalar
// CHECK: S0: a[i0][i1] = a[i0][0] + a[i0][i1];
KERNEL(hoisted_load, double a[n][m + 1], void *b, void *c) {
  FOR(i, 0, n) {
    double first = a[i][0];
    FOR(j, 1, m) a[i][j] += first;
  }
}

// CHECK-LABEL: 'one_scalar_for_a_sum'
// CHECK: scalar double sum, private to 1 loops
// CHECK-NEXT: S0: sum = 0.0;
// CHECK: S1: sum = sum + b[i1][i2];
// CHECK: S2: a[i0] = sum;
KERNEL(one_scalar_for_a_sum, double a[n], double b[n][n], void *c) {
  FOR(i, 0, n) {
    double sum = 0;
    FOR(j, 0, n) FOR(k, 0, j) sum += b[j][k];
    a[i] = sum;
  }
}

// CHECK-LABEL: 'swapped_scalars'
// CHECK-COUNT-3: scalar double
KERNEL(swapped_scalars, double a[n][m], double b[n], double c[n]) {
  FOR(i, 0, n) {
    double even = b[i], odd = c[i];
    FOR(j, 0, m) {
      a[i][j] += even;
      double other = even;
      even = odd, odd = other;
    }
  }
}

// CHECK-LABEL: 'division_stays_outside'
// CHECK: S0: [[SCALE:.*]] = 1.0 / b[i0];
// CHECK: S1: a[i0][i1] = [[SCALE]] * a[i0][i1];
KERNEL(division_stays_outside, double a[n][m], double b[n], void *c) {
  FOR(i, 0, n) {
    double scale = 1 / b[i];
    FOR(j, 0, m) a[i][j] *= scale;
  }
}

// CHECK-LABEL: 'result'
// CHECK: reduction in any order
// CHECK: result %{{.*}} =
KERNEL(result, unsigned *a, unsigned b[n][m], void *c) {
  unsigned all = 1;
  FOR(i, 0, n) FOR(j, 0, m) all ^= b[i][j] + j;
  *a = all;
}

// CHECK-LABEL: 'not_a_reduction'
// CHECK: S0
// CHECK-NOT: reduction{{ }}
KERNEL(not_a_reduction, unsigned a[n], unsigned b[n][m], void *c) {
  FOR(i, 0, n) FOR(j, 0, m) a[i] = a[i] * 3 + b[i][j];
}

// CHECK-LABEL: 'one_kind_of_error'
// CHECK-NOT: errno
// CHECK: S0: a[i0][i1] = {{.*}} ? sqrt(b[i0][i1]) : 1.0;
KERNEL(one_kind_of_error, double a[n][m], double b[n][m], void *c) {
  FOR(i, 0, n) FOR(j, 0, m) a[i][j] = b[i][j] < 3 ? sqrt(b[i][j]) : 1;
}

// The last call to fail decides what errno is.
// CHECK-LABEL: 'two_kinds_of_error'
// CHECK-COUNT-2: may-write {{.*}} -> errno[]
KERNEL(two_kinds_of_error, double a[n][m], double b[m][n], void *c) {
  FOR(i, 0, n) FOR(j, 0, m) a[i][j] = sqrt(b[j][i]) + exp(120 * b[j][i]);
}

// CHECK-LABEL: 'call_that_reads'
// CHECK: may-read {{.*}} -> {{.*}}[o0]
__attribute__((noinline)) double second(const double *pair) { return pair[1]; }
KERNEL(call_that_reads, double a[n][m], void *unused, void *c) {
  static const double b[64] = {1, 2, 3, 4, 5};
  FOR(i, 0, n) FOR(j, 0, m) a[i][j] += second(b + i + j);
}
