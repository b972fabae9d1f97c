// The lower triangle of C += A A'.
#include "nest.h"

KERNEL void rank_update(int n, int m, double c[n][n], double a[n][m]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < m; k++)
      for (int j = 0; j <= i; j++)
        c[i][j] += a[i][k] * a[j][k];
}

NEST(rank_update, F64, (600, 60, 256), (n * n, n *n), rank_update(n, n, x[0], x[1]))
