// y = A v, with walking pointers.
#include "nest.h"

KERNEL void matvec(int n, int m, float *y, const float *a, const float *v) {
  for (int i = 0; i < n; i++) {
    const float *w = v;
    float sum = 0;
    for (int j = 0; j < m; j++)
      sum += *a++ * *w++;
    *y++ = sum;
  }
}

NEST(matvec, F32, (1500, 100, 1024), (n, n *n, n), matvec(n, n, x[0], x[1], x[2]))
