// A polynomial at many points, by Horner's rule in a while loop.
#include "nest.h"

KERNEL void polynomial_values(double *value, const double *point, const double *end,
                              const double *factors, int degree) {
  for (; point != end; ++point, ++value) {
    double sum = factors[degree];
    int k = degree;
    while (k--)
      sum = sum * *point + factors[k];
    *value = sum;
  }
}

NEST(polynomial_values, F64, (300, 40, 128), (n * n, n *n, n + 1),
     polynomial_values(x[0], x[1], (double *)x[1] + n * n, x[2], n))
