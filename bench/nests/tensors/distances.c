// The Euclidean distance of each point from each centre.
#include "nest.h"

KERNEL void distances(int n, int m, int d, float *out, const float *points, const float *centres) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      float sum = 0;
      for (int k = 0; k < d; k++) {
        float step = points[i * d + k] - centres[j * d + k];
        sum += step * step;
      }
      out[i * m + j] = sqrtf(sum);
    }
}

NEST(distances, F32, (500, 60, 256), (n * n, n *n, n *n), distances(n, n, n, x[0], x[1], x[2]))
