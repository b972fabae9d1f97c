// C += A B, as the textbook has it.
#include "nest.h"

KERNEL void matmul(int n, int m, int p, double c[n][m], double a[n][p], double b[p][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i][j] += a[i][k] * b[k][j];
}

NEST(matmul, F64, (500, 60, 256), (n * n, n *n, n *n), matmul(n, n, n, x[0], x[1], x[2]))
