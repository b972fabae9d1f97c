// C = s C + t A B on fixed-size arrays, a row at a time.
#include "nest.h"

enum { PITCH = 700 };

KERNEL void scaled_product(int n, int m, int p, double s, double t, double c[][PITCH],
                           double a[][PITCH], double b[][PITCH]) {
  for (int r = 0; r < n; r++) {
    for (int q = 0; q < m; q++)
      c[r][q] *= s;
    for (int k = 0; k < p; k++)
      for (int q = 0; q < m; q++)
        c[r][q] += t * a[r][k] * b[k][q];
  }
}

NEST(scaled_product, F64, (690, 60, 256), (n * PITCH, n *PITCH, n *PITCH),
     scaled_product(n, n, n, 0.5, 1.25, x[0], x[1], x[2]))
