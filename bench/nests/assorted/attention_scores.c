// Scaled dot products of queries and keys for each head, below the diagonal only.
#include "nest.h"

KERNEL void attention_scores(int heads, int length, int width, float scale, float *scores,
                             const float *queries, const float *keys) {
  for (int h = 0; h < heads; h++)
    for (int t = 0; t < length; t++) {
      const float *query = queries + (t * heads + h) * width;
      float *row = scores + (h * length + t) * length;
      for (int u = 0; u <= t; u++) {
        const float *key = keys + (u * heads + h) * width;
        float score = 0;
        for (int i = 0; i < width; i++)
          score += query[i] * key[i];
        row[u] = score * scale;
      }
    }
}

NEST(attention_scores, F32, (400, 60, 256), (8 * n * n, 8 * n * n, 8 * n * n),
     attention_scores(8, n, n / 6 + 1, 0.125f, x[0], x[1], x[2]))
