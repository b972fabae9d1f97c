// The cost of the best alignment of two signals that may stretch in time.
#include "nest.h"

KERNEL void time_warp(int n, int m, double *cost, const double *a, const double *b) {
  for (int i = 1; i < n; i++) {
    double *row = cost + (size_t)i * m, *above = row - m;
    for (int j = 1; j < m; j++)
      row[j] = fabs(a[i] - b[j]) + fmin(above[j - 1], fmin(above[j], row[j - 1]));
  }
}

NEST(time_warp, F64, (1200, 100, 1024), (n * n, n, n), time_warp(n, n, x[0], x[1], x[2]))
