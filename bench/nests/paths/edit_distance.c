// The table of edit distances between the prefixes of two strings.
#include "nest.h"

KERNEL void edit_distance(int n, int m, int d[n][m], const int *a, const int *b) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) {
      int change = d[i - 1][j - 1] + (a[i] != b[j]);
      int gap = (d[i - 1][j] < d[i][j - 1] ? d[i - 1][j] : d[i][j - 1]) + 1;
      d[i][j] = change < gap ? change : gap;
    }
}

NEST(edit_distance, I32, (1500, 100, 1024), (n * n, n, n), edit_distance(n, n, x[0], x[1], x[2]))
