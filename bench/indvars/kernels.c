// Loops that divide, wrap, clamp or test their counter. The driver is in another file, so the
// compiler knows nothing of their arguments.
#include "kernels.h"

void repeat_key(uint8_t *data, const uint8_t *key, size_t n, size_t length) {
  for (size_t i = 0; i < n; i++)
    data[i] ^= key[i % length];
}

int64_t drain_ring(const int *ring, unsigned capacity, unsigned at, long n) {
  int64_t sum = 0;
  for (long i = 0; i < n; i++) {
    sum += ring[at];
    at = (at + 1) % capacity;
  }
  return sum;
}

void outer_product(float *restrict out, const float *rows, const float *columns, int n, int width) {
  for (int i = 0; i < n; i++)
    out[i] = rows[i / width] * columns[i % width];
}

void periodic_stencil(float *restrict out, const float *in, int n) {
  for (int i = 0; i < n; i++)
    out[i] = in[(i + n - 1) % n] - 2 * in[i] + in[(i + 1) % n];
}

void accent_beats(int *restrict out, const int *in, int n, int period) {
  for (int i = 0; i < n; i++)
    out[i] = i % period == 0 ? in[i] * 3 : in[i] >> 1;
}

void clamped_blur(uint8_t *restrict out, const uint8_t *in, int n) {
  for (int i = 0; i < n; i++) {
    int left = i > 0 ? i - 1 : 0, right = i + 1 < n ? i + 1 : n - 1;
    out[i] = (in[left] + 2 * in[i] + in[right]) >> 2;
  }
}

void padded_difference(short *restrict out, const short *in, int n, int reach) {
  for (int i = 0; i < n; i++) {
    int sum = 0;
    if (i - reach >= 0)
      sum -= in[i - reach];
    if (i + reach < n)
      sum += in[i + reach];
    out[i] = sum;
  }
}

void quantise(int *restrict out, const int *in, long n, int divisor) {
  for (long i = 0; i < n; i++)
    out[i] = in[i] / divisor;
}

void hash_buckets(uint64_t *restrict out, const uint64_t *hashes, size_t n, uint64_t buckets) {
  for (size_t i = 0; i < n; i++)
    out[i] = hashes[i] % buckets;
}

uint32_t stride_walk(const uint32_t *table, size_t size, size_t at, size_t step, size_t n) {
  uint32_t sum = 0;
  for (size_t i = 0; i < n; i++) {
    sum += table[at];
    at = (at + step) % size;
  }
  return sum;
}

uint32_t skip_random(uint32_t state, size_t n) {
  while (n--)
    state = state * 1664525 + 1013904223;
  return state;
}
