// On a GPU, only nested products are worth computing at the width of an address.
// RUN: %clang --target=nvptx64-nvidia-cuda -march=sm_80 --cuda-feature=+ptx80 -O2 -S -emit-llvm \
// RUN:   -o - %s | FileCheck %s

// CHECK-LABEL: @cross(
// CHECK: mul {{.*}}i64
#define AT(dz, dy, dx) g[((z + dz) * ny + (y + dy)) * nx + (x + dx)]
float cross(const float *g, int z, int y, int x, int ny, int nx) {
  return AT(-1, 0, 0) + AT(1, 0, 0) + AT(0, -1, 0) + AT(0, 1, 0) + AT(0, 0, -1) + AT(0, 0, 1);
}

// CHECK-LABEL: @one_row(
// CHECK-NOT: mul {{.*}}i64
float one_row(const float *g, int z, int y, int x, int ny, int nx) {
  return AT(0, 0, -2) + AT(0, 0, -1) + AT(0, 0, 1) + AT(0, 0, 2);
}
