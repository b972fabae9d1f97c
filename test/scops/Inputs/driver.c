// Runs each kernel at several sizes, on arrays that are apart and that overlap, and prints a hash.
#include "kernel.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

enum { CELLS = 1 << 15 };
static double cells[3 * CELLS];

void enrol(const char *name, kernel *run) {
  static const int sizes[] = {0, 1, 2, 3, 8, 21};
  unsigned long hash = 0;
  FOR(trial, 0, 2 * 6 * 6) {
    unsigned state = trial;
    FOR(i, 0, 3 * CELLS) cells[i] = (int)((state = state * 1664525 + 1013904223) >> 20) / 512. - 1;
    int gap = trial % 2 ? CELLS : 5;
    errno = 0;
    run(sizes[trial / 2 % 6], sizes[trial / 12], cells, cells + gap, cells + 2 * gap);
    hash = hash * 31 + errno;
    FOR(i, 0, 3 * CELLS) {
      union {
        double cell;
        unsigned long bits;
      } each = {isnan(cells[i]) ? 0 : cells[i]};
      hash = (hash ^ hash >> 29) * 1099511628211 + each.bits;
    }
  }
  printf("%s %lx\n", name, hash);
}

int main(void) {}
