// `KERNEL(name, array parameters)` defines a function of sizes `n` and `m` and three arrays, which
// driver.c runs.
#pragma once

#define FOR(i, first, end) for (int i = first; i < end; i++)

#ifdef __cplusplus
#define LINKAGE extern "C"
#else
#define LINKAGE
#endif

typedef void kernel(int n, int m, void *, void *, void *);
LINKAGE void enrol(const char *name, kernel *);

#define KERNEL(NAME, ...)                                                                          \
  LINKAGE __attribute__((noinline)) void NAME(int n, int m, __VA_ARGS__);                          \
  __attribute__((constructor)) static void enrol_##NAME(void) { enrol(#NAME, (kernel *)NAME); }    \
  void NAME(int n, int m, __VA_ARGS__)
