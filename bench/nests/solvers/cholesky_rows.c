// A = L L' in place, a row at a time.
#include "nest.h"

KERNEL void cholesky_rows(int n, double l[n][n]) {
  for (int r = 0; r < n; r++) {
    for (int c = 0; c < r; c++) {
      for (int k = 0; k < c; k++)
        l[r][c] -= l[r][k] * l[c][k];
      l[r][c] /= l[c][c];
    }
    double square = l[r][r];
    for (int k = 0; k < r; k++)
      square -= l[r][k] * l[r][k];
    l[r][r] = sqrt(square);
  }
}

NEST(cholesky_rows, DOMINANT, (800, 60, 256), (n * n), cholesky_rows(n, x[0]))
