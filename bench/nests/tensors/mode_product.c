// Multiplies each fibre of a tensor by a matrix, in place through one buffer.
#include "nest.h"

KERNEL void mode_product(int n, int m, double t[n][n][m], double w[m][m], double fibre[m]) {
  for (int a = 0; a < n; a++)
    for (int b = 0; b < n; b++) {
      for (int c = 0; c < m; c++) {
        fibre[c] = 0;
        for (int d = 0; d < m; d++)
          fibre[c] += t[a][b][d] * w[d][c];
      }
      for (int c = 0; c < m; c++)
        t[a][b][c] = fibre[c];
    }
}

NEST(mode_product, F64, (100, 20, 64), (n * n * n, n *n, n), mode_product(n, n, x[0], x[1], x[2]))
