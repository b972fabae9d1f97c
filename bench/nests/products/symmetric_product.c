// C += S B, where only the lower triangle of the symmetric S is stored.
#include "nest.h"

KERNEL void symmetric_product(int n, int m, double c[n][m], double s[n][n], double b[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double below = 0;
      for (int k = 0; k < i; k++) {
        below += s[i][k] * b[k][j];
        c[k][j] += s[i][k] * b[i][j];
      }
      c[i][j] += below + s[i][i] * b[i][j];
    }
}

NEST(symmetric_product, F64, (450, 60, 256), (n * n, n *n, n *n),
     symmetric_product(n, n, x[0], x[1], x[2]))
