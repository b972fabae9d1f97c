// Compresses text with each family of match finders, and checks that it comes back.
#include "measure.h"
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum { SIZE = 4 << 20, WORDS = 4096 };
static char text[SIZE], packed[ZSTD_COMPRESSBOUND(SIZE)], unpacked[SIZE];

// Words with skewed frequencies, so that there are matches of many lengths and distances.
static void write_text(void) {
  uint64_t choice = 1;
  for (size_t at = 0; at + 16 < SIZE; text[at++] = ' ') {
    uint64_t word = measure_random(&choice) % WORDS;
    word >>= measure_random(&choice) % 12;
    for (uint32_t letters = 2 + measure_random(&word) % 9; letters--;)
      text[at++] = (char)('a' + measure_random(&word) % 26);
  }
}

int main(void) {
  static const struct {
    int level;
    size_t size;
  } runs[] = {{1, SIZE}, {3, SIZE}, {7, SIZE / 2}, {13, SIZE / 8}, {19, SIZE / 16}};
  write_text();
  for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
    size_t size = runs[i].size, length = 0, back = 0;
    char name[32];
    snprintf(name, sizeof name, "compress-%d", runs[i].level);
    MEASURE(name, , length = ZSTD_compress(packed, sizeof packed, text, size, runs[i].level),
            packed, ZSTD_isError(length) ? 0 : length);
    if (ZSTD_isError(length))
      return EXIT_FAILURE;
    snprintf(name, sizeof name, "decompress-%d", runs[i].level);
    MEASURE(name, memset(unpacked, 0, size), back = ZSTD_decompress(unpacked, SIZE, packed, length),
            unpacked, size);
    if (back != size || memcmp(text, unpacked, size))
      return EXIT_FAILURE;
  }
}
