// Loops that are split and then vectorised. A check fails at the same index, after the same stores.
// REQUIRES: x86_64
// DEFINE: %{remarks} = -c -o /dev/null -Rpass='rust-indvars|loop-vectorize' -Rpass-missed=rust-indvars \
// DEFINE:   -fno-caret-diagnostics -march=x86-64-v3 %s 2>&1
// RUN: %clang -O2 %{remarks} | FileCheck %s
// RUN: %clang -O1 %{remarks} | FileCheck %s --check-prefix=SMALL --allow-empty
// RUN: %clang -Os %{remarks} | FileCheck %s --check-prefix=SMALL --allow-empty
// SMALL-NOT: the loop is split
// RUN: %same_output %s
// RUN: %same_output -O3 -march=native %s

#include "Inputs/calls.h"

#define LOOP(NAME, TYPE, ...)                                                                      \
  KERNEL long NAME(int *restrict to, const int *from, TYPE at, TYPE n, TYPE m) {                   \
    for (TYPE i = 0; i < n; i++) {                                                                 \
      __VA_ARGS__;                                                                                 \
    }                                                                                              \
    return at;                                                                                     \
  }

// CHECK: split.c:[[#@LINE+2]]:{{.*}} split wherever an index wraps
// CHECK: split.c:[[#@LINE+1]]:{{.*}} vectorized loop
LOOP(repeating, size_t, to[i] ^= from[(at + i) % m])
// CHECK: split.c:[[#@LINE+2]]:{{.*}} split wherever an index wraps
// CHECK: split.c:[[#@LINE+1]]:{{.*}} vectorized loop
LOOP(flattened, int, to[i] = from[i / m] * from[i % m])
// CHECK: split.c:[[#@LINE+2]]:{{.*}} split wherever a cursor starts over
// CHECK: split.c:[[#@LINE+1]]:{{.*}} vectorized loop
LOOP(ring, unsigned, to[i] = from[at]; at = (at + 1) % m)
// CHECK: split.c:[[#@LINE+2]]:{{.*}} split wherever a cursor starts over
// CHECK: split.c:[[#@LINE+1]]:{{.*}} vectorized loop
LOOP(reset, size_t, to[i] += from[at]; if (++at == m) at = 0)
// CHECK: split.c:[[#@LINE+2]]:{{.*}} split wherever an index wraps
// CHECK: split.c:[[#@LINE+1]]:{{.*}} vectorized loop
LOOP(every_nth, int, to[i] = i % m ? from[i] : -from[i + 1])
// CHECK: split.c:[[#@LINE+2]]:{{.*}} no clamp or boundary test
// CHECK: split.c:[[#@LINE+1]]:{{.*}} vectorized loop
LOOP(clamped, int, to[i] = from[i > 0 ? i - 1 : 0] + from[i + 1 < m ? i + 1 : m - 1])
// CHECK: split.c:[[#@LINE+2]]:{{.*}} no bounds check
// CHECK: split.c:[[#@LINE+1]]:{{.*}} vectorized loop
LOOP(checked, size_t, to[i] = 1; if (2 * i + at >= m) fail(i); to[i] += from[2 * i + at])

// CHECK: split.c:[[#@LINE+1]]:{{.*}} not split: each iteration would still wait
LOOP(chained, unsigned, at = at * 3 + from[i % m])
// CHECK: split.c:[[#@LINE+1]]:{{.*}} not split: an address would still be irregular
LOOP(scattered, int, int x = from[i % m]; to[x & 255] = x)
// CHECK: split.c:[[#@LINE+1]]:{{.*}} not split: where it ends is unknown
LOOP(searching, int, if (from[i % m] == at) return i)
// CHECK: split.c:[[#@LINE+1]]:{{.*}} not split: it has a call or an access
LOOP(watched, int, int x = from[i % m]; *(volatile int *)to = x)

int main(void) {
  long (*volatile never)(int *, const int *, size_t, size_t, size_t) = repeating;
  RECORD(never(out, in, 0, 0, 0));
  EACH(at, 0, 3, 150)
  EACH(n, 0, 1, 15, 16, 17, 500)
  EACH(m, 1, 3, 16, 17, 100, 2000) {
    RECORD(repeating(out, in, at, n, m));
    RECORD(flattened(out, in, at, n, m));
    RECORD(ring(out, in, at, n, m));
    RECORD(reset(out, in, at, n, m));
    RECORD(every_nth(out, in, at, n, m));
    RECORD(clamped(out, in, at, n, m));
    RECORD(checked(out, in, at, n, m));
    RECORD(chained(out, in, at, n, m) + scattered(out, in, at, n, m));
    RECORD(searching(out, in, at, n, m) + watched(out, in, at, n, m));
  }
}
