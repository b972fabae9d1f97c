// The cases that pay on a processor, and those for which the stack is as fast.
// RUN: %clang -O2 -march=x86-64-v3 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %clang -O2 -march=x86-64-v3 -Rpass-missed=rust-scalarrepl -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: %same_output %s
// RUN: %same_output -passes='sroa,rust-scalarrepl<force;form=scalars>' -O0 %s
// RUN: %same_output -passes='sroa,rust-scalarrepl<force;form=words>' -O0 %s
// RUN: %same_output -passes='sroa,rust-scalarrepl<force;form=vector>' -O0 %s
// REQUIRES: x86_64

#include <stdio.h>
#include <string.h>

#define CASE __attribute__((noinline))
typedef unsigned char u8;
typedef unsigned long u64;
typedef float four __attribute__((vector_size(16)));

// CHECK-LABEL: @get_byte(
// CHECK-NOT:   alloca
// CHECK:       lshr i64
CASE u8 get_byte(u64 word, unsigned k) {
  u8 bytes[8];
  memcpy(bytes, &word, 8);
  return bytes[k & 7];
}

// CHECK-LABEL: @put_byte(
// CHECK-NOT:   alloca
// CHECK:       shl {{.*}}i64 255,
CASE u64 put_byte(u64 word, unsigned k, u8 byte) {
  u8 bytes[8];
  memcpy(bytes, &word, 8);
  bytes[k & 7] = byte;
  memcpy(&word, bytes, 8);
  return word;
}

// CHECK-LABEL:   @axis(
// CHECK-NOT:     alloca
// CHECK-COUNT-2: select i1 {{.*}}, float
CASE float axis(float x, float y, float z, unsigned k) {
  float all[3] = {x, y, z};
  return all[k];
}

// CHECK-LABEL: @side(
// CHECK-NOT:   alloca
// CHECK:       select i1 {{.*}}, i64
CASE long side(long left, long right, u64 key) {
  long both[2] = {left, right};
  return both[key >> 63];
}

// CHECK-LABEL: @tally(
// CHECK-NOT:   alloca
// CHECK:       @llvm.vector.reduce.add
CASE unsigned tally(const u8 *s, long n) {
  unsigned counts[4] = {0};
  for (long i = 0; i < n; i++)
    counts[s[i] & 3]++;
  return counts[0] ^ counts[1] * 3 ^ counts[2] * 5 ^ counts[3] * 7;
}

// CHECK-LABEL: @poke(
// CHECK-NOT:   alloca
// CHECK:       select <4 x i1> {{.*}}, <4 x float>
CASE four poke(four start, const u8 *lanes, long n) {
  union {
    four all;
    float one[4];
  } u = {start};
  for (long i = 0; i < n; i++) {
    u.one[lanes[i] & 3] = 1.0f;
    u.all *= 0.5f;
  }
  return u.all;
}

// CHECK-LABEL: @wide_tally(
// CHECK:       alloca [16 x i64]
CASE u64 wide_tally(const u8 *s, long n) {
  u64 counts[16] = {0}, sum = 0;
  for (long i = 0; i < n; i++)
    // WHY: programs.c:[[@LINE+1]]:{{.*}} left an indexed local in memory: registers would cost
    sum += counts[s[i] & 15]++;
  return sum;
}

CASE u64 records(const u8 *s, long n) {
  struct {
    short key;
    const u8 *at;
  } best[3] = {{0, s}, {0, s}, {0, s}};
  u8 stack[6] = {0}, *top = stack;
  for (long i = 0; i < n; i++) {
    unsigned place = s[i] % 3;
    memmove(best + place + 1, best + place, (2 - place) * sizeof *best);
    best[place].key = i, best[place].at = s + i;
    top += s[i] & 4 ? top != stack + 5 : -(top != stack);
    *top += s[i];
  }
  return best[n % 3].key + *best[2].at * 31 + *top * 977;
}

int main(void) {
  u8 bytes[300];
  for (int i = 0; i < 300; i++)
    bytes[i] = i * 37 + i / 5;
  for (unsigned i = 0; i < 9; i++) {
    u64 word = 0x9e3779b97f4a7c15 * (i + 1);
    four lanes = poke((four){1, 2, 3, 4}, bytes + i, i);
    printf("%x %lx %g ", get_byte(word, i), put_byte(word, i, i), axis(1, 2, 3, i % 3));
    printf("%ld %x %g %g ", side(1, 2, word), tally(bytes, 33 * i), lanes[0], lanes[3]);
    printf("%lx %lx\n", wide_tally(bytes, 33 * i), records(bytes, 33 * i));
  }
}
