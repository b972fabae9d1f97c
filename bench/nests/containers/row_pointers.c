// C += A B, on arrays of pointers to rows.
#include "nest.h"

KERNEL void row_pointers(int n, double **c, double **a, double **b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

static void call(int n, void **x) {
  double *rows[3][n];
  for (int i = 0; i < n; i++) {
    rows[0][i] = (double *)x[0] + i * n;
    rows[1][i] = (double *)x[1] + i * n;
    rows[2][i] = (double *)x[2] + i * n;
  }
  row_pointers(n, rows[0], rows[1], rows[2]);
}

NEST(row_pointers, F64, (450, 60, 256), (n * n, n *n, n *n), call(n, x))
