// Times every kernel that is linked in. The argument is large, cached, power-of-two or a number.
#include "measure.h"
#include "nest.h"
#include <stdlib.h>
#include <string.h>

static struct nest nests[128];
static int nest_count;

void nest_register(struct nest nest) { nests[nest_count++] = nest; }

static void fill(enum nest_data data, void *array, long count, uint64_t *seed) {
  for (long i = 0; i < count; i++) {
    uint32_t bits = measure_random(seed);
    if (data == F32)
      ((float *)array)[i] = (float)(bits % 4093) / 4093;
    else if (data == I32)
      ((int32_t *)array)[i] = (int32_t)(bits % 1000);
    else if (data == I16)
      ((int16_t *)array)[i] = (int16_t)(bits % 100);
    else if (data == U8)
      ((uint8_t *)array)[i] = (uint8_t)bits;
    else
      ((double *)array)[i] = bits / 2147483647.0;
  }
}

static void time_nest(const struct nest *nest, int n) {
  static const size_t widths[] = {[F64] = 8, [DOMINANT] = 8, [F32] = 4, 4, 2, 1};
  long counts[NEST_ARRAYS];
  size_t starts[NEST_ARRAYS], size = 0;
  nest->count_elements(n, counts);
  for (int i = 0; i < NEST_ARRAYS; i++) {
    starts[i] = size;
    size += ((size_t)counts[i] * widths[nest->data] + 63) / 64 * 64 + 320;
  }
  char *initial = calloc(size, 1), *memory = aligned_alloc(64, size);
  void *arrays[NEST_ARRAYS];
  uint64_t seed = 1;
  for (int i = 0; i < NEST_ARRAYS; i++) {
    fill(nest->data, initial + starts[i], counts[i], &seed);
    arrays[i] = memory + starts[i];
  }
  for (long i = 0; nest->data == DOMINANT && i < n; i++)
    ((double *)initial)[i * n + i] += n;
  MEASURE(nest->name, memcpy(memory, initial, size), nest->run(n, arrays), memory, size);
  free(initial);
  free(memory);
}

int main(int argc, char **argv) {
  const char *size = argc > 1 ? argv[1] : "large";
  for (const struct nest *nest = nests; nest < nests + nest_count; nest++)
    time_nest(nest, !strcmp(size, "large")          ? nest->large
                    : !strcmp(size, "cached")       ? nest->cached
                    : !strcmp(size, "power-of-two") ? nest->power_of_two
                                                    : atoi(size));
}
