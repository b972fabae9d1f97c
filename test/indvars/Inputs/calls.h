// For C tests: arrays to work on, and calls that record their results and their failed checks.
#include <setjmp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define KERNEL __attribute__((noinline))
#define EACH(NAME, ...)                                                                            \
  for (long NAME##s[] = {__VA_ARGS__}, *NAME##_at = NAME##s, NAME;                                 \
       NAME##_at < *(&NAME##s + 1) && (NAME = *NAME##_at, 1); NAME##_at++)
#define RECORD(...) record(#__VA_ARGS__, setjmp(stop) ? failed_at : (__VA_ARGS__))
#define RECORD_VOID(...) RECORD((__VA_ARGS__, 0))

enum { CELLS = 4096 };
static int in[CELLS], out[CELLS];
static unsigned long failed_at;
static jmp_buf stop;

KERNEL _Noreturn void fail(unsigned long index) {
  failed_at = ~index;
  longjmp(stop, 1);
}

__attribute__((optnone, noinline)) static void record(const char *call, unsigned long hash) {
  for (int i = 0; i < CELLS; i++) {
    hash = hash * 31 + out[i];
    out[i] = in[i] = i * i % 199 - 60;
  }
  printf("%s %lx\n", call, hash);
}
