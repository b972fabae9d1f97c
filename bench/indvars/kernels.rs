//! Indexed slices, as Rust spells them. A slice crosses the C boundary as two words.

use std::slice::{from_raw_parts, from_raw_parts_mut};

#[repr(C)]
pub struct Span<T>(*mut T, usize);

impl<T> Span<T> {
    fn read<'a>(self) -> &'a [T] {
        unsafe { from_raw_parts(self.0, self.1) }
    }

    fn write<'a>(self) -> &'a mut [T] {
        unsafe { from_raw_parts_mut(self.0, self.1) }
    }
}

#[no_mangle]
pub extern "C" fn vigenere(out: Span<u8>, text: Span<u8>, key: Span<u8>) {
    let (out, text, key) = (out.write(), text.read(), key.read());
    for i in 0..text.len() {
        out[i] = text[i].wrapping_add(key[i % key.len()]);
    }
}

#[no_mangle]
pub extern "C" fn downsample(out: Span<u8>, input: Span<u8>, n: usize) {
    let (out, input) = (out.write(), input.read());
    for i in 0..n {
        out[i] = ((u16::from(input[2 * i]) + u16::from(input[2 * i + 1])) / 2) as u8;
    }
}

#[no_mangle]
pub extern "C" fn add_bias(cells: Span<f32>, bias: Span<f32>, width: usize) {
    let bias = bias.read();
    for (i, cell) in cells.write().iter_mut().enumerate() {
        *cell += bias[i / width];
    }
}

#[no_mangle]
pub extern "C" fn keep_positive(out: Span<i32>, input: Span<i32>) -> usize {
    let input = input.read();
    let (out, mut kept) = (&mut out.write()[..input.len()], 0);
    for &value in input {
        out[kept] = value;
        kept += usize::from(value > 0);
    }
    kept
}
