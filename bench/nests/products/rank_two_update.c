// The upper triangle of C = s C + A B' + B A'.
#include "nest.h"

KERNEL void rank_two_update(int n, int m, double s, double c[n][n], double a[n][m],
                            double b[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) {
      c[i][j] *= s;
      for (int k = 0; k < m; k++)
        c[i][j] += a[i][k] * b[j][k] + b[i][k] * a[j][k];
    }
}

NEST(rank_two_update, F64, (500, 60, 256), (n * n, n *n, n *n),
     rank_two_update(n, n, 0.5, x[0], x[1], x[2]))
