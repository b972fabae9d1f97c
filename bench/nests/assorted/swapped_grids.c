// Explicit diffusion on flat grids whose pointers swap after each step.
#include "nest.h"

KERNEL void swapped_grids(int steps, long h, long w, float *now, float *next) {
  while (steps-- > 0) {
    for (long y = 1; y + 1 < h; y++)
      for (long x = 1; x + 1 < w; x++) {
        const float *at = now + y * w + x;
        next[y * w + x] = 0.6f * at[0] + 0.1f * (at[-1] + at[1] + at[-w] + at[w]);
      }
    float *old = now;
    now = next, next = old;
  }
}

NEST(swapped_grids, F32, (1800, 60, 512), (n * n, n *n),
     swapped_grids(n / 30 + 2, n, n, x[0], x[1]))
