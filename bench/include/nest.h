// How a kernel in bench/nests describes itself to the driver there.
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define KERNEL __attribute__((noinline))

enum { NEST_ARRAYS = 8 };

// What the arrays hold at first. DOMINANT: F64, with a heavy diagonal in the first, n x n array.
enum nest_data { F64, DOMINANT, F32, I32, I16, U8 };

struct nest {
  const char *name;
  enum nest_data data;
  int large, cached, power_of_two;
  void (*count_elements)(long n, long *counts);
  void (*run)(int n, void **x);
};

#ifdef __cplusplus
extern "C"
#endif
    void nest_register(struct nest nest);

#define NEST_LIST(...) __VA_ARGS__

// SIZES: three values of `n`. COUNTS: the elements of `x[0]`, `x[1]`, ... Then the code to time.
#define NEST(NAME, DATA, SIZES, COUNTS, ...)                                                       \
  static void count_elements(long n, long *counts) {                                               \
    long given[NEST_ARRAYS] = {NEST_LIST COUNTS};                                                  \
    __builtin_memcpy(counts, given, sizeof given);                                                 \
  }                                                                                                \
  static void run(int n, void **x) { __VA_ARGS__; }                                                \
  __attribute__((constructor)) static void enrol(void) {                                           \
    struct nest nest = {#NAME, DATA, NEST_LIST SIZES, count_elements, run};                        \
    nest_register(nest);                                                                           \
  }
