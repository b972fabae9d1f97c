// g += A' (A v - b), a row at a time.
#include "nest.h"

KERNEL void normal_equations(int n, int m, double g[m], double a[n][m], double v[m],
                             double residual[n]) {
  for (int i = 0; i < n; i++) {
    residual[i] = -residual[i];
    for (int j = 0; j < m; j++)
      residual[i] += a[i][j] * v[j];
    for (int j = 0; j < m; j++)
      g[j] += a[i][j] * residual[i];
  }
}

NEST(normal_equations, F64, (1200, 100, 1024), (n, n *n, n, n),
     normal_equations(n, n, x[0], x[1], x[2], x[3]))
