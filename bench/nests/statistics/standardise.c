// Gives each column of a table mean 0 and deviation 1.
#include "nest.h"

KERNEL void standardise(int rows, int columns, double table[rows][columns], double mean[columns],
                        double spread[columns]) {
  for (int c = 0; c < columns; c++) {
    mean[c] = 0;
    for (int r = 0; r < rows; r++)
      mean[c] += table[r][c];
    mean[c] /= rows;
    spread[c] = 0;
    for (int r = 0; r < rows; r++)
      spread[c] += (table[r][c] - mean[c]) * (table[r][c] - mean[c]);
    spread[c] = spread[c] > 1e-9 ? sqrt(spread[c] / rows) : 1;
    for (int r = 0; r < rows; r++)
      table[r][c] = (table[r][c] - mean[c]) / spread[c];
  }
}

NEST(standardise, F64, (1200, 60, 512), (n * n, n, n), standardise(n, n, x[0], x[1], x[2]))
