// Runs 8-bit loops for every start and every divisor, and prints a checksum for each loop.
//
// By default it takes a few steps and bounds. `-DEVERY_STEP` and the argument `1`, which is the
// distance between bounds, make it take them all; a second argument picks loops by name.
// Build it with -fwrapv, so that only the divisors 0 and -1, which it leaves out, can be undefined.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

// Unlike `char`, these are not promoted to `int`.
using S = _BitInt(8);
using U = unsigned _BitInt(8);

enum { MOST_TRIPS = 300, RUN_TIME = 0 };
unsigned weights[MOST_TRIPS];
static int bound_distance = 127;
static const char *wanted = "";

// Declares a loop in which `i` goes from `start` by `step`, and `at` starts there too.
#define LOOP(NAME, GOES_ON, ...)                                                                   \
  struct NAME {                                                                                    \
    static constexpr const char *name = #NAME;                                                     \
    template <typename T, int STEP>                                                                \
    [[gnu::noinline]] static unsigned kernel(T start, T given_step, T bound, T d) {                \
      const T step = STEP == RUN_TIME ? given_step : T(STEP);                                      \
      T i = start, at = start, value;                                                              \
      unsigned long k = 0;                                                                         \
      unsigned sum = 0;                                                                            \
      do {                                                                                         \
        __VA_ARGS__;                                                                               \
        sum += weights[k++] * unsigned(value);                                                     \
        i += step;                                                                                 \
      } while (GOES_ON);                                                                           \
      return sum + k + 3 * unsigned(at);                                                           \
    }                                                                                              \
  }
#define COUNTED k <= U(bound)

LOOP(bounded, (STEP < 0 ? i > bound : i < bound) & (k < MOST_TRIPS), value = i % d + i / d * T(37));
LOOP(divided, COUNTED, value = i % d + i / d * T(37));
LOOP(cursor, COUNTED, value = at; at = (at + step) % d);
#ifdef SPLIT
LOOP(reset, COUNTED, value = at; at += step; if (at == d) at = T(3));
LOOP(subtracted, COUNTED, value = at; at += step; if (at >= d) at -= d);
LOOP(masked, COUNTED, value = at; at = (at + step) & d);
LOOP(clamped, COUNTED, value = i < d ? i : d; value = weights[U(value)]);
LOOP(folded, COUNTED, value = weights[U(i <= d ? i : i - d)]);
LOOP(met, COUNTED, at -= T(2); value = weights[U(i > at ? i : d)]);
LOOP(checked, COUNTED, if (i == d) return sum; value = weights[U(i)]);
#else
LOOP(multiplied, COUNTED, value = (i ^ T(85)) % d + (i ^ T(85)) / d * T(37));
#endif

template <typename Loop, typename T, int STEP> static void run(int step = STEP) {
  if (!strstr(Loop::name, wanted))
    return;
  unsigned long hash = 0;
  const bool is_signed = T(-1) < T(0);
  for (int bound = 255; bound >= 0; bound -= bound_distance)
    for (int d = 1; d < (is_signed ? 255 : 256); d++)
      for (int start = 0; start < 256; start++)
        hash = hash * 31 + Loop::template kernel<T, STEP>(T(start), T(step), T(bound), T(d));
  printf("%s %s step %d: %lx\n", Loop::name, is_signed ? "signed" : "unsigned", step, hash);
}

template <typename Loop, int... STEP> static void run_steps(std::integer_sequence<int, STEP...>) {
#ifdef EVERY_STEP
  constexpr int first = -128;
#else
  constexpr int first = 0;
#endif
  ((run<Loop, S, first + STEP>(), run<Loop, U, first + STEP>()), ...);
#ifndef SPLIT
  for (int step : {(first + STEP)...})
    run<Loop, S, RUN_TIME>(step), run<Loop, U, RUN_TIME>(step);
#endif
}

template <typename... Loop> static void run_loops() {
#ifdef EVERY_STEP
  (run_steps<Loop>(std::make_integer_sequence<int, 256>()), ...);
#else
  (run_steps<Loop>(std::integer_sequence<int, 1, -1, 7, -60>()), ...);
#endif
}

int main(int argc, char **argv) {
  if (argc > 1)
    bound_distance = atoi(argv[1]);
  if (argc > 2)
    wanted = argv[2];
  for (unsigned k = 0; k < MOST_TRIPS; k++)
    weights[k] = (k + 1) * (k + 7) * 2654435761 >> 3 | 1;
#ifdef SPLIT
  run_loops<bounded, divided, cursor, reset, subtracted, masked, clamped, folded, met, checked>();
#else
  run_loops<bounded, divided, cursor, multiplied>();
#endif
}
