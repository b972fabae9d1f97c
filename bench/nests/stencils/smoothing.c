// The mean of each 3 x 3 neighbourhood, in place, on a fixed-size array.
#include "nest.h"

enum { PITCH = 640 };

KERNEL void smoothing(int steps, int n, double u[PITCH][PITCH]) {
  for (int t = 0; t < steps; t++)
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) {
        double sum = 0;
        for (int dy = -1; dy <= 1; dy++)
          for (int dx = -1; dx <= 1; dx++)
            sum += u[y + dy][x + dx];
        u[y][x] = sum / 9;
      }
}

NEST(smoothing, F64, (630, 60, 256), (n * PITCH), smoothing(n / 40 + 2, n, x[0]))
