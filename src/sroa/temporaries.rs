//! Small objects that are only copied and filled, such as the temporary of a swap.
//!
//! No access gives them a type, so they get the target's vectors. That hides the copies from
//! `memcpyopt`, which is why it happens last, and not at all before inlining.

use std::ops::Range;

use super::claims::{Claim, Shape};
use super::leaves::{self, Leaf};
use super::pieces::Piece;
use super::plan::{Draft, Outcome};
use crate::llvm::{Context, Type};

/// The most registers that one object may take.
const MAX_REGISTERS: usize = 4;
/// Every target with vectors handles this width well.
const VECTOR_BYTES: u64 = 16;

pub fn hold(cx: &Context, drafts: &mut [Draft]) {
    for draft in drafts.iter_mut().filter(|draft| draft.claims.pins.is_empty()) {
        if let [piece] = &draft.pieces[..]
            && piece.register.is_none()
            && !piece.is_typed
            && let Some(registers) = registers(cx, draft)
        {
            let piece = |(bytes, ty)| Piece {
                bytes,
                register: Some(ty),
                is_read: true,
                is_typed: true,
                grain: 0,
            };
            draft.pieces = registers.into_iter().map(piece).collect();
            draft.outcome = Outcome::Held;
        }
    }
}

fn registers(cx: &Context, draft: &Draft) -> Option<Vec<(Range<u64>, Type)>> {
    let (layout, types) = (cx.layout(), cx.types());
    let size = draft.slot.size.filter(|&size| size <= VECTOR_BYTES * MAX_REGISTERS as u64)?;
    let is_whole = |claim: &Claim| claim.bytes == (0..size);
    draft.claims.list.iter().all(is_whole).then_some(())?;
    let leaves = leaves::pointers(layout, draft.slot.alloca.allocated_type())?;
    let has_pattern =
        draft.claims.list.iter().any(|claim| claim.shape == Shape::Fill { is_zero: false });
    let is_gpu = cx.target().is_gpu();
    let has_vectors = u64::from(cx.target().vector_bits()) >= 8 * VECTOR_BYTES
        && !cx.function().has_attribute("noimplicitfloat");
    let widest =
        if has_vectors || is_gpu { VECTOR_BYTES } else { u64::from(layout.widest_legal_int() / 8) };
    let fitting = |bytes: Range<u64>| {
        let length = bytes.end - bytes.start;
        let end = |leaf: &Leaf| leaf.offset + layout.store_size(leaf.ty).unwrap_or(0);
        let is_inside = |leaf: &&Leaf| leaf.offset < bytes.end && bytes.start < end(leaf);
        let pointers: Vec<&Leaf> = leaves.iter().filter(is_inside).collect();
        let ty = match pointers[..] {
            [_, ..] if has_pattern => return None,
            [] if length < VECTOR_BYTES => types.int(8 * length as u32),
            // A GPU has no lanes narrower than its registers.
            [] if is_gpu => types.int(32).vector_of(length as u32 / 4),
            [] => types.byte().vector_of(length as u32),
            [first, ..] if first.offset != bytes.start => return None,
            [only] => only.ty,
            [first, ..]
                if first.ty.is_pointer() && pointers.iter().all(|leaf| leaf.ty == first.ty) =>
            {
                first.ty.vector_of(pointers.len() as u32)
            }
            _ => return None,
        };
        (layout.store_size(ty) == Some(length)).then_some((bytes, ty))
    };
    let (mut registers, mut at) = (vec![], 0);
    while at < size {
        let lengths = [16, 8, 4, 2, 1].into_iter().filter(|&each| each <= widest.min(size - at));
        let (bytes, ty) = lengths.filter_map(|length| fitting(at..at + length)).next()?;
        at = bytes.end;
        registers.push((bytes, ty));
    }
    (registers.len() <= MAX_REGISTERS).then_some(registers)
}
