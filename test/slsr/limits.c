// Related values at the limits of their types are the same with and without the pass.
// RUN: %same_output -passes=sroa,rust-slsr %s
// RUN: %same_output -passes=rust-slsr -O2 %s
// RUN: %same_output -O2 -g %s

#include <limits.h>
#include <stdint.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline)) static void
static uint64_t hash;
static void note(uint64_t value) { hash = (hash ^ value) * 0x100000001b3 + (hash >> 29); }
#define FOUR(statement)                                                                            \
  do {                                                                                             \
    uint64_t v[4] = {statement(0), statement(1), statement(2), statement(3)};                      \
    note(v[0] + 3 * v[1] ^ v[2] + 5 * v[3]);                                                       \
  } while (0)

KERNEL products(unsigned b, unsigned s, unsigned t) {
#define ADD(k) (b + (5 + k) * s)
#define MUL(k) ((b + k) * s)
#define NESTED(k) (((b + k) * s + t - k) * t)
  FOUR(ADD);
  FOUR(MUL);
  FOUR(NESTED);
}

// The index wraps before it is extended, so the addresses are not always neighbours.
KERNEL wrapping_indices(char (*p)[12], unsigned i, unsigned s) {
#define SIGNED(k) (uintptr_t)&p[(int)((i + k) * s)]
#define UNSIGNED(k) (uintptr_t)&p[i + k]
  FOUR(SIGNED);
  FOUR(UNSIGNED);
}

// The first product overflows where its guard fails.
KERNEL guarded(int b, int s) {
  int product;
#define GUARDED(k) (__builtin_mul_overflow(b + k, s, &product) ? 0 : (b + k) * s)
  FOUR(GUARDED);
}

KERNEL unsigned_divides(unsigned t, unsigned w) {
#define QUOTIENT(k) ((t + k) / w)
#define REMAINDER(k) ((t + k) % w)
  FOUR(QUOTIENT);
  FOUR(REMAINDER);
}

KERNEL signed_divides(int t, int w) {
  FOUR(QUOTIENT);
  FOUR(REMAINDER);
}

#define ROWS(test)                                                                                 \
  do {                                                                                             \
    _Pragma("clang loop unroll(full)") for (int k = 0; k < 8; k++) note(row + k test rows);        \
  } while (0)

KERNEL below(int row, int rows) { ROWS(<); }
KERNEL above(int row, int rows) { ROWS(>); }

int main(void) {
  static const int values[] = {INT_MIN, INT_MIN + 1, -65536,  -7,          -4,          -3,
                               -2,      -1,          0,       1,           2,           3,
                               5,       65536,       1 << 30, INT_MAX - 3, INT_MAX - 1, INT_MAX};
  enum { COUNT = sizeof values / sizeof *values };
  static char (*volatile base)[12] = (void *)0x100000000000;
  for (int i = 0; i < COUNT; i++) {
    for (int j = 0; j < COUNT; j++) {
      int a = values[i], b = values[j];
      products(a, b, values[(i + j) % COUNT]);
      wrapping_indices(base, a, b);
      if (a <= INT_MAX - 7)
        below(a, b), above(a, b);
      if (b != 0)
        unsigned_divides(a, b);
      if (a <= INT_MAX - 3)
        guarded(a, b);
      if (a <= INT_MAX - 3 && b != 0 && !(a == INT_MIN && b == -1))
        signed_divides(a, b);
    }
    printf("%llx\n", (unsigned long long)hash);
  }
}
