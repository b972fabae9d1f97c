// What a generated program may call, and how it lists itself for harness.c.
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef __INT64_TYPE__ i64;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef __UINT64_TYPE__ u64;

// Add to the checksum.
void sink(u64 value);
void sink_address(const void *in_arena);
// Ends the run, as a failed bounds check would.
_Noreturn void fail(int code);
// Read and write an object behind the optimiser's back.
__attribute__((pure)) u64 peek(__attribute__((noescape)) const void *object, u64 size);
void poke(void *object, u64 size);
double sqrt(double);

enum fill { BYTES, FLOATS, DOUBLES };

struct input {
  enum fill fill;
  // The arena's size, in whole pages. The pages on both sides are unmapped.
  u32 bytes;
  // Where the three pointer arguments point.
  u32 at[3];
  i64 numbers[6];
};

typedef u64 entry(void *, void *, void *, const i64 *numbers);

// A program, and an entry that passes it the numbers in the types that it takes.
#define PROGRAM __attribute__((noinline)) u64
#define CALLER(name, ...)                                                                          \
  __attribute__((optnone)) static u64 name##_call(void *a, void *b, void *c, const i64 *n) {       \
    return name(a, b, c, __VA_ARGS__);                                                             \
  }

struct program {
  const char *name;
  entry *function;
  int input_count;
  const struct input *inputs;
};

extern const struct program programs[];
