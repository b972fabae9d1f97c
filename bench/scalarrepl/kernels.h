#pragma once

#include <stdint.h>

typedef float Floats __attribute__((vector_size(16)));

Floats vector_lane(Floats start, const uint8_t *lanes, long n);
uint8_t get_byte(uint64_t word, unsigned k);
uint64_t put_byte(uint64_t word, unsigned k, uint8_t value);
void get_bytes(uint8_t *restrict out, const uint64_t *words, const uint8_t *ks, long n);
uint64_t byte_of_word(uint64_t word, const uint8_t *ks, long n);
void histogram_4(uint32_t *out, const uint8_t *s, long n);
void histogram_8(uint32_t *out, const uint8_t *s, long n);
void histogram_16(uint32_t *out, const uint8_t *s, long n);
void histogram_4_wide(uint64_t *out, const uint8_t *s, long n);
void histogram_to_zero(uint32_t *out, const uint8_t *s);
void weighted_bins(float *out, const uint8_t *s, const float *weights, long n);
float axis(float x, float y, float z, unsigned k);
long side(long left, long right, uint64_t key);
void axes(float *restrict out, const float *x, const float *y, const float *z, const uint8_t *ks,
          long n);
float chained_axes(const float *x, const uint8_t *ks, long n);
uint32_t stack_machine(const uint8_t *code, long n);
uint64_t lookup(const uint64_t *table, const uint8_t *s, long n);
void top_scores(float *out, const float *scores, long n);
uint64_t shuffle_bytes(const uint8_t *s, long n);
