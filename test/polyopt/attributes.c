// What a function's attributes forbid.
// RUN: %clang -O2 --target=riscv64 -mllvm -geppasses-always -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefix=HANDLER --implicit-check-not=.nest\(
// RUN: %clang -O2 -march=x86-64-v4 -mno-implicit-float -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefix=SCALAR --implicit-check-not='x i32>'
// A function made from a handler would also return from the interrupt.
// HANDLER: geppasses.polyopt.done
// SCALAR: define {{.*}} @handler(
int cells[512][512];

#ifdef __riscv
__attribute__((interrupt))
#endif
void handler(void) {
  for (int j = 0; j < 512; j++)
    for (int i = 1; i < 512; i++)
      cells[i][j] ^= cells[i - 1][j] >> 3;
}
