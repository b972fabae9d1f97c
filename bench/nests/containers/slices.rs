//! C = A B, on slices with their bounds checks.

use std::slice;

#[inline(never)]
fn product(n: usize, c: &mut [f64], a: &[f64], b: &[f64]) {
    for i in 0..n {
        for j in 0..n {
            let mut sum = 0.0;
            for k in 0..n {
                sum += a[i * n + k] * b[k * n + j];
            }
            c[i * n + j] = sum;
        }
    }
}

#[no_mangle]
unsafe extern "C" fn slices(
    n: usize,
    c: *mut f64,
    c_len: usize,
    a: *const f64,
    a_len: usize,
    b: *const f64,
    b_len: usize,
) {
    let (a, b) = (slice::from_raw_parts(a, a_len), slice::from_raw_parts(b, b_len));
    product(n, slice::from_raw_parts_mut(c, c_len), a, b);
}
