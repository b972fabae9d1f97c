// C = A B' in integers, with `unsigned` subscripts and a pitch.
#include "nest.h"

KERNEL void integer_product(unsigned n, unsigned depth, unsigned pitch, int *c, const int *a,
                            const int *b) {
  for (unsigned i = 0; i < n; i++)
    for (unsigned j = 0; j < n; j++) {
      int sum = 0;
      for (unsigned k = 0; k < depth; k++)
        sum += a[i * pitch + k] * b[j * pitch + k];
      c[i * pitch + j] = sum;
    }
}

NEST(integer_product, I32, (500, 60, 256), (n * (n + 8), n *(n + 8), n *(n + 8)),
     integer_product(n, n, n + 8, x[0], x[1], x[2]))
