// Arrays get their true dimensions, however their subscripts are written.
// RUN: %models O2 %s | FileCheck %s
// RUN: %models O3 %s | FileCheck %s
// RUN: %run_kernels -O2 -ffp-contract=off
// RUN: %run_kernels -O3 -ffp-contract=off
#include "Inputs/kernel.h"
#include <string.h>

// CHECK-LABEL: 'fixed_size'
// CHECK: assume 1 <= m <= 30
// CHECK: assume a and b do not overlap
// CHECK-DAG: memory double a[0 .. n - 1 by 240][0 .. m - 1 by 8] at %a
// CHECK-DAG: memory double b[0 .. m - 1 by 320][0 .. n - 1 by 8] at %b
// CHECK: a[i0][i1] = b[i1][i0] + a[i0][i1];
KERNEL(fixed_size, double a[][30], double b[][40], void *c) {
  FOR(i, 0, n) FOR(j, 0, m) a[i][j] += b[j][i];
}

// CHECK-LABEL: 'row_ends'
// CHECK: a[i0][i1] = ((b[i0][n - 1] + b[i0 + 1][i1 - 1]) + b[i1][i1]) + b[i0][n - i1 - 1];
KERNEL(row_ends, double a[n][n], double b[n][n], void *c) {
  FOR(i, 0, n - 1) FOR(j, 1, n) a[i][j] = b[i][n - 1] + b[i + 1][j - 1] + b[j][j] + b[i][n - 1 - j];
}

// CHECK-LABEL: 'window'
// CHECK: Model of depth 4
// CHECK: a[i0][i1] = {{.*}}b[i0 + i2][i1 + i3]
KERNEL(window, double *a, double *b, void *c) {
  int rows = n - m + 1;
  FOR(y, 0, rows)
  FOR(x, 0, rows) FOR(dy, 0, m) FOR(dx, 0, m) a[y * rows + x] += b[(y + dy) * n + x + dx];
}

// CHECK-LABEL: 'narrow_indices'
// CHECK: assume {{.*}}n*m{{.*}} + 429496729{{[0-9]}} >= 0
// CHECK: a[i0][i1] = {{.*}}b[i1][i0]
KERNEL(narrow_indices, double *a, double *b, void *c) {
  for (unsigned i = 0; i < n; i++)
    for (unsigned j = 0; j < m; j++)
      a[i * m + j] += b[j * n + i];
}

// CHECK-LABEL: 'masked_index'
// CHECK: a[i0][i1] = {{.*}}b[i0][2*i1]
KERNEL(masked_index, double a[n][m], double b[n][2 * m], void *c) {
  for (unsigned i = 0; i < n; i++)
    for (unsigned j = 0; j < m; j++)
      a[i][j] += b[i][j + j] * b[i][j];
}

// CHECK-LABEL: 'walking'
// CHECK: memory double b[0 .. n - 1 by 16*m][0 .. m - 1 by 16][0 .. 0 by 8]
// CHECK: a[i0][i1] = b[i0][i1][0] * 3.0;
KERNEL(walking, double *a, double *b, void *c) { FOR(i, 0, n) FOR(j, 0, m) *a++ = *b * 3, b += 2; }

// CHECK-LABEL: 'pitch_in_bytes'
// CHECK: memory i32 a[0 .. n - 1 by m][0 .. n - 1 by 4]
typedef unsigned __attribute__((aligned(1))) loose;
KERNEL(pitch_in_bytes, char *a, void *b, void *c) {
  FOR(i, 0, n) FOR(j, 0, n)((loose *)(a + (long)i * m))[j] += i;
}

// Two fields of one struct need no test between them.
// CHECK-LABEL: 'fields'
// CHECK-NOT: overlap
// CHECK: S0: a{{.*}} + sitofp(a
struct cell {
  double sum;
  short weight;
};
KERNEL(fields, struct cell a[n][m], void *b, void *c) {
  FOR(i, 0, n) FOR(j, 0, m) a[i][j].sum += a[i][0].weight;
}

// CHECK-LABEL: 'fills'
// CHECK: Model of depth 3
// CHECK: a[i1][i2] = 0.0;
// CHECK: b[i1][i2] = a[i1][i2];
KERNEL(fills, double a[n][m], double b[n][m], void *c) {
  FOR(t, 0, n) {
    memset(a, 0, sizeof(double) * n * m);
    FOR(i, 1, n) FOR(j, 0, m) a[i][j] = b[i - 1][j] + t;
    FOR(i, 0, n) memcpy(b[i], a[i], sizeof(double) * m);
  }
}

// CHECK-LABEL: 'table_lookup'
// CHECK: may-read {{.*}} -> table[o0]
static const double table[] = {3, 1, 4, 1, 5, 9, 2, 6};
KERNEL(table_lookup, double a[n][m], unsigned char b[n][m], void *c) {
  FOR(i, 0, n) FOR(j, 0, m) a[i][j] += table[b[i][j] / 32];
}

// The addresses of its first row and column are constants.
// CHECK-LABEL: 'global'
// CHECK-NOT: grid_1
// CHECK: grid[i0][i1] = {{.*}}grid[1][i1]{{.*}}grid[i0][2]
static double grid[32][32];
KERNEL(global, double a[n][m], void *b, void *c) {
  FOR(i, 2, n) FOR(j, 3, m) a[i][j] = grid[i][j] = a[i][j] - grid[1][j] * grid[i][2];
}

// CHECK-LABEL: 'row_pointers'
// CHECK: assume the rows of out do not overlap
// CHECK: rows double out[0 .. n - 1 by 8][0 .. m - 1 by 8]
// CHECK: out[i0][i1] = out[0][i1] + in[i0][i1];
__attribute__((noinline)) void row_pointers(int n, int m, double **out, double **in) {
  FOR(i, 1, n) FOR(j, 0, m) out[i][j] = out[0][j] + in[i][j];
}
KERNEL(with_rows, double *a, double *b, void *c) {
  double *out[32], *in[32];
  FOR(i, 0, n) out[i] = a + i * (m - n % 2), in[i] = b + (n - i) * m;
  row_pointers(n, m, out, in);
}

// An `int` store may change the sizes, so the test covers them too.
// CHECK-LABEL: 'sizes_in_memory'
// CHECK: assume evaluate
// CHECK: assume {{.*}} and matrix{{.*}} do not overlap
// CHECK: [i0][i1] = {{.*}}[i0][i1] + -1;
struct matrix {
  int rows, columns, *cells;
};
__attribute__((noinline)) void sizes_in_memory(struct matrix *matrix) {
  FOR(i, 0, matrix->rows) FOR(j, 0, matrix->columns) matrix->cells[i * matrix->columns + j] += -1;
}
KERNEL(with_sizes, int *a, int *b, void *c) {
  sizes_in_memory(&(struct matrix){n, m, a});
  struct matrix own = {1, 2, &own.rows};
  sizes_in_memory(&own);
  *b = own.rows + own.columns;
}
