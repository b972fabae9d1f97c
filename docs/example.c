// Plain loops for scripts/demo. The checksums cover every bit of the results.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline))

KERNEL void multiply(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

KERNEL void mask(size_t size, uint8_t *data, size_t period, const uint8_t *key) {
  for (size_t i = 0; i < size; i++)
    data[i] ^= key[i % period];
}

static void print_checksum(const char *name, const double *values, size_t count) {
  uint64_t sum = 0, bits;
  for (size_t i = 0; i < count; i++) {
    __builtin_memcpy(&bits, values + i, sizeof bits);
    sum = sum * 31 + bits;
  }
  printf("%-8s %016llx\n", name, (unsigned long long)sum);
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 900;
  size_t cells = (size_t)n * n;
  double *a = calloc(3 * cells, sizeof *a), *b = a + cells, *c = b + cells;
  for (size_t i = 0; i < 2 * cells; i++)
    a[i] = 1.0 / (double)(i + 1);

  multiply(n, (void *)c, (void *)a, (void *)b);
  print_checksum("multiply", c, cells);
  for (int round = 0; round < 5; round++)
    mask(cells * sizeof *c, (uint8_t *)c, n + round, (uint8_t *)a);
  print_checksum("mask", c, cells);
  free(a);
}
