// Jacobi relaxation on a plate, with a copy back after each step.
#include "nest.h"

KERNEL void plate(int steps, int h, int w, double u[h][w], double next[h][w]) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++)
        next[y][x] = 0.25 * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1]);
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++)
        u[y][x] = next[y][x];
  }
}

NEST(plate, F64, (1300, 60, 512), (n * n, n *n), plate(n / 30 + 2, n, n, x[0], x[1]))
