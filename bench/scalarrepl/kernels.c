// Small objects that are indexed at run time. `main.c` times them from another file.
#include "kernels.h"

#include <string.h>

// Wide loads over narrow stores, which stall.

Floats vector_lane(Floats start, const uint8_t *lanes, long n) {
  union {
    Floats all;
    float one[4];
  } u = {start};
  for (long i = 0; i < n; i++) {
    u.one[lanes[i] & 3] = 1.0f;
    u.all *= 0.5f;
  }
  return u.all;
}

uint8_t get_byte(uint64_t word, unsigned k) {
  uint8_t bytes[8];
  memcpy(bytes, &word, 8);
  return bytes[k & 7];
}

uint64_t put_byte(uint64_t word, unsigned k, uint8_t value) {
  uint8_t bytes[8];
  memcpy(bytes, &word, 8);
  bytes[k & 7] = value;
  memcpy(&word, bytes, 8);
  return word;
}

void get_bytes(uint8_t *restrict out, const uint64_t *words, const uint8_t *ks, long n) {
  for (long i = 0; i < n; i++)
    out[i] = get_byte(words[i], ks[i]);
}

uint64_t byte_of_word(uint64_t word, const uint8_t *ks, long n) {
  for (long i = 0; i < n; i++)
    word = put_byte(word, ks[i], get_byte(word, ks[i] >> 3) + ks[i]);
  return word;
}

// Counters.

#define HISTOGRAM(NAME, TYPE, BINS)                                                                \
  void NAME(TYPE *out, const uint8_t *s, long n) {                                                 \
    TYPE counts[BINS] = {0};                                                                       \
    for (long i = 0; i < n; i++)                                                                   \
      counts[s[i] % BINS]++;                                                                       \
    memcpy(out, counts, sizeof counts);                                                            \
  }

HISTOGRAM(histogram_4, uint32_t, 4)
HISTOGRAM(histogram_8, uint32_t, 8)
HISTOGRAM(histogram_16, uint32_t, 16)
HISTOGRAM(histogram_4_wide, uint64_t, 4)

void histogram_to_zero(uint32_t *out, const uint8_t *s) {
  uint32_t counts[4] = {0};
  for (; *s; s++)
    counts[*s & 3]++;
  memcpy(out, counts, sizeof counts);
}

void weighted_bins(float *out, const uint8_t *s, const float *weights, long n) {
  float sums[4] = {0};
  for (long i = 0; i < n; i++)
    sums[s[i] & 3] += weights[i];
  memcpy(out, sums, sizeof sums);
}

// Choices.

float axis(float x, float y, float z, unsigned k) {
  float c[3] = {x, y, z};
  return c[k];
}

long side(long left, long right, uint64_t key) {
  long two[2] = {left, right};
  return two[key >> 63];
}

void axes(float *restrict out, const float *x, const float *y, const float *z, const uint8_t *ks,
          long n) {
  for (long i = 0; i < n; i++)
    out[i] = axis(x[i], y[i], z[i], ks[i]);
}

// Each choice waits for the one before it.
float chained_axes(const float *x, const uint8_t *ks, long n) {
  float chosen = 0;
  for (long i = 0; i < n; i++)
    chosen = axis(chosen, x[i], -chosen, ks[i]);
  return chosen;
}

// Plain stack traffic, which registers would only slow down.

uint32_t stack_machine(const uint8_t *code, long n) {
  uint32_t stack[8] = {0}, top = 0;
  for (long i = 0; i < n; i++) {
    uint32_t value = stack[(top - 1) & 7] * 3 + code[i];
    top = (top + (code[i] & 2) - 1) & 7;
    stack[top] = value;
  }
  return stack[top];
}

uint64_t lookup(const uint64_t *table, const uint8_t *s, long n) {
  uint64_t scaled[8], hash = 0;
  for (int i = 0; i < 8; i++)
    scaled[i] = table[i] * 3;
  for (long i = 0; i < n; i++)
    hash = (hash << 1) ^ scaled[s[i] & 7];
  return hash;
}

void top_scores(float *out, const float *scores, long n) {
  float best[8] = {0};
  for (long i = 0; i < n; i++) {
    int j = 7;
    if (scores[i] <= best[j])
      continue;
    for (; j > 0 && best[j - 1] < scores[i]; j--)
      best[j] = best[j - 1];
    best[j] = scores[i];
  }
  memcpy(out, best, sizeof best);
}

uint64_t shuffle_bytes(const uint8_t *s, long n) {
  uint8_t order[8] = {0, 1, 2, 3, 4, 5, 6, 7};
  for (long i = 0; i < n; i++) {
    uint8_t *one = &order[s[i] & 7], *other = &order[s[i] >> 5], held = *one;
    *one = *other;
    *other = held;
  }
  uint64_t word;
  memcpy(&word, order, 8);
  return word;
}
