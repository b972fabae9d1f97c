// Times a case and prints the line that bench/kernels.py reads: NAME SECONDS CHECKSUM.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

// The processor time of this thread, which other processes disturb less than the wall clock.
static inline double measure_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// Adds bytes to a checksum (FNV-1a). Any value will do to start with.
static inline uint64_t measure_hash(uint64_t hash, const void *data, size_t size) {
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const unsigned char *)data)[i]) * 0x100000001b3;
  return hash;
}

// The next of a fixed sequence of pseudo-random numbers.
static inline uint32_t measure_random(uint64_t *state) {
  *state = *state * 6364136223846793005 + 1442695040888963407;
  return (uint32_t)(*state >> 33);
}

static inline void measure_print(const char *name, double seconds, uint64_t checksum) {
  printf("%s %.6e %016llx\n", name, seconds, (unsigned long long)checksum);
}

#ifndef MEASURE_SECONDS
#define MEASURE_SECONDS 0.02
#endif

// Runs SETUP and CALL, and takes the checksum of SIZE bytes at OUTPUT. Then repeats them for about
// MEASURE_SECONDS in all, and prints the least time for a CALL. Calls that are too short to time
// run in batches, with one SETUP for each batch.
#define MEASURE(NAME, SETUP, CALL, OUTPUT, SIZE)                                                   \
  do {                                                                                             \
    uint64_t checksum_ = 0;                                                                        \
    double least_ = 1e30, spent_ = 0;                                                              \
    for (long batch_ = 1; spent_ < MEASURE_SECONDS;) {                                             \
      SETUP;                                                                                       \
      double took_ = -measure_now();                                                               \
      for (long call_ = 0; call_ < batch_; call_++) {                                              \
        CALL;                                                                                      \
        __asm__ volatile("" ::: "memory");                                                         \
      }                                                                                            \
      took_ += measure_now();                                                                      \
      if (least_ == 1e30)                                                                          \
        checksum_ = measure_hash(1, OUTPUT, SIZE);                                                 \
      if (took_ < least_ * (double)batch_)                                                         \
        least_ = took_ / (double)batch_;                                                           \
      if (took_ < MEASURE_SECONDS / 40)                                                            \
        batch_ *= 2;                                                                               \
      spent_ += took_;                                                                             \
    }                                                                                              \
    measure_print(NAME, least_, checksum_);                                                        \
  } while (0)
