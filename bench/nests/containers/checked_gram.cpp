// G = A' A, in a matrix class that checks its subscripts.
#include "nest.h"
#include <algorithm>
#include <vector>

struct Matrix {
  size_t rows, columns;
  std::vector<float> cells;
  float &operator()(size_t r, size_t c) { return cells.at(r * columns + c); }
};

KERNEL void checked_gram(Matrix &g, Matrix &a) {
  for (size_t i = 0; i < a.columns; i++)
    for (size_t j = 0; j < a.columns; j++) {
      float sum = 0;
      for (size_t k = 0; k < a.rows; k++)
        sum += a(k, i) * a(k, j);
      g(i, j) = sum;
    }
}

static void call(size_t n, float *out, float *in) {
  Matrix g{n, n, {out, out + n * n}}, a{n, n, {in, in + n * n}};
  checked_gram(g, a);
  std::copy(g.cells.begin(), g.cells.end(), out);
}

NEST(checked_gram, F32, (450, 60, 256), (n * n, n *n), call(n, (float *)x[0], (float *)x[1]))
