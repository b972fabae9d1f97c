// New loops get a function of their own, but not during a walk over the call graph.

// RUN: clang --target=x86_64 -mavx2 -O2 -fno-vectorize -fno-unroll-loops -S -emit-llvm %s -o %t.ll
// DEFINE: %{passes} = function(loop-simplify,rust-polyopt<outline>)
// RUN: %opt -passes='cgscc(inline),%{passes}' -S %t.ll | FileCheck %s --check-prefix=MOVED
// RUN: %opt -passes='cgscc(%{passes},inline)' -S %t.ll | FileCheck %s --check-prefix=STAYS

// MOVED: define internal void @columns.nest(
// STAYS-NOT: @columns.nest
// STAYS: fadd <4 x double>
// STAYS-NOT: @columns.nest
void columns(long n, double a[restrict n][n]) {
  for (long j = 0; j < n; j++)
    for (long i = 1; i < n; i++)
      a[i][j] += a[i - 1][j];
}
