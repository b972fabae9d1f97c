// Bounds checks become assumptions, and a failing one still panics at the same point.
// RUN: %models O2 %s | FileCheck %s
// RUN: %models O3 %s -Cdebuginfo=1 | FileCheck %s --check-prefixes=CHECK,LINES
// RUN: %same_output %s | FileCheck %s --check-prefix=OUTPUT

// CHECK-LABEL: 'columns'
// CHECK: Model of depth 2
// CHECK: assume a_1 - n*m >= 0
// LINES: S0, line [[@LINE+7]]
// CHECK: [i1] = {{.*}}[i0][i1]
#[no_mangle]
#[inline(never)]
fn columns(n: usize, m: usize, a: &[f64], x: &[f64], y: &mut [f64]) {
    for i in 0..n {
        for j in 0..m {
            y[j] += a[i * m + j] * x[i];
        }
    }
}

// CHECK-LABEL: 'inclusive'
// CHECK: Model of depth 3
// CHECK: i1 >= 0 and i1 <= i0 and
#[no_mangle]
#[inline(never)]
fn inclusive(n: usize, c: &mut [[f64; 200]], a: &[[f64; 200]]) {
    for i in 0..n {
        for j in 0..=i {
            for k in 0..n {
                c[i][j] += a[i][k] * a[j][k];
            }
        }
    }
}

// OUTPUT: true 600 600
// OUTPUT-NEXT: false 600 598
// OUTPUT-NEXT: true 1800 0
// OUTPUT-NEXT: false 1800 0
pub fn main() {
    use std::hint::black_box;
    use std::panic::{catch_unwind, AssertUnwindSafe};
    for length in [90_000, 89_800] {
        let (a, mut y) = (vec![1.0; length], [0.0; 300]);
        let run = || columns(black_box(300), black_box(300), &a, black_box(&[2.0; 300]), &mut y);
        println!("{} {} {}", catch_unwind(AssertUnwindSafe(run)).is_ok(), y[99], y[100]);
    }
    for rows in [200, 150] {
        let (a, mut c) = (vec![[3.0; 200]; rows], vec![[0.0; 200]; 200]);
        let run = || inclusive(black_box(200), &mut c, &a);
        println!("{} {} {}", catch_unwind(AssertUnwindSafe(run)).is_ok(), c[9][9], c[9][10]);
    }
}
