// C = A B for complex numbers, stored as pairs.
#include "nest.h"

typedef struct {
  double re, im;
} pair;

KERNEL void complex_product(int n, pair c[n][n], pair a[n][n], pair b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      pair sum = {0, 0};
      for (int k = 0; k < n; k++) {
        sum.re += a[i][k].re * b[k][j].re - a[i][k].im * b[k][j].im;
        sum.im += a[i][k].re * b[k][j].im + a[i][k].im * b[k][j].re;
      }
      c[i][j] = sum;
    }
}

NEST(complex_product, F64, (350, 60, 256), (2 * n * n, 2 * n * n, 2 * n * n),
     complex_product(n, x[0], x[1], x[2]))
