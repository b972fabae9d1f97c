// y = A v, over a band of A.
#include "nest.h"

KERNEL void band_matvec(int n, int reach, double a[n][n], double y[n], double v[n]) {
  for (int i = 0; i < n; i++) {
    int first = i - reach > 0 ? i - reach : 0, end = i + reach < n ? i + reach : n;
    double sum = 0;
    for (int j = first; j < end; j++)
      sum += a[i][j] * v[j];
    y[i] = sum;
  }
}

NEST(band_matvec, F64, (1200, 100, 1024), (n * n, n, n),
     band_matvec(n, n / 4 + 1, x[0], x[1], x[2]))
