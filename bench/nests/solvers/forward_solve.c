// Solves L y = b.
#include "nest.h"

KERNEL void forward_solve(int n, double l[n][n], double y[n], double b[n]) {
  for (int i = 0; i < n; i++) {
    double rest = b[i];
    for (int j = 0; j < i; j++)
      rest -= l[i][j] * y[j];
    y[i] = rest / l[i][i];
  }
}

NEST(forward_solve, DOMINANT, (1500, 100, 1024), (n * n, n, n), forward_solve(n, x[0], x[1], x[2]))
