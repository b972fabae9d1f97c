// The index of the centre that is nearest to each point.
#include "nest.h"

KERNEL void nearest_centre(int n, int centres, int d, int *nearest, float points[n][d],
                           float at[centres][d]) {
  for (int p = 0; p < n; p++) {
    float least = 1e30f;
    int best = 0;
    for (int c = 0; c < centres; c++) {
      float square = 0;
      for (int i = 0; i < d; i++)
        square += (points[p][i] - at[c][i]) * (points[p][i] - at[c][i]);
      if (square < least)
        least = square, best = c;
    }
    nearest[p] = best;
  }
}

NEST(nearest_centre, F32, (700, 60, 256), (n, n *n, n *n),
     nearest_centre(n, n / 4 + 1, n / 2 + 1, x[0], x[1], x[2]))
