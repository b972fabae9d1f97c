// What LLVM's own sroa leaves in memory, each beside a near miss that must stay there.
// RUN: %clang -O2 -fno-unroll-loops -fno-vectorize -S -emit-llvm %s -o - | FileCheck %s
// RUN: %same_output %s
// RUN: %same_output -passes=rust-sroa -O0 %s
// RUN: %same_output -passes='cgscc(inline),function(rust-sroa,instcombine<no-verify-fixpoint>,simplifycfg,rust-sroa)' \
// RUN:   -O1 -Xclang -disable-llvm-passes %s
// Nothing grows code at -Os.
// RUN: %clang -Os -S -emit-llvm %s -o - | FileCheck %s --check-prefix=SMALL
// REQUIRES: x86_64

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CASE __attribute__((noinline))
typedef unsigned char u8;
typedef unsigned long u64;

struct quad {
  long parts[4];
};

// CHECK-LABEL: @exchange(
// CHECK-NOT:   alloca
// CHECK:       load <16 x i8>
CASE void exchange(struct quad *x, struct quad *y) {
  struct quad kept = *x;
  *x = *y;
  *y = kept;
}

struct page {
  long parts[32];
};

// CHECK-LABEL: @exchange_large(
// CHECK:       alloca
CASE void exchange_large(struct page *x, struct page *y) {
  struct page kept = *x;
  *x = *y;
  *y = kept;
}

// CHECK-LABEL: @peek(
// CHECK-NOT:   {{alloca|memcpy}}
// CHECK:       load i64
// CHECK-NEXT:  store i64 1
CASE long peek(const struct page *table, long *seen, u8 i) {
  struct page copy = *table;
  *seen = 1;
  return copy.parts[i];
}

// The index may be out of range where the load does not run.
// CHECK-LABEL: @peek_if(
// CHECK-NOT:   {{alloca|memcpy}}
// CHECK:       @llvm.umin.i64({{.*}}, i64 248)
CASE long peek_if(const struct page *table, long *seen, u64 i) {
  struct page copy = *table;
  *seen = 1;
  return i < 32 ? copy.parts[i] : 0;
}

// CHECK-LABEL: @peek_later(
// CHECK:       alloca %struct.page
CASE long peek_later(const struct page *table, long *seen, const long *i) {
  struct page copy = *table;
  *seen = 1;
  return copy.parts[*i];
}

struct bag {
  u8 item[200];
  u64 count, sum;
};

// CHECK-LABEL: @gather(
// CHECK:       alloca [200 x i8]
CASE u64 gather(const u8 *s, u64 n, u64 pick) {
  struct bag b = {{0}, 0, 0};
  for (u64 i = 0; i < n; i++) {
    b.item[b.count] = s[i];
    b.sum += s[i];
    b.count = b.count == 199 ? 0 : b.count + 1;
  }
  return b.sum + b.item[pick & 127];
}

// CHECK-LABEL: @gather_checked(
// CHECK:       alloca [200 x i8]
CASE u64 gather_checked(const u8 *s, u64 n, u64 pick) {
  struct bag b = {{0}, 0, 0};
  for (u64 i = 0; i < n; i++) {
    if (b.count < 200 && s[i] & 1)
      b.item[b.count++] = s[i];
    b.sum += b.count;
  }
  return b.sum + b.item[pick & 127];
}

// The index reaches the field that holds it.
// CHECK-LABEL: @gather_too_far(
// CHECK:       alloca %struct.bag
CASE u64 gather_too_far(const u8 *s, u64 n) {
  struct bag b = {{0}, 0, 0};
  for (u64 i = 0; i < n; i++) {
    ((u8 *)&b)[b.count] = s[i] & 63;
    b.sum += b.count;
    b.count = b.count == 200 ? 0 : b.count + 1;
  }
  return b.sum;
}

struct text {
  char *data;
  u64 length;
  char own[256];
};

