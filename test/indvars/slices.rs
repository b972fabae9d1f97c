// An index past a slice's end panics with the same message, after the same stores.
// RUN: %rustc -O -Cdebuginfo=1 -Cremark=rust-indvars --emit=obj -o %t.o %s 2>%t.remarks
// RUN: FileCheck %s <%t.remarks && FileCheck %s --check-prefix=SPLIT <%t.remarks
// RUN: %same_output %s | FileCheck %s --check-prefix=OUTPUT
// SPLIT: the loop is split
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

// CHECK-COUNT-3: a check follows from how the loop's variables relate
#[inline(never)]
fn keep_odd(out: &mut [u8], text: &[u8]) -> usize {
    let (out, mut kept) = (&mut out[..text.len()], 0);
    for &byte in text {
        out[kept] = byte;
        kept += usize::from(byte & 1);
    }
    kept
}

#[inline(never)]
fn drop_repeats(text: &mut [u8]) -> usize {
    if text.is_empty() {
        return 0;
    }
    let mut kept = 1;
    for read in 1..text.len() {
        if text[read] != text[kept - 1] {
            text[kept] = text[read];
            kept += 1;
        }
    }
    kept
}

fn main() {
    for length in [0, 1, 2, 50] {
        let (mut text, mut out) = (Vec::from_iter((0..length).map(|byte| byte / 3)), [0; 50]);
        let kept = keep_odd(black_box(&mut out), black_box(&text));
        println!("{kept} {} {text:?} {out:?}", drop_repeats(black_box(&mut text)));
    }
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
