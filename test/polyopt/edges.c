// The new loops touch no byte that the old ones do not: each array starts or ends at an unmapped
// page, and cells that a condition skips are read-only. They also fit a 64 KiB stack.
// RUN: %rewrites | FileCheck %s
// RUN: %nests -march=native -pthread
// RUN: %nests -pthread -geppasses-always
#include "arrays.h"
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

// CHECK: product:{{.*}} Packed
KERNEL void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[j][k];
}

// CHECK: matvec:{{.*}} Vectorised
KERNEL void matvec(int n, double y[n], double a[n][n], double x[n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      y[i] += a[i][j] * x[j];
}

// CHECK: clip:{{.*}} Vectorised
KERNEL void clip(int n, double a[n][n], double limit) {
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++)
      if (a[i][j] > limit)
        a[i][j] = a[i - 1][j];
}

static double *guarded(long count, int at_end) {
  size_t page = getpagesize(), bytes = count * sizeof(double), pages = bytes / page + 1;
  char *start = (char *)mmap(0, (pages + 2) * page, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + page;
  mprotect(start, pages * page, PROT_READ | PROT_WRITE);
  return fill((double *)(at_end ? start + pages * page - bytes : start), count);
}

static void *run(void *unused) {
  int sizes[] = {1, 7, 31, 32, 33, 65, 131};
  for (unsigned i = 0; i < 2 * COUNT(sizes); i++) {
    int n = sizes[i / 2], at_end = i % 2;
    double *a = guarded(n * n, at_end), *b = guarded(n * n, at_end), *c = guarded(n * n, at_end);
    double *x = guarded(n, at_end), *y = guarded(n, at_end);
    product(n, (void *)c, (void *)a, (void *)b);
    matvec(n, y, (void *)c, x);
    show("matvec", y, n * sizeof *y);
    clip(n, (void *)a, 1);
    show("clip", a, n * n * sizeof *a);
    if (!at_end && !mprotect(a, n * n * sizeof *a, PROT_READ))
      clip(n, (void *)a, 2);
  }
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_attr_t small;
  pthread_attr_init(&small);
  return pthread_attr_setstacksize(&small, 64 << 10) || pthread_create(&thread, &small, run, 0) ||
         pthread_join(thread, 0);
}
