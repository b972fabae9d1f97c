// A layer of a convolutional network.
#include "nest.h"

KERNEL void convolution(int filters, int channels, int h, int w, int size, float *out,
                        const float *in, const float *weights) {
  int rows = h - size + 1, columns = w - size + 1;
  for (int f = 0; f < filters; f++)
    for (int y = 0; y < rows; y++)
      for (int x = 0; x < columns; x++) {
        float sum = 0;
        for (int c = 0; c < channels; c++)
          for (int dy = 0; dy < size; dy++)
            for (int dx = 0; dx < size; dx++)
              sum += in[(c * h + y + dy) * w + x + dx] *
                     weights[((f * channels + c) * size + dy) * size + dx];
        out[(f * rows + y) * columns + x] = sum;
      }
}

NEST(convolution, F32, (110, 30, 64), (n * n * n, n * n * n, n * n * 9),
     convolution(n / 5 + 1, n / 6 + 1, n, n, 3, x[0], x[1], x[2]))
