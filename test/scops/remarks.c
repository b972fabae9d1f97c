// A model is reported at its first loop, and a miss at the instruction to blame.
// RUN: %clang -O2 -Rpass=rust-scops -Rpass-missed=rust-scops -fno-caret-diagnostics -S %s -o %t \
// RUN:   2>&1 | FileCheck %s --implicit-check-not=remark:
#include "Inputs/kernel.h"
#include <math.h>
#include <string.h>

void report(int);

void inner_nest_of_a_loop_with_a_call(int n, double a[n][n], double b[n][n]) {
  for (int t = 0; t < n; t++) {
    // CHECK-DAG: :[[@LINE+1]]:5: remark: loop nest not modelled: this call may touch memory
    report(t);
    // CHECK-DAG: :[[@LINE+1]]:5: remark: modelled a loop nest of depth 2: 1 statement, 2 arrays
    for (int i = 0; i < n; i++)
      FOR(j, 0, n) a[i][j] += b[j][i];
  }
}

void single_loop(int n, double *a) { FOR(i, 0, n) a[i] *= 2; }

void ordered(int n, volatile double a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} this access is volatile
  FOR(i, 0, n) FOR(j, 0, n) a[i][j] = 0;
}

void search(int n, double a[n][n]) {
  FOR(i, 0, n) FOR(j, 0, n) {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} a loop is left here before its count runs out
    if (a[i][j] < 0)
      break;
    a[i][j] += 1;
  }
}

void sparse(int n, int *ends, double *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} this loop's count is not a linear function
  FOR(i, 0, n) FOR(j, 0, ends[i]) a[j] += i;
}

void doubling(int n, double a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} this loop's count is not a linear function
  FOR(i, 0, n) for (int j = 1; j < n; j *= 2) a[i][j] += 1;
}

void gather(int n, double a[n][n], double *b, int *at) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} this subscript is not linear {{.*}} declare the pointers restrict
  FOR(i, 0, n) FOR(j, 0, n) a[i][j] += b[at[j]];
}

void gather_apart(int n, double a[restrict n][n], double *b, int *at) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} modelled a loop nest of depth 2
  FOR(i, 0, n) FOR(j, 0, n) a[i][j] += b[at[j]];
}

void checked_data(int n, double a[n][n]) {
  FOR(i, 0, n) FOR(j, 0, n) {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} this check depends on data
    if (a[i][j] < 0)
      __builtin_trap();
    a[i][j] += 1;
  }
}

void rotated(int n, double *now, double *next, double *spare) {
  FOR(t, 0, n) {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} the array that this pointer points into changes
    FOR(i, 1, n) next[i] = now[i] + now[i - 1];
    double *old = now;
    now = next, next = spare, spare = old;
  }
}

void shifted(int n, double a[n][n]) {
  FOR(i, 0, n) {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} this fill or copy may overlap itself
    memmove(a[i] + 1, a[i], sizeof(double) * i);
    FOR(j, 0, n) a[i][j] += j;
  }
}

// `count` may be null where no flag is set.
void guarded_size(int n, double a[n][n], double *flags, int *count) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} this size or pointer may not be computed before the loops
  FOR(i, 0, n) if (flags[i] > 0) FOR(j, 0, *count) a[i][j] += 1;
}

void guarded_rows(int n, double **a, double *flags) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} it is not certain which row pointers are read
  FOR(i, 0, n) if (flags[i] > 0) FOR(j, 0, n) a[i][j] += 1;
}

void roots_of_integers(int n, int a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} this may access errno
  FOR(i, 0, n) FOR(j, 0, n) a[i][j] = sqrt(a[j][i]);
}
