// Exceptions, asm goto, computed and irreducible jumps, convergent calls and strict floating point.

// DEFINE: %{ir} = clang++ -w -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o "%t.ll"
// DEFINE: %{check} = %every_pass "%t.ll" | FileCheck %s

// RUN: %{ir} -DEXCEPTIONS && %{check} -DKEPT=invoke
// RUN: %{ir} -DEXCEPTIONS --target=x86_64-windows-msvc && %{check} -DKEPT=catchswitch
// RUN: %{ir} -DASM_GOTO && %{check} -DKEPT=callbr
// RUN: %{ir} -DCOMPUTED && %{check} -DKEPT=indirectbr
// RUN: %{ir} -DIRREDUCIBLE && %{check} -DKEPT=choose
// RUN: %{ir} -ffp-model=strict && %{check} -DKEPT=llvm.experimental.constrained.fmul
// CHECK: [[KEPT]]

// A convergent call may not gain a copy under a new condition.
// RUN: %{ir} -DCONVERGENT && %every_pass "%t.ll" | grep 'call.*barrier' | count 6

int choose();
__attribute__((convergent)) void barrier() noexcept;

// clang-format off
#if EXCEPTIONS
#define OBSTACLE try { choose(); } catch (int) { choose(); }
#elif ASM_GOTO
#define OBSTACLE ({ __label__ on; asm goto("" :::: on); choose(); on:; })
#elif COMPUTED
#define OBSTACLE do { __label__ a, b; goto *(choose() ? &&a : &&b); a: choose(); b:; } while (0)
#elif IRREDUCIBLE
#define OBSTACLE ({ __label__ a, b; if (choose()) goto b; a: choose(); b: if (choose()) goto a; })
#elif CONVERGENT
#define OBSTACLE barrier()
#endif
// clang-format on

#include "../Inputs/everything.c"
