// C = A B, with sizes and base pointers in structs.
#include "nest.h"

struct matrix {
  int rows, columns;
  double *cells;
};

KERNEL void struct_product(struct matrix *c, const struct matrix *a, const struct matrix *b) {
  for (int i = 0; i < a->rows; i++)
    for (int j = 0; j < b->columns; j++) {
      c->cells[i * c->columns + j] = 0;
      for (int k = 0; k < a->columns; k++)
        c->cells[i * c->columns + j] += a->cells[i * a->columns + k] * b->cells[k * b->columns + j];
    }
}

NEST(struct_product, F64, (450, 60, 256), (n * n, n *n, n *n),
     struct_product(&(struct matrix){n, n, x[0]}, &(struct matrix){n, n, x[1]},
                    &(struct matrix){n, n, x[2]}))
