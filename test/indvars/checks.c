// Bounds checks that follow from how a loop's variables relate. In each pair, the check can fail
// only in the second.
// RUN: %clang -O2 -fno-unroll-loops -S -emit-llvm %s -o - | FileCheck %s
// RUN: %same_output %s

#include "Inputs/calls.h"

#define AT(v, i, n) v[(i) < (n) ? (i) : (fail(i), 0)]

// CHECK-LABEL: @compact(
// CHECK-NOT:   @fail
// CHECK-LABEL: @expand(
// CHECK:       @fail
#define FILTER(NAME, GAIN)                                                                         \
  KERNEL size_t NAME(int *v, size_t n) {                                                           \
    size_t kept = 0;                                                                               \
    for (size_t read = 0; read < n; read++) {                                                      \
      int value = v[read];                                                                         \
      AT(v, kept, n) = value;                                                                      \
      kept += value > 0 ? GAIN : 0;                                                                \
    }                                                                                              \
    return kept;                                                                                   \
  }
FILTER(compact, 1)
FILTER(expand, 2)

// CHECK-LABEL: @reverse(
// CHECK-NOT:   @fail
// CHECK-LABEL: @reverse_from_end(
// CHECK:       @fail
#define REVERSE(NAME, LAST)                                                                        \
  KERNEL void NAME(int *v, size_t n) {                                                             \
    for (size_t low = 0, high = LAST; n && low < high; low++, high--) {                            \
      int first = AT(v, low, n);                                                                   \
      v[low] = AT(v, high, n);                                                                     \
      v[high] = first;                                                                             \
    }                                                                                              \
  }
REVERSE(reverse, n - 1)
REVERSE(reverse_from_end, n)

// CHECK-LABEL: @bisect(
// CHECK-NOT:   @fail
// CHECK-LABEL: @bisect_upwards(
// CHECK:       @fail
#define BISECT(NAME, ROUND)                                                                        \
  KERNEL size_t NAME(const int *v, size_t n, int key) {                                            \
    size_t low = 0, high = n;                                                                      \
    while (low < high) {                                                                           \
      size_t middle = low + (high - low + ROUND) / 2;                                              \
      if (AT(v, middle, n) < key)                                                                  \
        low = middle + 1;                                                                          \
      else                                                                                         \
        high = middle - ROUND;                                                                     \
    }                                                                                              \
    return low;                                                                                    \
  }
BISECT(bisect, 0)
BISECT(bisect_upwards, 1)

// CHECK-LABEL: @third_channel(
// CHECK-NOT:   @fail
// CHECK-LABEL: @fourth_channel(
// CHECK:       @fail
#define CHANNEL(NAME, WHICH)                                                                       \
  KERNEL void NAME(int *restrict to, const int *pixels, size_t n) {                                \
    for (size_t i = 0; i < n / 3; i++)                                                             \
      to[i] = AT(pixels, 3 * i + WHICH, n);                                                        \
  }
CHANNEL(third_channel, 2)
CHANNEL(fourth_channel, 3)

int main(void) {
  EACH(n, 0, 1, 2, 3, 7, 99, 100) {
    RECORD(compact(out, n));
    RECORD(expand(out, n));
    RECORD_VOID(reverse(out, n));
    RECORD_VOID(reverse_from_end(out, n));
    RECORD_VOID(third_channel(out, in, n));
    RECORD_VOID(fourth_channel(out, in, n));
    EACH(key, -99, 0, 999) {
      RECORD(bisect(in, n, key));
      RECORD(bisect_upwards(in, n, key));
    }
  }
}
