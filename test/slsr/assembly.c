// What the default pipeline saves is still saved in the assembly, on CPUs and on a GPU.
// DEFINE: %{check} = -O2 -S -o - %s | FileCheck %s
// RUN: %clang --target=x86_64-linux-gnu %{check}
// RUN: %clang --target=aarch64-linux-gnu %{check}
// RUN: %clang --target=riscv64-linux-gnu %{check}
// RUN: %clang --target=nvptx64-nvidia-cuda -march=sm_80 --cuda-feature=+ptx80 %{check}
// RUN: %clang -O2 -g -c -o %t.o %s -Rpass=rust-slsr 2>&1 | FileCheck %s --check-prefix=REMARK

// CHECK-LABEL: Begin function column
// CHECK:       {{[[:space:]](imul|mul|mad)}}
// CHECK-NOT:   {{[[:space:]](imul|mul|mad)}}
void column(float *restrict out, const float *restrict a, long row, long ld) {
  for (int k = 0; k < 8; k++)
    // REMARK: assembly.c:[[@LINE+1]]:{{.*}} computed 8 related addresses from each other
    out[k] = a[(row + k) * ld];
}

// CHECK-LABEL: Begin function guarded
// CHECK:       {{[[:space:]](imul|mul|mad)}}
// CHECK-NOT:   {{[[:space:]](imul|mul|mad)}}
// REMARK: computed a basis ahead of the branches that share it
void guarded(float *p, long row, long ld, unsigned mask, float value) {
#pragma clang loop unroll(full)
  for (int k = 1; k <= 8; k++)
    if (mask >> k & 1)
      p[(row + k) * ld] = value;
}

// CHECK-LABEL:   Begin function cross
// CHECK-COUNT-3: {{[[:space:]](imul|mul|mad)}}
// CHECK-NOT:     {{[[:space:]](imul|mul|mad)}}
#define AT(dz, dy, dx) g[((z + dz) * ny + y + dy) * nx + x + dx]
float cross(const float *g, long z, long y, long x, long ny, long nx) {
  return AT(-1, 0, 0) + AT(1, 0, 0) + AT(0, -1, 0) + AT(0, 1, 0) + AT(0, 0, -1) + AT(0, 0, 1) -
         AT(0, 0, 0);
}

// CHECK-LABEL: Begin function coordinates
// CHECK:       {{[[:space:]]u?div}}
// CHECK-NOT:   {{[[:space:]]u?(div|rem)}}
// REMARK: divided 4 consecutive numbers with one divide
void coordinates(unsigned *restrict q, unsigned *restrict r, unsigned t, unsigned w) {
  if (t >= 1u << 30)
    return;
  for (unsigned k = 0; k < 4; k++) {
    q[k] = (t + k) / w;
    r[k] = (t + k) % w;
  }
}
