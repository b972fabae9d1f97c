// A variable that is split between registers and memory still prints, however it is tracked.
// REQUIRES: gdb, x86_64
// DEFINE: %{tracking} =
// DEFINE: %{check} = clang -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// DEFINE:   | %opt -passes=%{tracking}rust-sroa -S -o %t.ll && FileCheck %s --check-prefix=IR <%t.ll \
// DEFINE:   && clang -O2 -g -Xclang -disable-llvm-passes %t.ll -o %t \
// DEFINE:   && gdb -batch -nx -ex 'break stop' -ex run -ex up -ex 'print point' -ex 'print bag' %t | FileCheck %s
// RUN: %{check}
// REDEFINE: %{tracking} = declare-to-assign,
// RUN: %{check}

// IR-NOT: alloca %struct
// CHECK: = {x = 7, y = 21}
// CHECK: = {item = {0, 0, 0, 7}, count = 8}

struct point {
  long x, y;
};
struct bag {
  int item[4];
  long count;
};

volatile int sink;
__attribute__((noinline)) void stop(void) { sink = 1; }

__attribute__((noinline)) long split(int n) {
  struct point point = {n, 3 * n};
  struct bag bag = {{0, 0, 0, 0}, n};
  bag.item[n & 3] = n;
  bag.count++;
  sink = point.x ^ point.y;
  stop();
  return (point.x + sink) / (point.y + sink) / bag.count + bag.item[sink & 3];
}

int main(int count, char **arguments) { return split(count + 6) < 0; }
