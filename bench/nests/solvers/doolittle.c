// A = L U in place, a row at a time, by inner products.
#include "nest.h"

KERNEL void doolittle(int n, double a[n][n]) {
  for (int r = 0; r < n; r++) {
    for (int c = 0; c < r; c++) {
      double rest = a[r][c];
      for (int k = 0; k < c; k++)
        rest -= a[r][k] * a[k][c];
      a[r][c] = rest / a[c][c];
    }
    for (int c = r; c < n; c++) {
      double rest = a[r][c];
      for (int k = 0; k < r; k++)
        rest -= a[r][k] * a[k][c];
      a[r][c] = rest;
    }
  }
}

NEST(doolittle, DOMINANT, (700, 60, 256), (n * n), doolittle(n, x[0]))
