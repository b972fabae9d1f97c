// Inputs and checksums for the tests that run loop nests.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline))
#define COUNT(array) (sizeof(array) / sizeof *(array))

// Fills with numbers between 0.5 and 1.5 that use all their bits, so any reordering shows.
static inline double *fill(double *cells, long count) {
  static uint64_t state = 1;
  for (long i = 0; i < count; i++) {
    state = state * 6364136223846793005 + 1442695040888963407;
    cells[i] = 0.5 + (double)(state >> 11) / 0x1p53;
  }
  return cells;
}

static inline void show(const char *name, const void *data, size_t size) {
  uint64_t hash = 1;
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const unsigned char *)data)[i]) * 0x100000001b3;
  printf("%s %016llx\n", name, (unsigned long long)hash);
}
