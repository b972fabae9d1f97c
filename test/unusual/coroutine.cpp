// Stack objects and counters that live across a suspension keep their values.
// RUN: %same_output -std=c++20 -O2 %s | FileCheck %s
// RUN: clang++ -std=c++20 -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o "%t.ll"
// RUN: %every_pass "%t.ll" | grep llvm.coro.suspend

#include <coroutine>
#include <cstdio>

struct Numbers {
  struct promise_type {
    unsigned latest;
    Numbers get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(unsigned value) {
      return latest = value, std::suspend_always{};
    }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};

__attribute__((noinline)) Numbers counts(unsigned n, unsigned period) {
  unsigned char seen[8] = {};
  for (unsigned i = 0; i < n; i++)
    co_yield ++seen[i % period & 7] + i / period;
}

int main(int argc, char **) {
  auto handle = counts(300 * argc, 2 + argc).handle;
  unsigned sum = 0;
  for (handle.resume(); !handle.done(); handle.resume())
    sum += handle.promise().latest;
  handle.destroy();
  // CHECK: 30000
  std::printf("%u\n", sum);
}
