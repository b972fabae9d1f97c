// The shortest paths between all pairs of nodes.
#include "nest.h"

KERNEL void all_pairs(int n, int d[n][n]) {
  for (int via = 0; via < n; via++)
    for (int from = 0; from < n; from++)
      for (int to = 0; to < n; to++) {
        int detour = d[from][via] + d[via][to];
        d[from][to] = detour < d[from][to] ? detour : d[from][to];
      }
}

NEST(all_pairs, I32, (500, 60, 256), (n * n), all_pairs(n, x[0]))
