// Overlaps that are easy to miss.
// RUN: %nests -geppasses-always
// RUN: %nests -geppasses-always -O2 -fno-strict-aliasing
#include "arrays.h"

// The model never needs the value of `*watched`, but it does need it to stay the same.
KERNEL void watch(long (*a)[64], long *watched) {
  for (int j = 0; j < 64; j++)
    for (int i = 0; i < 64; i++) {
      long old = *watched;
      a[i][j] += 1;
      if (*watched != old)
        a[i][j] += 100;
    }
}

// Likewise for an entry of a table.
KERNEL void watch_rows(char *(*a)[64], char **table, char *other) {
  for (int j = 0; j < 64; j++)
    for (int i = 0; i < 64; i++) {
      char *old = table[i];
      a[i][j] = other;
      if (table[i] != old)
        a[i][j] = 0;
    }
}

// `in` may lie so far before its cells that it wraps round address 0.
KERNEL void far_origin(long first, long (*out)[64], long *in) {
  for (int j = 0; j < 63; j++)
    for (int i = 1; i < 63; i++)
      out[i][j] = 3 * in[first + (i + 1) * 64 + j - 1] + 1;
}

// The shifts scale the lowest bit of `row`.
KERNEL void lowest_bit(unsigned long row, long (*a)[64]) {
  for (unsigned long k = row; k < row + 2; k++)
    for (int j = 0; j < 32; j++)
      for (int i = 0; i < 20; i++)
        a[20 + i][j + 16 + ((long)(-k << 63) >> 60)] += i + j;
}

static long words[64][64];
static char *pointers[64][64];

int main(void) {
  watch(words, &words[7][9]);
  show("watch", words, sizeof words);
  watch_rows(pointers, pointers[3], (char *)8);
  show("watch_rows", pointers, sizeof pointers);
  far_origin(1l << 50, words, (long *)((uintptr_t)words - (8l << 50)));
  show("far_origin", words, sizeof words);
  lowest_bit(0, words);
  show("lowest_bit", words, sizeof words);
}
