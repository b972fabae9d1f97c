// A finite impulse response filter.
#include "nest.h"

KERNEL void fir(long n, long taps, float *out, const float *in, const float *weights) {
  for (long i = 0; i < n; i++) {
    float sum = 0;
    for (long k = 0; k < taps; k++)
      sum += weights[k] * in[i + k];
    out[i] = sum;
  }
}

NEST(fir, F32, (300, 40, 128), (n * n, n *n + n, n), fir((long)n *n, n, x[0], x[1], x[2]))
