// The run-time test reads nothing that the loops would not read. Memory ends at a guard page here.
// RUN: %same_output -O2 -geppasses-always %s | FileCheck %s
// RUN: %same_output -O3 -geppasses-always %s | FileCheck %s
// RUN: %same_output -O2 -passes='function(sroa,instcombine,simplifycfg,loop(loop-rotate),simplifycfg,loop-simplify,rust-polyopt<always>)' %s | FileCheck %s
// RUN: %clang -O2 -g -Rpass=rust-scops -S -o /dev/null %s 2>&1 | FileCheck %s --check-prefix=MODEL
#include <stdio.h>
#include <sys/mman.h>

#define KERNEL __attribute__((noinline))

struct grid {
  long columns, rows;
  long *cells;
};

// The first store may clear `rows`, and then `cells` need not exist.
KERNEL void short_struct(long *out, struct grid *g) {
  long columns = g->columns;
  // MODEL: :[[@LINE+1]]:{{.*}} remark
  for (long j = 0; j < columns; j++) {
    out[j] = 0;
    for (long i = 0; i < g->rows; i++)
      out[j] += g->cells[i * 64 + j];
  }
}

// The first row may hold `*rows`, and then the table need have no other.
KERNEL void short_table(long **table, long *rows) {
  // MODEL: :[[@LINE+1]]:{{.*}} remark
  for (long i = 0; i < *rows; i++)
    for (long j = 0; j < 64; j++)
      table[i][j] = table[i][j] / 1024 + j;
}

// The loop may end before it gets to `*step`.
KERNEL void short_loop(double (*a)[64], long *step, int *stops) {
  for (long i = 0; i < 50; i++) {
    if (i >= 5)
      for (long j = 0; j < 32; j++)
        a[i][j + *step] = a[i - 1][j] + 1;
    for (long j = 0; j < 64; j++)
      a[i][j] *= 0.5;
    if (*stops)
      return;
  }
}

int main(void) {
  enum { SIZE = 1 << 16 };
  char *memory = mmap(0, 2 * SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory + SIZE, SIZE, PROT_NONE);
  long *end = (long *)(memory + SIZE);

  // CHECK: 1 0
  end[-2] = 1, end[-1] = 50;
  short_struct(end - 1, (struct grid *)(end - 2));
  printf("%ld %ld\n", end[-2], end[-1]);

  // CHECK: 0 63
  static long row[64] = {50};
  long **table = (long **)end - 1;
  *table = row;
  short_table(table, row);
  printf("%ld %ld\n", row[0], row[63]);

  // CHECK: 4 8
  static double a[50][64] = {{8}, {8}};
  short_loop(a, end, &(int){1});
  printf("%g %g\n", a[0][0], a[1][0]);
}
