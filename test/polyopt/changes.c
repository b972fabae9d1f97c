// Each kind of change, beside a nest that must not get it.
// RUN: %rewrites | FileCheck %s
// RUN: %nests -march=native
// RUN: %same_output -O1 -I%S/Inputs -march=native -ffp-contract=off -geppasses-always \
// RUN:   -passes=loop-simplify,rust-polyopt %s
#include "arrays.h"

#define FOR(i, first, end) for (int i = first; i < end; i++)

// CHECK-LABEL: product:
// CHECK-SAME: Expanded Tiled Packed Jammed Vectorised Distributed
KERNEL void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  FOR(i, 0, n) FOR(j, 0, n) {
    double sum = 0;
    FOR(k, 0, n) sum += a[i][k] * b[k][j];
    c[i][j] = sum / n;
  }
}

// CHECK-LABEL: off_diagonal:
// CHECK-SAME: Vectorised
KERNEL void off_diagonal(int n, int mode, double c[n][n], double a[n][n]) {
  FOR(j, 0, n) FOR(i, 0, n) {
    if (mode != 7 && i != j)
      c[i][j] *= 0.5;
    FOR(k, 0, n) c[i][j] += a[i][k] * a[k][j] / n;
  }
}

// CHECK-LABEL: factorise:
// CHECK-SAME: Split
KERNEL void factorise(int n, double a[n][n]) {
  FOR(k, 0, n) FOR(i, k + 1, n) FOR(j, k + 1, n) a[i][j] -= a[i][k] * a[k][j] / 4096;
}

// CHECK-LABEL: two_grids:
// CHECK-SAME: TimeSkewed
// CHECK-SAME: Fused
KERNEL void two_grids(int steps, int n, double a[n][n], double b[n][n]) {
  FOR(t, 0, steps) {
    FOR(i, 1, n - 1)
    FOR(j, 1, n - 1) b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
    FOR(i, 1, n - 1)
    FOR(j, 1, n - 1) a[i][j] = (b[i - 1][j] + b[i + 1][j] + b[i][j - 1] + b[i][j + 1]) / 4;
  }
}

// CHECK-LABEL: swapping:
// CHECK-SAME: TimeSkewed
KERNEL double *swapping(int steps, int n, double *now, double *next) {
  FOR(t, 0, steps) {
    FOR(i, 1, n - 1) next[i] = (now[i - 1] + now[i + 1]) / 2;
    double *old = now;
    now = next, next = old;
  }
  return now;
}

// CHECK-LABEL: wavefront:
// CHECK-SAME: Vectorised Skewed
KERNEL void wavefront(int n, double a[n][n]) {
  FOR(i, 1, n) FOR(j, 1, n - 1) a[i][j] = (a[i - 1][j + 1] + a[i][j - 1] + a[i][j]) / 3;
}

// CHECK-LABEL: running_rows:
// CHECK-SAME: Skewed
KERNEL void running_rows(int n, double sums[n][n], double a[n][n]) {
  FOR(i, 1, n) {
    double row = 0;
    FOR(j, 0, n) sums[i][j] = sums[i - 1][j] / 2 + (row += a[i][j] / n);
  }
}

// CHECK-LABEL: through_a_row:
// CHECK-SAME: Privatised
KERNEL void through_a_row(int n, double a[n][n], double w[n][n], double row[n]) {
  FOR(i, 0, n) {
    FOR(j, 0, n) {
      row[j] = 0;
      FOR(k, 0, n) row[j] += a[i][k] * w[k][j];
    }
    FOR(j, 0, n) a[i][j] = row[j] / n;
  }
}

// One cell of the row passes from each iteration to the next.
// CHECK-LABEL: row_carries:
// CHECK-NOT: Privatised
KERNEL void row_carries(int n, double a[n][n], double w[n][n], double row[n]) {
  FOR(i, 0, n) {
    FOR(j, 1, n) row[j] = 0;
    FOR(k, 0, n) FOR(j, 0, n) row[j] += a[i][k] * w[k][j];
    FOR(j, 0, n) a[i][j] = row[j] / n;
  }
}

// CHECK-LABEL: integer_total:
// CHECK-SAME: Interchanged
KERNEL unsigned long integer_total(int n, unsigned long a[n][n]) {
  unsigned long total = 0;
  FOR(j, 0, n) FOR(i, 0, n) total += a[i][j];
  return total;
}

// CHECK-LABEL: float_total: Dependence{{$}}
KERNEL void float_total(int n, double *total, double a[n][n]) {
  FOR(j, 0, n) FOR(i, 0, n) *total += a[i][j];
}

// CHECK-LABEL: already_fast: NoGain{{$}}
KERNEL void already_fast(int n, double a[n][n], double b[n][n]) {
  FOR(i, 0, n) FOR(j, 0, n) a[i][j] += b[i][j];
}

// CHECK-LABEL: skips_zeros: Skips{{$}}
KERNEL void skips_zeros(int n, double c[n][n], double a[n][n], double b[n][n]) {
  FOR(k, 0, n) FOR(i, 0, n) {
    double factor = a[i][k];
    if (factor != 0)
      FOR(j, 0, n) c[i][j] += factor * b[k][j];
  }
}

// CHECK-LABEL: protected_by_pragma: Pragma{{$}}
KERNEL void protected_by_pragma(int n, double y[n], double a[n][n]) {
  FOR(j, 0, n)
#pragma clang loop vectorize(disable)
  FOR(i, 0, n) y[j] += a[i][j];
}

int main(void) {
  static double cells[3][300 * 300];
  void *a = cells[0], *b = cells[1], *c = cells[2];
  int sizes[] = {2, 41, 97, 291};
  FOR(at, 0, (int)COUNT(sizes)) {
    int n = sizes[at];
    fill(*cells, 3 * 300 * 300);
    product(n, c, a, b);
    FOR(mode, 6, 9) off_diagonal(n, mode, b, a);
    factorise(n, c);
    two_grids(5, n, a, c);
    FOR(steps, 0, 6) printf("%d\n", swapping(steps, n * n, a, c) == a);
    wavefront(n, a);
    running_rows(n, b, a);
    through_a_row(n, a, b, c);
    row_carries(n, a, b, c);
    float_total(n, c, a);
    already_fast(n, b, a);
    protected_by_pragma(n, c, b);
    printf("%lx\n", integer_total(n, memcpy(a, c, sizeof cells[0])));
    show("all", cells, sizeof cells);
  }
}
