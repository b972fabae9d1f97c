// A = Q R by modified Gram-Schmidt, with Q in place of A.
#include "nest.h"

KERNEL void orthogonalise(int n, int m, double a[n][m], double r[m][m]) {
  for (int c = 0; c < m; c++) {
    double square = 0;
    for (int i = 0; i < n; i++)
      square += a[i][c] * a[i][c];
    r[c][c] = sqrt(square);
    for (int i = 0; i < n; i++)
      a[i][c] /= r[c][c];
    for (int d = c + 1; d < m; d++) {
      r[c][d] = 0;
      for (int i = 0; i < n; i++)
        r[c][d] += a[i][c] * a[i][d];
      for (int i = 0; i < n; i++)
        a[i][d] -= a[i][c] * r[c][d];
    }
  }
}

NEST(orthogonalise, DOMINANT, (450, 60, 256), (n * n, n *n), orthogonalise(n, n, x[0], x[1]))
