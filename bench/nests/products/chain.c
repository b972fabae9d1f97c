// D = (A B) C in single precision, with flat `size_t` subscripts and scalar sums.
#include "nest.h"

KERNEL void chain(size_t n, size_t m, float *d, float *t, const float *a, const float *b,
                  const float *c) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < m; j++) {
      float sum = 0;
      for (size_t k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * m + j];
      t[i * m + j] = sum;
    }
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++) {
      float sum = 0;
      for (size_t k = 0; k < m; k++)
        sum += t[i * m + k] * c[k * n + j];
      d[i * n + j] = sum;
    }
}

NEST(chain, F32, (410, 60, 256), (n * n, n *n, n *n, n *n, n *n),
     chain(n, n, x[0], x[1], x[2], x[3], x[4]))
