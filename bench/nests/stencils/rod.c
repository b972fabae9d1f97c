// Explicit diffusion along a rod, between two buffers.
#include "nest.h"

KERNEL void rod(int steps, int n, double *now, double *next) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      next[i] = 0.5 * now[i] + 0.25 * (now[i - 1] + now[i + 1]);
    for (int i = 1; i < n - 1; i++)
      now[i] = 0.5 * next[i] + 0.25 * (next[i - 1] + next[i + 1]);
  }
}

NEST(rod, F64, (600, 40, 256), (n * n, n *n), rod(n / 5 + 1, n *n, x[0], x[1]))
