// A store in the loops may clear the size that guards a pointer, so the test must not follow it.
// RUN: %same_output -O2 -geppasses-always %s | FileCheck %s
// RUN: %same_output -O3 -geppasses-always %s | FileCheck %s
// CHECK: 0 0
#include <stdio.h>

struct grid {
  long rows;
  long **table;
};

__attribute__((noinline)) void columns(long n, long *out, struct grid *g, long *pitch) {
  for (long j = 0; j < n; j++) {
    out[j] = 0;
    for (long i = 0; i < g->rows; i++)
      out[j] += (*g->table)[i * *pitch + j];
  }
}

int main(void) {
  static union {
    struct grid grid;
    long cells[64];
  } both = {{.rows = 50}};
  columns(64, both.cells, &both.grid, 0);
  printf("%ld %ld\n", both.cells[0], both.cells[63]);
}
