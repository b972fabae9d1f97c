// Runs each generated program on each of its inputs, and prints one line for each run.
//
// The reference build traps on undefined behaviour, and prints `undefined` for that run. Given the
// reference's output as a file, another build skips those runs.
#include "harness.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>

enum { FAILED = 1, SIGNALLED };
static sigjmp_buf escape;
static u64 checksum;
static u8 *arena;

void sink(u64 value) { checksum = (checksum ^ value ^ checksum >> 29) * 0x9e3779b97f4a7c15; }
void sink_address(const void *in_arena) { sink((size_t)in_arena - (size_t)arena); }

void fail(int code) {
  sink(code);
  siglongjmp(escape, FAILED);
}

u64 peek(__attribute__((noescape)) const void *object, u64 size) {
  u64 sum = 0;
  for (u64 i = 0; i < size; i++)
    sum = sum * 131 + ((const u8 *)object)[i];
  return sum;
}

void poke(void *object, u64 size) {
  for (u64 i = 0; i < size; i += 3)
    ((u8 *)object)[i] += i + 1;
}

static void on_signal(int) { siglongjmp(escape, SIGNALLED); }

static void fill(const struct input *input) {
  u64 state = input->numbers[0];
  for (u32 i = 0; i < input->bytes / 8; i++) {
    state = state * 6364136223846793005 + 1442695040888963407;
    if (input->fill == BYTES) {
      ((u64 *)arena)[i] = state ^ state >> 32;
    } else if (input->fill == DOUBLES) {
      ((double *)arena)[i] = (i64)state / 0x1p63;
    } else {
      ((float *)arena)[2 * i] = (i32)(state >> 32) / 0x1p31f;
      ((float *)arena)[2 * i + 1] = (i32)(state >> 12) / 0x1p31f;
    }
  }
}

// LLVM leaves a NaN's sign and payload open, so all NaNs count as one.
static void sink_arena(const struct input *input) {
  if (input->fill == FLOATS)
    for (u32 i = 0; i < input->bytes / 4; i++)
      sink(__builtin_isnan(((float *)arena)[i]) ? 1 : ((u32 *)arena)[i]);
  else
    for (u32 i = 0; i < input->bytes / 8; i++)
      sink(input->fill == DOUBLES && __builtin_isnan(((double *)arena)[i]) ? 1 : ((u64 *)arena)[i]);
}

static void set_alarm(int milliseconds) {
  struct itimerval timer = {.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000}};
  setitimer(ITIMER_VIRTUAL, &timer, NULL);
}

static void run(entry *function, const struct input *input, int is_reference) {
  const u32 *at = input->at;
  mprotect(arena, input->bytes, PROT_READ | PROT_WRITE);
  fill(input);
  checksum = errno = 0;
  int outcome = sigsetjmp(escape, 1);
  if (outcome == 0) {
    set_alarm(is_reference ? 40 : 2000);
    sink(function(arena + at[0], arena + at[1], arena + at[2], input->numbers));
  }
  set_alarm(0);
  sink(errno);
  sink_arena(input);
  mprotect(arena, input->bytes, PROT_NONE);
  if (outcome == SIGNALLED)
    puts(is_reference ? "undefined" : "crashed or hung");
  else
    printf("%016llx\n", (unsigned long long)checksum);
}

int main(int argc, char **argv) {
#ifdef __x86_64__
  // Any 32-bit index, times a small element, stays inside the mapping.
  const size_t margin = 1ul << 38;
#else
  const size_t margin = (1ul << 30) - (1ul << 20);
#endif
  // With 32 bits, which addresses overflow depends on the place, so each build asks for the same.
  // From here, 2^30 and 2^31 bytes away are unmapped.
  u8 *mapping = mmap((void *)(1ul << 28), 2 * margin, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  FILE *expected = argc > 1 ? fopen(argv[1], "r") : NULL;
  if (mapping == MAP_FAILED || (argc > 1 && !expected)) {
    perror("harness");
    return 2;
  }
  arena = mapping + margin;
  const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGVTALRM};
  for (int i = 0; i < 6; i++)
    signal(signals[i], on_signal);

  for (const struct program *program = programs; program->name; program++)
    for (int i = 0; i < program->input_count; i++) {
      char line[200] = "";
      printf("%s input %d: ", program->name, i);
      if (expected && fgets(line, sizeof line, expected) && strstr(line, "undefined"))
        puts("undefined");
      else
        run(program->function, &program->inputs[i], !expected);
    }
}
