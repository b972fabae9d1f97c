// A 5 x 5 weighted blur of an 8-bit image.
#include "nest.h"

KERNEL void blur(int h, int w, uint8_t out[h][w], uint8_t in[h][w], uint8_t weights[5][5]) {
  for (int y = 2; y < h - 2; y++)
    for (int x = 2; x < w - 2; x++) {
      int sum = 0;
      for (int dy = 0; dy < 5; dy++)
        for (int dx = 0; dx < 5; dx++)
          sum += weights[dy][dx] * in[y + dy - 2][x + dx - 2];
      out[y][x] = (uint8_t)(sum >> 12);
    }
}

NEST(blur, U8, (1500, 100, 1024), (n * n, n *n, 25), blur(n, n, x[0], x[1], x[2]))