// CHECK-LABEL: @squeeze(
// CHECK:       alloca [256 x i8]
// CHECK-NOT:   {{@free|load ptr}}
// CHECK:       {{^}}}
CASE u64 squeeze(const u8 *s, u64 n, u64 pick) {
  struct text t = {0};
  t.data = t.own;
  for (u64 i = 0; i < n; i++) {
    t.data[t.length & 255] = s[i];
    t.length += s[i] != ' ';
  }
  u64 result = t.length + t.data[pick & 255];
  if (t.data != t.own)
    free(t.data);
  return result;
}

// CHECK-LABEL: @squeeze_and_grow(
// CHECK:       @free(
CASE u64 squeeze_and_grow(const u8 *s, u64 n, u64 pick) {
  struct text t = {0};
  t.data = t.own;
  for (u64 i = 0; i < n; i++) {
    if (i == 100)
      t.data = calloc(256, 1);
    t.data[t.length++ & 255] = s[i];
  }
  u64 result = t.length + t.data[pick & 255];
  if (t.data != t.own)
    free(t.data);
  return result;
}

// CHECK-LABEL: @tail(
// CHECK-NOT:   {{alloca|memcpy}}
// CHECK:       {{^}}}
// SMALL-LABEL: @tail(
// SMALL:       @llvm.memcpy
CASE u64 tail(const u8 *p, u64 n, u64 word) {
  memcpy(&word, p, n);
  return word * 0x9e3779b97f4a7c15;
}

// CHECK-LABEL: @long_tail(
// CHECK:       @llvm.memcpy
CASE u64 long_tail(const u8 *p, u64 n) {
  u64 words[40] = {0};
  memcpy(words, p, n);
  return words[0] ^ words[1];
}

static const long *least(const long *one, const long *other) { return *other < *one ? other : one; }

CASE long choices(long a, long b, long c, long *elsewhere) {
  *(a & 1 ? &b : elsewhere) += 5;
  long row[3] = {a, b, c};
  return *least(least(&a, &b), &c) * 3 + row[c & 2 ? 2 : 1];
}

CASE u64 unions(u64 x) {
  union {
    u64 whole;
    unsigned halves[2];
    u8 bytes[8];
    u8 __attribute__((vector_size(4))) lanes[2];
  } u = {x}, v;
  u.bytes[3] = u.halves[1];
  memmove(u.bytes + 1, u.bytes, 5);
  v = u;
  v.lanes[1] += v.lanes[0];
  memset(v.bytes + 2, (int)x, 3);
  return v.whole;
}

int main(void) {
  u8 bytes[700];
  struct page one, other = {{0}};
  for (int i = 0; i < 700; i++)
    bytes[i] = i * 37 + i / 5;
  memcpy(&one, bytes, sizeof one);
  exchange_large(&one, &other);
  exchange((struct quad *)other.parts, (struct quad *)(other.parts + 4));
  for (long i = 0; i < 9; i++) {
    // Exactly as long as the copy, so that a sanitizer would see a wider load.
    u8 *few = memcpy(malloc(i + !i), bytes + 3, i);
    printf("%lx %lx\n", tail(few, i, -i), long_tail(bytes, 2 * i));
    free(few);
    printf("%lx\n", peek(&other, other.parts + i, i));
    printf("%lx\n", peek_if(&other, other.parts + 20, i & 1 ? 20 : i << 40));
    printf("%lx\n", peek_later(&other, one.parts, one.parts));
    printf("%lx %lx\n", gather(bytes, 80 * i, i), gather_checked(bytes, 80 * i, i));
    printf("%lx\n", gather_too_far(bytes, 80 * i));
    printf("%lx %lx\n", squeeze(bytes, 80 * i, i), squeeze_and_grow(bytes, 80 * i, i));
    printf("%lx %lx\n", choices(i, 4 - i, i * i % 7, one.parts + 1), unions(other.parts[i + 9]));
  }
}
