// An index past a slice's end panics with the same message, after the same stores.
// RUN: %rustc -O -Cremark=rust-indvars --emit=obj -o %t.o %s 2>&1 | FileCheck %s
// RUN: %same_output %s | FileCheck %s --check-prefix=OUTPUT
// CHECK: the loop is split
// OUTPUT-DAG: the len is 40 but the index is 40
// OUTPUT-DAG: a divisor of zero

use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};

#[inline(never)]
fn encipher(out: &mut [u8], text: &[u8], key: &[u8]) {
    for i in 0..text.len() {
        out[i] = text[i].wrapping_add(key[i % key.len()]);
    }
}

fn main() {
    panic::set_hook(Box::new(|failure| println!("{failure}")));
    let text: Vec<u8> = (0..=255).collect();
    for room in [0, 40, 256] {
        for period in [0, 1, 16, 33, 256] {
            let mut out = vec![0; room];
            let call = || encipher(&mut out, black_box(&text), black_box(&text[..period]));
            let is_done = panic::catch_unwind(AssertUnwindSafe(call)).is_ok();
            println!("{is_done} {out:?}");
        }
    }
}
