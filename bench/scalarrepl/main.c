// Times the kernels on random input that is too long for a branch predictor to learn.
#include "kernels.h"
#include "measure.h"

#include <string.h>

enum { N = 1 << 16 };

static uint8_t bytes[N + 1], thirds[N];
static uint64_t words[N];
static float floats[N + 2];
static union {
  Floats vector;
  uint8_t bytes[N];
  uint32_t counts[N];
  uint64_t words[N];
  float floats[N];
} out;

#define CASE(NAME, CALL) MEASURE(NAME, memset(&out, 0, 64), CALL, &out, sizeof out)
#define EACH for (long i = 0; i < N; i++)

int main(void) {
  uint64_t seed = 1;
  EACH {
    bytes[i] = 1 + measure_random(&seed) % 255;
    thirds[i] = measure_random(&seed) % 3;
    floats[i] = (float)measure_random(&seed);
    words[i] = seed;
  }
  CASE("vector lane", out.vector = vector_lane((Floats){1, 2, 3, 4}, bytes, N));
  CASE("byte of word: get and put", out.words[0] = byte_of_word(1, bytes, N));
  CASE("byte of word: get, in a loop", get_bytes(out.bytes, words, bytes, N));
  CASE("byte of word: get, called", EACH out.bytes[i] = get_byte(words[i], bytes[i]));
  CASE("byte of word: put, called", EACH out.words[i] = put_byte(words[i], bytes[i], 7));
  CASE("histogram: 4 bins", histogram_4(out.counts, bytes, N));
  CASE("histogram: 8 bins", histogram_8(out.counts, bytes, N));
  CASE("histogram: 16 bins", histogram_16(out.counts, bytes, N));
  CASE("histogram: 4 bins of 64 bits", histogram_4_wide(out.words, bytes, N));
  CASE("histogram: up to a zero", histogram_to_zero(out.counts, bytes));
  CASE("histogram: weighted", weighted_bins(out.floats, bytes, floats, N));
  CASE("pick: axis, called", EACH out.floats[i] = axis(floats[i], 2, 3, thirds[i]));
  CASE("pick: side, called", EACH out.words[i] = side(i, -i, words[i]));
  CASE("pick: axis, in a loop", axes(out.floats, floats, floats + 1, floats + 2, thirds, N));
  CASE("pick: axis, in a chain", out.floats[0] = chained_axes(floats, thirds, N));
  CASE("stack machine", out.counts[0] = stack_machine(bytes, N));
  CASE("lookup table", out.words[0] = lookup(words, bytes, N));
  CASE("top scores", top_scores(out.floats, floats, N));
  CASE("shuffle bytes", out.words[0] = shuffle_bytes(bytes, N));
}
