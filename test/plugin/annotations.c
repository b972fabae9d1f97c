// An annotation keeps all of our passes, or the listed ones, out of one function.
// RUN: %clang -O2 -Rpass=rust-indvars -fno-caret-diagnostics -S %s -o /dev/null 2>&1 \
// RUN:   | FileCheck %s
// RUN: not %clang -O2 -DLIST='"=slsr"' -S %s -o - 2>&1 | FileCheck %s --check-prefix=UNKNOWN

#ifndef LIST
#define LIST "=rust-sroa,rust-indvars"
#endif

// rust-indvars takes the remainder out of this loop.
#define REMAINDERS(name, text)                                                                     \
  __attribute__((annotate(text))) void name(char *q, unsigned long i, unsigned long n) {           \
    for (unsigned long k = 0; k < i; k++)                                                          \
      q[k] = k % n;                                                                                \
  }

REMAINDERS(all, "geppasses-disable")

// UNKNOWN: the annotation 'geppasses-disable=slsr' on 'listed': no pass is called 'slsr'
REMAINDERS(listed, "geppasses-disable" LIST)

// CHECK-NOT: remark
// CHECK: annotations.c:[[@LINE+1]]:{{.*}} remark
REMAINDERS(another_pass, "geppasses-disable=rust-polyopt")

// CHECK: annotations.c:[[@LINE+1]]:{{.*}} remark
REMAINDERS(not_ours, "geppasses-disabled")
