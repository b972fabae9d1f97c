// Solves U X = B in place, from the last row up.
#include "nest.h"

KERNEL void back_solve_many(int n, int m, double u[n][n], double b[n][m]) {
  for (int j = 0; j < m; j++)
    for (int i = n - 1; i >= 0; i--) {
      for (int k = n - 1; k > i; k--)
        b[i][j] -= u[i][k] * b[k][j];
      b[i][j] /= u[i][i];
    }
}

NEST(back_solve_many, DOMINANT, (550, 60, 256), (n * n, n *n), back_solve_many(n, n, x[0], x[1]))
