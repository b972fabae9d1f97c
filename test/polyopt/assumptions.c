// What the model assumes is tested at run time, and where it is false the original loops run.
// RUN: %rewrites | FileCheck %s
// RUN: %nests -march=native
// RUN: %nests -geppasses-always
#include "arrays.h"

// CHECK: product:{{.*}} Vectorised
KERNEL void product(int n, int m, int p, int pitch, double *c, double *a, double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * pitch + j] += a[i * pitch + k] * b[k * pitch + j] / 64;
}

// The subscripts wrap round 2^32 if `first` is near it.
// CHECK: wrapping:{{.*}} Vectorised
KERNEL void wrapping(unsigned n, unsigned first, unsigned pitch, double *out, const double *in) {
  for (unsigned j = 0; j < n; j++)
    for (unsigned i = 1; i < n; i++)
      out[j] += in[first + i * pitch + j];
}

struct grid {
  long rows, columns;
  long *cells;
};

// The cells may hold the bounds.
// CHECK: own_bounds:{{.*}} Vectorised
KERNEL void own_bounds(struct grid *g) {
  for (long j = 0; j < g->columns; j++)
    for (long i = 1; i < g->rows; i++)
      g->cells[i * 64 + j] -= g->cells[(i - 1) * 64 + j] & 1;
}

// Behind an empty loop, `scale` and the rows may be null.
// CHECK: rows:{{.*}} Vectorised
KERNEL void rows(int n, int m, double **out, double **in, const double *scale) {
  for (int j = 0; j < m; j++)
    for (int i = 1; i < n; i++)
      out[i][j] = out[i - 1][j] * *scale + in[i][j];
}

// CHECK: last_sum:{{.*}} Vectorised
KERNEL double last_sum(int n, int m, double *out, double a[][64]) {
  double sum = -1;
  for (int j = 0; j < m; j++) {
    sum = 0;
    for (int i = 0; i < n; i++)
      sum += a[i][j];
    out[j] = sum;
  }
  return sum;
}

static double cells[4 * 4096];
static long words[66 * 64];

int main(void) {
  double *x = cells + 4096, *y = x + 4096, *z = y + 4096;
  // Apart; overlapping by all, a row or one cell; rows that spill; odd pitches; empty; negative.
  struct {
    int n, m, p, pitch;
    double *c, *a, *b;
  } cases[] = {
      {50, 43, 61, 64, x, y, z},        {40, 40, 40, 64, x, x, z}, {40, 40, 40, 64, x, y, x + 64},
      {40, 40, 40, 40, x, x + 1599, z}, {40, 40, 40, 39, x, y, z}, {40, 40, 40, 0, x, y, z},
      {40, 40, 40, -40, x, y, z},       {0, 40, 40, 64, 0, 0, 0},  {900, -3, 40, 64, 0, 0, 0},
      {-40, -40, 40, 64, 0, 0, 0},      {40, 40, 0, 64, 0, 0, 0},  {1, 60, 60, 64, x, y, z}};
  for (unsigned i = 0; i < COUNT(cases); i++) {
    fill(cells, COUNT(cells));
    product(cases[i].n, cases[i].m, cases[i].p, cases[i].pitch, cases[i].c, cases[i].a, cases[i].b);
    show("product", cells, sizeof cells);
  }

  wrapping(60, 0, 64, x, y);
  wrapping(60, -64u, 64, x, y);
  show("wrapping", cells, sizeof cells);

  for (int inside = 0; inside < 2; inside++) {
    for (unsigned i = 0; i < COUNT(words); i++)
      words[i] = i * 7 % 5;
    struct grid apart, *g = inside ? (struct grid *)&words[64 * 9] : &apart;
    *g = (struct grid){60, 50, words};
    words[64 * 8] = words[64 * 8 + 1] = 1, words[64 * 8 + 2] = 0;
    if (inside)
      g->columns = 2, g->rows = 64;
    own_bounds(g);
    g->cells = 0;
    show("own_bounds", words, sizeof words);
  }

  double *out[50], *in[50], scale = 0.25;
  for (int i = 0; i < 50; i++)
    out[i] = x + 64 * (i * 7 % 50), in[i] = y + 64 * i;
  rows(50, 50, out, in, &scale);
  in[9] = out[3] + 1;
  rows(50, 50, out, in, &scale);
  in[9] = y, out[20] = out[40] + 2;
  rows(50, 50, out, in, &scale);
  rows(50, 50, out, in, out[30] + 5);
  rows(1, 5000, 0, 0, 0);
  rows(5000, 0, 0, 0, 0);
  show("rows", cells, sizeof cells);

  printf("%a", last_sum(60, 61, x, (void *)y));
  printf(" %a %a\n", last_sum(0, 6100, x, 0), last_sum(6000, 0, 0, 0));
  show("last_sum", cells, sizeof cells);
}
