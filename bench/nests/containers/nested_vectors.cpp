// C += A B', on vectors of vectors.
#include "nest.h"
#include <algorithm>
#include <vector>

using Rows = std::vector<std::vector<double>>;

KERNEL void nested_vectors(Rows &c, const Rows &a, const Rows &b) {
  size_t depth = a[0].size();
  for (size_t i = 0; i < a.size(); i++)
    for (size_t j = 0; j < b.size(); j++)
      for (size_t k = 0; k < depth; k++)
        c[i][j] += a[i][k] * b[j][k];
}

static Rows rows_of(size_t n, void *cells) {
  Rows rows;
  for (double *row = (double *)cells; rows.size() < n; row += n)
    rows.emplace_back(row, row + n);
  return rows;
}

static void call(size_t n, void **x) {
  Rows c = rows_of(n, x[0]);
  nested_vectors(c, rows_of(n, x[1]), rows_of(n, x[2]));
  for (size_t i = 0; i < n; i++)
    std::copy(c[i].begin(), c[i].end(), (double *)x[0] + i * n);
}

NEST(nested_vectors, F64, (450, 60, 256), (n * n, n *n, n *n), call(n, x))
