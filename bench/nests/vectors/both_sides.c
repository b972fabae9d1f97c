// p += A u and q += A' v, in one sweep over A.
#include "nest.h"

KERNEL void both_sides(int n, int m, double a[n][m], double p[n], double q[m], double u[m],
                       double v[n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      p[i] += a[i][j] * u[j];
      q[j] += a[i][j] * v[i];
    }
}

NEST(both_sides, F64, (1200, 100, 1024), (n * n, n, n, n, n),
     both_sides(n, n, x[0], x[1], x[2], x[3], x[4]))
