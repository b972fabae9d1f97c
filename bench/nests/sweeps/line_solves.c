// Implicit diffusion: a tridiagonal solve along each row, then along each column.
#include "nest.h"

KERNEL void line_solves(int steps, int n, double rate, double u[n][n], double up[n][n],
                        double rest[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int y = 0; y < n; y++) {
      up[y][0] = 0;
      rest[y][0] = u[y][0];
      for (int x = 1; x < n - 1; x++) {
        double pivot = 1 + 2 * rate - rate * up[y][x - 1];
        up[y][x] = rate / pivot;
        rest[y][x] = (u[y][x] + rate * rest[y][x - 1]) / pivot;
      }
      for (int x = n - 2; x > 0; x--)
        u[y][x] = rest[y][x] + up[y][x] * u[y][x + 1];
    }
    for (int x = 0; x < n; x++) {
      up[x][0] = 0;
      rest[x][0] = u[0][x];
      for (int y = 1; y < n - 1; y++) {
        double pivot = 1 + 2 * rate - rate * up[x][y - 1];
        up[x][y] = rate / pivot;
        rest[x][y] = (u[y][x] + rate * rest[x][y - 1]) / pivot;
      }
      for (int y = n - 2; y > 0; y--)
        u[y][x] = rest[x][y] + up[x][y] * u[y + 1][x];
    }
  }
}

NEST(line_solves, F64, (700, 60, 256), (n * n, n *n, n *n),
     line_solves(5, n, 0.3, x[0], x[1], x[2]))
