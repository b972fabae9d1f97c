// A second-order recursive filter along the rows, then up the columns.
#include "nest.h"

KERNEL void recursive_filter(int h, int w, float gain, float near, float far, float image[h][w],
                             float rows[h][w]) {
  for (int y = 0; y < h; y++) {
    float last = 0, before = 0;
    for (int x = 0; x < w; x++) {
      rows[y][x] = gain * image[y][x] + near * last + far * before;
      before = last;
      last = rows[y][x];
    }
  }
  for (int x = 0; x < w; x++) {
    float last = 0, before = 0;
    for (int y = h - 1; y >= 0; y--) {
      image[y][x] = gain * rows[y][x] + near * last + far * before;
      before = last;
      last = image[y][x];
    }
  }
}

NEST(recursive_filter, F32, (1300, 100, 1024), (n * n, n *n),
     recursive_filter(n, n, 0.4f, 0.8f, -0.2f, x[0], x[1]))
