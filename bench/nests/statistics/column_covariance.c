// Centres the columns of a table, and gives their covariances.
#include "nest.h"

KERNEL void column_covariance(int rows, int columns, double table[rows][columns],
                              double out[columns][columns], double centre[columns]) {
  for (int c = 0; c < columns; c++) {
    double sum = 0;
    for (int r = 0; r < rows; r++)
      sum += table[r][c];
    centre[c] = sum / rows;
  }
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < columns; c++)
      table[r][c] -= centre[c];
  for (int c = 0; c < columns; c++)
    for (int d = 0; d <= c; d++) {
      out[c][d] = 0;
      for (int r = 0; r < rows; r++)
        out[c][d] += table[r][c] * table[r][d];
      out[c][d] /= rows - 1;
      out[d][c] = out[c][d];
    }
}

NEST(column_covariance, F64, (550, 60, 256), (n * n, n *n, n),
     column_covariance(n, n, x[0], x[1], x[2]))
