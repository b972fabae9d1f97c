// errno ends as the original loops leave it.
// RUN: %rewrites | FileCheck %s
// RUN: %nests -march=native
#include "arrays.h"
#include <errno.h>
#include <math.h>

// CHECK: roots:{{.*}} Vectorised
KERNEL void roots(int n, double out[n], double a[n][n]) {
  for (int j = 0; j < n; j++) {
    double sum = 0;
    for (int i = 0; i < n; i++)
      sum += a[i][j];
    out[j] = sqrt(sum);
  }
}

// The last call that fails decides between EDOM and ERANGE.
KERNEL void logarithms(int n, double out[n], double a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      out[j] += log(a[i][j]);
}

int main(void) {
  static double a[45][45], out[45];
  for (int bad = 0; bad < 2; bad++) {
    fill(*a, 45 * 45);
    a[30][3] = bad ? -100 : 1;
    errno = 0;
    roots(45, out, a);
    printf("%d %a\n", errno, out[44]);
    a[2][40] = 0;
    logarithms(45, out, a);
    printf("%d %a\n", errno, out[44]);
  }
}
