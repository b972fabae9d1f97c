// Loops that only compute a last value.
// RUN: %clang -O2 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %same_output %s

#include "Inputs/calls.h"

#define REPEAT(NAME, TYPE, ...)                                                                    \
  KERNEL TYPE NAME(TYPE s, TYPE k, unsigned long n) {                                              \
    while (n--)                                                                                    \
      __VA_ARGS__;                                                                                 \
    return s;                                                                                      \
  }

// CHECK-LABEL: @toggle(
// CHECK-NOT:   !llvm.loop
REPEAT(toggle, unsigned, s ^= k)
REPEAT(reflect, unsigned, s = k - s)
REPEAT(cap, int, s = s < k ? s : k)
REPEAT(halve, unsigned long, s >>= 1)
REPEAT(halve_signed, int, s >>= 3)
REPEAT(quadruple, unsigned, s <<= 2)
REPEAT(rotate, unsigned, s = s << 5 | s >> 27)
REPEAT(wrap, unsigned char, s = s == k ? 2 : s + 1)

// CHECK-LABEL: @skip_ahead(
// CHECK:       lshr i64 %{{.*}}, 1
REPEAT(skip_ahead, unsigned long, s = s * 0x2545f4914f6cdd1d + k)
// CHECK-LABEL: @skip_masked(
// CHECK:       lshr i64 %{{.*}}, 1
REPEAT(skip_masked, unsigned, s = (s * k + 11) & 0xffffff)

// CHECK-LABEL: @not_linear(
// CHECK-NOT:   lshr i64 %{{.*}}, 1
// CHECK:       !llvm.loop
REPEAT(not_linear, unsigned, s = s * s + k)
// CHECK-LABEL: @observed(
// CHECK:       !llvm.loop
REPEAT(observed, unsigned, out[n] = s ^= k)

int main(void) {
  EACH(n, 0, 1, 2, 10, 11, 16, 63, 64, 65, 255, 256, 257, 1000)
  EACH(s, 0, 5, 200, -12345)
  EACH(k, 1, 2, 9, -1) {
    unsigned long all[] = {toggle(s, k, n),      reflect(s, k, n),      cap(s, k, n),
                           halve(s, k, n),       halve_signed(s, k, n), quadruple(s, k, n),
                           rotate(s, k, n),      wrap(s, k, n),         skip_ahead(s, k, n),
                           skip_masked(s, k, n), not_linear(s, k, n),   observed(s, k, n)};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
      printf("%lx\n", all[i]);
  }
}
