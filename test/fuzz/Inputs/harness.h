// What a generated program may call, and how it lists itself for harness.c.
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long i64;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;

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

struct program {
  const char *name;
  void *function;
  int input_count;
  const struct input *inputs;
};

extern const struct program programs[];
