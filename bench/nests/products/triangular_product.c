// B = U B in place, for an upper triangular U.
#include "nest.h"

KERNEL void triangular_product(int n, int m, double u[n][n], double b[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      b[i][j] *= u[i][i];
      for (int k = i + 1; k < n; k++)
        b[i][j] += u[i][k] * b[k][j];
    }
}

NEST(triangular_product, F64, (550, 60, 256), (n * n, n *n), triangular_product(n, n, x[0], x[1]))
