// The benchmark's kernels compute the same with and without the pass.
// RUN: %same_output -passes=rust-slsr -O2 -DINDEX=int -I %root/bench %s
// RUN: %same_output -O2 -DINDEX=long -I %root/bench %s
// RUN: %same_output -O2 -DINDEX=int -I %root/bench %s

#include "include/measure.h"
#include "slsr/strided.c"

enum { CELLS = 4096 };
static float floats[CELLS], results[CELLS];
static double doubles[CELLS], sums[CELLS];
static int ints[CELLS];
static unsigned char bytes[3 * CELLS];
static struct particle particles[CELLS];

// A call through a volatile pointer is never inlined, so the strides stay unknown.
#define CALL(kernel, ...)                                                                          \
  ({                                                                                               \
    __typeof__(kernel) *volatile opaque = kernel;                                                  \
    opaque(__VA_ARGS__);                                                                           \
  })

int main(void) {
  uint64_t state = 1;
  for (int i = 0; i < CELLS; i++) {
    doubles[i] = floats[i] = particles[i].mass = measure_random(&state) % 1000;
    particles[i].velocity[0] = i;
  }
  for (int i = 0; i < 3 * CELLS; i++)
    bytes[i] = measure_random(&state);

  const int middle = CELLS / 2;
  for (int stride = -11; stride <= 11; stride += 2) {
    for (int row = -3; row <= 3; row += 3) {
      unsigned char grey[6];
      CALL(column_copy, results, floats + middle, row, 2, stride);
      CALL(column_fill, ints + middle, row, 1, stride, 4, stride);
      CALL(stencil_star, sums + middle, doubles + middle, row, 1, -2, 7, stride);
      CALL(transpose_block, results + middle, floats + middle, row, 1, 9, stride);
      CALL(transpose_in_place, doubles + middle, row, 2, stride);
      CALL(struct_column, grey, (struct pixel *)bytes + middle, row, 4, stride);
      printf("%g %g %d %g %g ", CALL(column_dot, doubles + middle, doubles + 99, row, 3, stride, 2),
             CALL(window_filter, floats + middle, floats, row, 5, stride),
             CALL(window_sum, bytes + middle, row, -1, stride),
             CALL(stencil_box, floats + middle, row, 2, 3, 5, stride),
             CALL(struct_momentum, particles + middle, row, stride));
      uint64_t hash = measure_hash(1, grey, sizeof grey);
      hash = measure_hash(measure_hash(hash, results, sizeof results), ints, sizeof ints);
      hash = measure_hash(measure_hash(hash, sums, sizeof sums), doubles, sizeof doubles);
      printf("%llx\n", (unsigned long long)hash);
    }
  }
}
