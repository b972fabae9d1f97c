// Calls in a nest see and do what they would in the original loops.
// RUN: %clang -O3 -march=x86-64-v4 -I%S/Inputs -w -mllvm -geppasses-always -S %s -o /dev/null \
// RUN:   -foptimization-record-file=%t.yaml && %S/Inputs/rewrites %t.yaml | FileCheck %s
// RUN: %nests -geppasses-always -march=native
// RUN: %nests -geppasses-always -g
#include "arrays.h"
#include <errno.h>

#define N 37
double a[N][N], b[N][N], out[N];

double log(double);
// These only share their names with the library's.
KERNEL static double sqrt(double x) { return 3 * x + 1; }
KERNEL static int sqrtf(int x) { return 3 * x + 1; }

KERNEL double peek(const double *cell) { return *cell / 4; }

// CHECK: namesakes:{{.*}} Vectorised
KERNEL void namesakes(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      b[i][j] += sqrt(a[i][j]) + sqrtf(i * j);
}

// The store must reach memory before the call, though a later one replaces it.
KERNEL void reads_a_store(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      a[i][j] += 1;
      b[i][j] = peek(&a[i][j]);
      a[i][j] = 2;
    }
}

// Lanes that fail the test must not set errno.
// CHECK: guarded:{{.*}} Vectorised
KERNEL void guarded(int n) {
  for (int j = 0; j < n; j++) {
    double sum = 0;
    for (int i = 0; i < n; i++)
      if (a[i][j] > 0)
        sum += log(a[i][j]);
    out[j] = sum;
  }
}

int main(void) {
  volatile int n = N;
  fill(*a, N * N);
  namesakes(n);
  show("namesakes", b, sizeof b);
  reads_a_store(n);
  show("reads_a_store", b, sizeof b);
  a[5][9] = -1;
  errno = 0;
  guarded(n);
  printf("%d %a\n", errno, out[9]);
}
