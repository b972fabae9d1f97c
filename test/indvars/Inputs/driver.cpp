// Calls each function of an IR test on a grid of arguments, and prints a checksum of what it passes
// to `use` and `fail`. CASES names a file with one `CASE(name)` for each function.
#include <csetjmp>
#include <cstdint>
#include <cstdio>

enum { MOST_USES = 700 };
static uint64_t hash;
static int uses;
static jmp_buf stop;

extern "C" {
[[noreturn]] void fail() {
  hash = hash * 31 + 7;
  longjmp(stop, 1);
}

void use(uint64_t value) {
  hash = hash * 31 + value;
  if (++uses == MOST_USES)
    longjmp(stop, 1);
}

#define CASE(NAME) void NAME(int, int);
#include CASES
#undef CASE
}

static void call(void (*function)(int, int), int a, int b) {
  uses = 0;
  if (!setjmp(stop))
    function(a, b);
}

static void run(const char *name, void (*function)(int, int)) {
  static const int numbers[] = {-129, -7, -1, 0, 1, 2, 3, 8, 33, 127, 128, 255, 256, 300};
  hash = 0;
  for (int a : numbers)
    for (int b : numbers)
      call(function, a, b);
  printf("%s %lx\n", name, hash);
}

int main() {
#define CASE(NAME) run(#NAME, NAME);
#include CASES
}
