// Calls the Rust kernel beside this file.
#include "nest.h"

void slices(size_t n, double *c, size_t c_len, const double *a, size_t a_len, const double *b,
            size_t b_len);

NEST(slices, F64, (450, 60, 256), (n * n, n *n, n *n),
     slices(n, x[0], n *n, x[1], n *n, x[2], n *n))
