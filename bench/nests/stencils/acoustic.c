// Sound in a plane: pressure and velocity on staggered grids, with a driven edge.
#include "nest.h"

KERNEL void acoustic(int steps, int h, int w, float p[h][w], float vx[h][w], float vy[h][w],
                     const float *source) {
  for (int t = 0; t < steps; t++) {
    for (int x = 0; x < w; x++)
      p[0][x] = source[t];
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w - 1; x++)
        vx[y][x] -= 0.4f * (p[y][x + 1] - p[y][x]);
    for (int y = 0; y < h - 1; y++)
      for (int x = 0; x < w; x++)
        vy[y][x] -= 0.4f * (p[y + 1][x] - p[y][x]);
    for (int y = 1; y < h; y++)
      for (int x = 1; x < w; x++)
        p[y][x] -= 0.6f * (vx[y][x] - vx[y][x - 1] + vy[y][x] - vy[y - 1][x]);
  }
}

NEST(acoustic, F32, (1400, 60, 512), (n * n, n *n, n *n, n),
     acoustic(n / 30 + 2, n, n, x[0], x[1], x[2], x[3]))
