// Nests that must keep something which the model does not show.
// RUN: %clang -O2 -march=x86-64-v4 -fno-unroll-loops -mllvm -geppasses-always -S -emit-llvm %s -o - | FileCheck %s
// clang-format off
#define COLUMNS for (int j = 0; j < n; j++) for (int i = 1; i < n; i++)

// CHECK-LABEL: define {{.*}} @segment_rows(
// CHECK-NOT: .nest
void segment_rows(int n, double __seg_gs **a) { COLUMNS a[i][j] += a[i - 1][j]; }

// The new loops would be in another frame.
// CHECK-LABEL: define {{.*}} @own_frame(
// CHECK-NOT: .nest
void own_frame(int n, long (*a)[64], long (*b)[64]) {
  COLUMNS if (b[i][j] > 5) a[i][j] ^= (long)__builtin_return_address(0);
}

// A vector may stand for accesses of either type, so it has neither's.
// CHECK-LABEL: define {{.*}} @two_types(
// CHECK-LABEL: define {{.*}} @two_types.nest(
// CHECK: store <{{[0-9]+}} x double> %{{[0-9]+}}, ptr %{{[0-9]+}}, align 8{{$}}
// CHECK-NOT: !tbaa
typedef double __attribute__((may_alias)) any;
void two_types(int n, double (*a)[64]) { COLUMNS *(any *)&a[i][j] = a[i - 1][j] / 3; }
