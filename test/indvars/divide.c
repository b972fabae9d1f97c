// Divisions by an invariant, where the loop is not split.
// DEFINE: %{passes} = -passes='sroa,instcombine<no-verify-fixpoint>,simplifycfg,loop(loop-rotate),loop(rust-indvars)'
// RUN: clang -O2 -Xclang -disable-llvm-passes -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt %{passes} -pass-remarks=rust- -pass-remarks-missed=rust- -disable-output %t.ll 2>&1 \
// RUN:   | grep -E 'counted|reciprocal|cursor|division stays' | FileCheck %s --implicit-check-not=divide.c
// RUN: %same_output %{passes} -O2 -Xclang -disable-llvm-passes %s
// RUN: %same_output %s

#include "Inputs/calls.h"

#define LOOP(NAME, TYPE, HEAD, ...)                                                                \
  KERNEL unsigned long NAME(TYPE at, TYPE n, TYPE d) {                                             \
    unsigned long sum = 0;                                                                         \
    for (TYPE HEAD)                                                                                \
      sum = sum * 3 + (__VA_ARGS__);                                                               \
    return sum;                                                                                    \
  }

// CHECK: divide.c:[[#@LINE+1]]:{{.*}} the remainder of a counter is now counted
LOOP(from_zero, size_t, i = 0; i < n; i++, i % d)
// CHECK: divide.c:[[#@LINE+1]]:{{.*}} the quotient of a counter is now counted
LOOP(through_zero, int, i = at; i < n; i += 3, i / d)
// CHECK: divide.c:[[#@LINE+1]]:{{.*}} the remainder of a counter is now counted
LOOP(downwards, long, i = n; i > at; i--, i % d)
// CHECK: divide.c:[[#@LINE+1]]:{{.*}} the remainder of a counter is now counted
LOOP(overflowing, unsigned, i = 0; i < n; i++, (at + i * 0x10000001) % d)
// CHECK: divide.c:[[#@LINE+1]]:{{.*}} the remainder of a counter is now counted
LOOP(very_wide, __int128, i = at; i < n; i++, i % d)
// CHECK: divide.c:[[#@LINE+1]]:{{.*}} the cursor now wraps by a comparison
LOOP(cursor, unsigned, i = 0; i < n; i++, at = (at + 5) % d)
// CHECK: divide.c:[[#@LINE+1]]:{{.*}} the quotient now uses a reciprocal
LOOP(loaded, int, i = 0; i < n; i++, in[i] * 9999991 / d)
// CHECK: divide.c:[[#@LINE+1]]:{{.*}} the remainder now uses a reciprocal
LOOP(hashed, size_t, i = 0; i < n; i++, (sum * 0x9e3779b97f4a7c15 + at) % d)
// CHECK: divide.c:[[#@LINE+1]]:{{.*}} the remainder now uses a reciprocal
LOOP(guarded, unsigned, i = 0; i < n; i++, d ? i % d : 1)

// CHECK: divide.c:[[#@LINE+1]]:{{.*}} the division stays: the loop is too short
LOOP(three_times, int, i = 0; i < 3; i++, in[i] / d)
// CHECK: divide.c:[[#@LINE+1]]:{{.*}} the division stays: the loop's length is unknown
LOOP(until_found, int, i = 0; in[i] < 100; i++, in[i] / d)
LOOP(by_constant, int, i = 0; i < n; i++, in[i] / 7)
LOOP(by_counter, int, i = 1; i < n; i++, d / i)

int main(void) {
  RECORD(guarded(0, 99, 0) + from_zero(0, 0, 0) + cursor(0, 0, 0) + loaded(0, 0, 0));
  EACH(at, 0, 4, -50, 0x7fffffff)
  EACH(n, 0, 1, 7, 8, 9, 200)
  EACH(d, 1, 2, 5, 7, 300, -1, -6, 0x7fffffff, 0x80000000) {
    printf("%lx %lx %lx %lx %lx %lx %lx\n", from_zero(at, n, d), through_zero(at, n, d),
           downwards(at, n, d), overflowing(at, n, d), very_wide(at, n, d), cursor(at, n, d),
           loaded(at, n, d));
    printf("%lx %lx %lx %lx %lx %lx\n", hashed(at, n, d), guarded(at, n, d), three_times(at, n, d),
           until_found(at, n, d), by_constant(at, n, d), by_counter(at, n, d));
  }
}
