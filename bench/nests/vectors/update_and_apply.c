// A += u v', then y += A' u, then z += A y.
#include "nest.h"

KERNEL void update_and_apply(int n, double a[n][n], double u[n], double v[n], double y[n],
                             double z[n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] += u[i] * v[j];
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      y[j] += a[i][j] * u[i];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      z[i] += a[i][j] * y[j];
}

NEST(update_and_apply, F64, (1200, 100, 1024), (n * n, n, n, n, n),
     update_and_apply(n, x[0], x[1], x[2], x[3], x[4]))
