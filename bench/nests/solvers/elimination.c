// Gaussian elimination without pivoting, with flat `int` subscripts.
#include "nest.h"

KERNEL void elimination(int n, double *a) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i * n + k] /= a[k * n + k];
      for (int j = k + 1; j < n; j++)
        a[i * n + j] -= a[i * n + k] * a[k * n + j];
    }
}

NEST(elimination, DOMINANT, (900, 60, 256), (n * n), elimination(n, x[0]))
