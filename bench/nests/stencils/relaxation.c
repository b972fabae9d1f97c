// Gauss-Seidel over-relaxation in place, on five points.
#include "nest.h"

KERNEL void relaxation(int steps, int h, int w, double omega, double u[h][w]) {
  for (int t = 0; t < steps; t++)
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++)
        u[y][x] += omega * ((u[y][x - 1] + u[y][x + 1] + u[y - 1][x] + u[y + 1][x]) / 4 - u[y][x]);
}

NEST(relaxation, F64, (700, 60, 256), (n * n), relaxation(n / 40 + 2, n, n, 1.2, x[0]))
