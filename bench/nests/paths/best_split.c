// The best way to cut each interval in two, over and over.
#include "nest.h"

KERNEL void best_split(int n, int best[n][n], const int *bonus) {
  for (int first = n - 2; first >= 0; first--)
    for (int last = first + 1; last < n; last++) {
      for (int cut = first; cut < last; cut++) {
        int both = best[first][cut] + best[cut + 1][last];
        best[first][last] = both > best[first][last] ? both : best[first][last];
      }
      best[first][last] += (bonus[first] ^ bonus[last]) & 3;
    }
}

NEST(best_split, I32, (800, 60, 256), (n * n, n), best_split(n, x[0], x[1]))
