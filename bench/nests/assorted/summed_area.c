// The sum of the rectangle above and to the left of each pixel.
#include "nest.h"

KERNEL void summed_area(unsigned h, unsigned w, float *sums, const float *image) {
  for (unsigned y = 1; y < h; y++) {
    float row = 0;
    for (unsigned x = 0; x < w; x++) {
      row += image[y * w + x];
      sums[y * w + x] = sums[(y - 1) * w + x] + row;
    }
  }
}

NEST(summed_area, F32, (1300, 100, 1024), (n * n, n *n), summed_area(n, n, x[0], x[1]))
