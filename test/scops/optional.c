// A nest that a flag may skip does not share a model with the next, but one that a size may skip
// does.
// RUN: %clang -O2 -Rpass=rust-scops -fno-caret-diagnostics -S %s -o /dev/null 2>&1 | FileCheck %s

#define FOR(i, end) for (int i = 0; i < end; i++)

void flagged(int n, double scale, double c[n][n], double a[n][n]) {
  if (scale != 1)
    // CHECK: :[[@LINE+1]]:{{.*}} depth 2
    FOR(i, n) FOR(j, n) c[i][j] *= scale;
  // CHECK-NEXT: :[[@LINE+1]]:{{.*}} depth 3
  FOR(i, n) FOR(j, n) FOR(k, n) c[i][j] += a[i][k] * a[k][j];
}

void sized(int m, int n, double c[n][n], double a[n][n]) {
  // CHECK-NEXT: :[[@LINE+1]]:{{.*}} depth 3: 2 statements
  FOR(i, m) FOR(j, n) c[i][j] *= 2;
  FOR(i, n) FOR(j, n) FOR(k, n) c[i][j] += a[i][k] * a[k][j];
}
