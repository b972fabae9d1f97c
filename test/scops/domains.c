// Domains come from bounds and branches, without the guards that rotation has left.
// RUN: %models O2 %s | FileCheck %s
// RUN: %models O3 %s | FileCheck %s
// RUN: %run_kernels -O2 -ffp-contract=off
// RUN: %run_kernels -O3 -ffp-contract=off
#include "Inputs/kernel.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// CHECK-LABEL: 'triangle'
// CHECK: : i0 >= 0 and i0 <= n - 1 and i1 >= 0 and i1 <= i0 - 1 and i2 >= i1 + 1 and i2 <= i0 }
KERNEL(triangle, double a[n][n], double b[n][n], void *c) {
  FOR(i, 0, n) FOR(j, 0, i) FOR(k, j + 1, i + 1) a[i][k] += b[k][j];
}

// CHECK-LABEL: 'descending'
// CHECK: a[-i0][-i1] = {{.*}}b[-i1][-i0]
// CHECK-NEXT: : i0 >= -n + 1 and i0 <= 0 and i1 >= -n + 1 and i1 <= i0 - 1 }
KERNEL(descending, double a[n][n], double b[n][n], void *c) {
  for (int i = n - 1; i >= 0; i--)
    for (int j = n - 1; j > i; j--)
      a[i][j] += b[j][i];
}

// CHECK-LABEL: 'strided'
// CHECK: a[0 .. {{.*}} by 16*m]
// CHECK: a[i0][3*i1 + 1] =
// CHECK-NEXT: : i0 >= 0 and 2*i0 <= n - 1 and i1 >= 0 and 3*i1 <= m - 2 }
KERNEL(strided, double a[n][m], double b[m], void *c) {
  for (int i = 0; i < n; i += 2)
    for (int j = 1; j < m; j += 3)
      a[i][j] += b[j];
}

// CHECK-LABEL: 'band'
// CHECK: : i0 >= 0 and i0 <= n - 1 and i1 >= i0 - m and i1 >= 0 and i1 <= m + i0 - 1 and i1 <= n - 1 }
KERNEL(band, double a[n][n], double b[n], void *c) {
  FOR(i, 0, n) FOR(j, MAX(i - m, 0), MIN(i + m, n)) a[i][j] += b[j];
}

// CHECK-LABEL: 'blocked'
// CHECK: Model of depth 3
// CHECK: a[i1][{{.*}}] =
KERNEL(blocked, double a[n][m], double b[m], void *c) {
  for (int block = 0; block < m; block += 16)
    FOR(i, 0, n) FOR(j, block, MIN(block + 16, m)) a[i][j] += b[j];
}

// CHECK-LABEL: 'branches'
// CHECK: a[i0][i1] =
// CHECK-NEXT: domain {{.*}}floor((i0 + i1)/2)
// CHECK: b[i0][i1] =
// CHECK-NEXT: domain {{.*}}) or (
KERNEL(branches, double a[n][m], double b[n][m], double c[m]) {
  FOR(i, 0, n) FOR(j, 0, m) {
    if ((i + j) % 2 == 0)
      a[i][j] += c[j];
    if (i != j)
      b[i][j] *= c[j];
  }
}

// CHECK-LABEL: 'cases'
// CHECK-DAG: domain {{.*}} i1 >= i0 + 1{{.*}} i1 <= i0 + 1
// CHECK-DAG: domain {{.*}} i1 >= i0 + 4{{.*}} i1 <= i0 + 4
KERNEL(cases, double a[n][m], double b[n][m], double c[m]) {
  FOR(i, 0, n) FOR(j, 0, m) switch (j - i) {
  case 1:
    a[i][j] += c[j];
    break;
  case 4:
    b[i][j] *= c[j] * c[0];
  }
}

// CHECK-LABEL: 'boundary'
// CHECK-NOT: ?
// CHECK-DAG: a[i0][i1] = {{.*}}b[i0][i1 - 1]
// CHECK-DAG: domain {{.*}} i1 <= i0{{ }}
KERNEL(boundary, double a[n][m], double b[n][m], double c[m]) {
  FOR(i, 0, n) FOR(j, 0, m) a[i][j] += j > i ? b[i][j - 1] * c[j] : 2;
}

// CHECK-LABEL: 'on_data'
// CHECK: S0: if ({{.*}}b[i0][i1]{{.*}}) a[i0][i2] =
// CHECK-NEXT: i2 >= 0 and i2 <= i1 - 1 }
// CHECK: may-write {{.*}} -> a[i0, i2]
KERNEL(on_data, double a[n][n], double b[n][n], double c[n][n]) {
  FOR(i, 0, n) FOR(k, 0, n) if (b[i][k] > 1) FOR(j, 0, k) a[i][j] += c[k][j];
}

// What the program promises is not tested again.
// CHECK-LABEL: 'promised'
// CHECK: context {{.*}} m <= 25
// CHECK-NOT: <= 30
// CHECK: S0
KERNEL(promised, double a[][30], double b[m], void *c) {
  __builtin_assume(m <= 25);
  FOR(i, 0, n) FOR(j, 0, m) a[i][j] += b[j];
}

// CHECK-LABEL: 'in_sequence'
// CHECK-NEXT: Model of depth 2
// CHECK: schedule {{.*}} -> [0, i0, 0, i1, 0]
// CHECK: schedule {{.*}} -> [1, i0, 0, 0, 0]
// CHECK: schedule {{.*}} -> [2, i0, 0, i1, 0]
// CHECK-NOT: Model of
KERNEL(in_sequence, double a[n][m], double b[n], double c[m]) {
  FOR(i, 0, n) FOR(j, 0, m) a[i][j] += c[j];
  FOR(i, 0, n) b[i] *= 2;
  FOR(i, 0, n) FOR(j, 0, m) c[j] += a[i][j] * b[i];
}

// CHECK-LABEL: 'kept_apart'
// CHECK: Model of depth 2
// CHECK: floor
// CHECK: Model of depth 2
KERNEL(kept_apart, double a[n][m], double b[n], double c[m]) {
  FOR(i, 0, n) FOR(j, 0, m) a[i][j] += c[j / 3];
  FOR(i, 0, n) FOR(j, 0, m) b[i] += a[i][j];
}
