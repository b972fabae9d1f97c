// C[a][b][c] += A[a][k][c] B[k][b], with flat `long` subscripts.
#include "nest.h"

KERNEL void contraction(long n, long m, float *out, const float *t, const float *w) {
  for (long a = 0; a < n; a++)
    for (long b = 0; b < m; b++)
      for (long c = 0; c < n; c++)
        for (long k = 0; k < m; k++)
          out[(a * m + b) * n + c] += t[(a * m + k) * n + c] * w[k * m + b];
}

NEST(contraction, F32, (100, 20, 64), (n * n * n, n * n * n, n *n),
     contraction(n, n, x[0], x[1], x[2]))
