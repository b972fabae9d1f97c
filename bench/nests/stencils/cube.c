// Explicit diffusion in a cube, between two buffers.
#include "nest.h"

KERNEL void cube(int steps, int n, double rate, double u[n][n][n], double v[n][n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
          v[z][y][x] = u[z][y][x] +
                       rate * (u[z - 1][y][x] + u[z + 1][y][x] + u[z][y - 1][x] + u[z][y + 1][x] +
                               u[z][y][x - 1] + u[z][y][x + 1] - 6 * u[z][y][x]);
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
          u[z][y][x] = v[z][y][x] +
                       rate * (v[z - 1][y][x] + v[z + 1][y][x] + v[z][y - 1][x] + v[z][y + 1][x] +
                               v[z][y][x - 1] + v[z][y][x + 1] - 6 * v[z][y][x]);
  }
}

NEST(cube, F64, (125, 20, 64), (n * n * n, n * n * n), cube(n / 6 + 1, n, 0.1, x[0], x[1]))
