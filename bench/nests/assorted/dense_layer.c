// A quantised layer of a network: 16-bit inputs, a bias, 32-bit sums and a clamp.
#include "nest.h"

KERNEL void dense_layer(int batch, int outputs, int inputs, int16_t *out, const int16_t *in,
                        const int16_t *weights, const int16_t *bias) {
  for (int b = 0; b < batch; b++)
    for (int o = 0; o < outputs; o++) {
      int32_t sum = bias[o];
      for (int i = 0; i < inputs; i++)
        sum += in[b * inputs + i] * weights[i * outputs + o];
      sum >>= 8;
      out[b * outputs + o] = sum < 0 ? 0 : sum > 32767 ? 32767 : (int16_t)sum;
    }
}

NEST(dense_layer, I16, (450, 60, 256), (n * n, n *n, n *n, n),
     dense_layer(n, n, n, x[0], x[1], x[2], x[3]))
