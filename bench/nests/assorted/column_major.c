// C += A B on column-major arrays with leading dimensions, counting from 1.
#include "nest.h"

#define AT(m, ld, i, j) m[((j) - 1) * (long)(ld) + (i) - 1]

KERNEL void column_major(const int *m, const int *n, const int *k, const double *a, const int *lda,
                         const double *b, const int *ldb, double *c, const int *ldc) {
  for (int j = 1; j <= *n; ++j)
    for (int l = 1; l <= *k; ++l) {
      double factor = AT(b, *ldb, l, j);
      for (int i = 1; i <= *m; ++i)
        AT(c, *ldc, i, j) += factor * AT(a, *lda, i, l);
    }
}

NEST(column_major, F64, (600, 60, 256), (n * n, n *n, n *n),
     column_major(&n, &n, &n, x[0], &n, x[1], &n, x[2], &n))
