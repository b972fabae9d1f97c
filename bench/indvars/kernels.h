#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#include <vector>

void add_checked(std::vector<int> &out, const std::vector<int> &a, const std::vector<int> &b,
                 size_t n);
void left_channel(std::vector<short> &out, const std::vector<short> &stereo, size_t n);
void mix_loop(float *out, size_t n, const std::vector<float> &sample, size_t at);

struct Ring {
  std::vector<short> slots;
  size_t head;
  void push(const short *samples, size_t n);
};

struct Span {
  void *data;
  size_t length;
};

extern "C" {
void vigenere(Span out, Span text, Span key);
void downsample(Span out, Span input, size_t n);
size_t keep_positive(Span out, Span input);
void add_bias(Span cells, Span bias, size_t width);
#endif

void repeat_key(uint8_t *data, const uint8_t *key, size_t n, size_t length);
int64_t drain_ring(const int *ring, unsigned capacity, unsigned at, long n);
void outer_product(float *out, const float *rows, const float *columns, int n, int width);
void periodic_stencil(float *out, const float *in, int n);
void accent_beats(int *out, const int *in, int n, int period);
void clamped_blur(uint8_t *out, const uint8_t *in, int n);
void padded_difference(short *out, const short *in, int n, int reach);
void quantise(int *out, const int *in, long n, int divisor);
void hash_buckets(uint64_t *out, const uint64_t *hashes, size_t n, uint64_t buckets);
uint32_t stride_walk(const uint32_t *table, size_t size, size_t at, size_t step, size_t n);
uint32_t skip_random(uint32_t state, size_t n);

#ifdef __cplusplus
}
#endif
