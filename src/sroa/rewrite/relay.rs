//! Bytes that a copy brings in and another takes out go straight from memory to memory.
//!
//! ```text
//! memcpy(%pair, %from, 8)                   memmove(%to, %from, 4)
//! store float %y, %pair + 4          =>     store float %y, %to + 4
//! memcpy(%to, %pair, 8)
//! ```
//!
//! No register holds all that a byte can: an integer loses a pointer's provenance, and spreads one
//! byte's poison to the others. So a copy stays a copy wherever its source is plainly unchanged.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Rewriter;
use super::object::Object;
use super::transfer::Address;
use crate::llvm::{Inst, Value};

/// How far above the copy its source may have been read.
const MAX_DISTANCE: usize = 64;
/// A back end would call the library for a longer `memmove`.
const MAX_BYTES: u64 = 32;

/// Some bytes of a copy, and the value or the new object that holds them.
pub type Part = (Range<u64>, Value);

/// Where the bytes that were copied in came from.
pub struct Sources {
    /// By the value or the new object that holds them.
    known: FxHashMap<Value, Source>,
    /// Old and new objects that no source lies in, so that it does not matter what changes them.
    private: FxHashSet<Value>,
}

#[derive(Clone, Copy)]
struct Source {
    /// The load or the copy.
    reader: Inst,
    address: Address,
    size: u64,
}

impl Sources {
    pub fn new(objects: &[Object]) -> Self {
        let private = objects.iter().flat_map(Object::plainly_addressed).collect();
        Sources { known: FxHashMap::default(), private }
    }

    /// Notes that `reader` has put `size` bytes from `address` at the start of `holder`.
    pub fn add(&mut self, holder: Value, reader: Inst, address: Address, size: u64) {
        if !self.private.contains(&address.pointer.underlying_object()) {
            self.known.insert(holder, Source { reader, address, size });
        }
    }

    fn of(&self, (bytes, holder): &Part) -> Option<Source> {
        self.known.get(holder).copied().filter(|source| source.size == bytes.end - bytes.start)
    }

    /// Whether it leaves all sources, and what was read from them, as they were.
    fn survive(&self, inst: Inst) -> bool {
        let is_private = || self.private.contains(&inst.operand(0));
        match inst.as_call().and_then(|call| call.intrinsic()) {
            Some("llvm.lifetime.start" | "llvm.lifetime.end") => is_private(),
            Some("llvm.memcpy" | "llvm.memmove") => {
                is_private() && self.known.get(&inst.operand(0)).is_some_and(|it| it.reader == inst)
            }
            _ => !inst.may_write_memory(),
        }
    }
}

impl Rewriter<'_> {
    /// Moves those of `parts` that are still where they came from, and takes them off the list.
    /// The bytes between them are moved too, so the others must be written afterwards.
    pub fn relay(&mut self, to: Address, parts: &mut Vec<Part>) {
        let (origin, sources) = (self.origin, &self.sources);
        if parts.iter().all(|part| sources.of(part).is_none())
            || origin.as_call().and_then(|call| call.intrinsic()) == Some("llvm.memcpy.inline")
        {
            return;
        }
        let above = std::iter::successors(origin.previous(), |inst| inst.previous());
        let quiet: Vec<_> =
            above.take(MAX_DISTANCE).take_while(|&it| sources.survive(it)).collect();
        let fresh = |part: &Part| sources.of(part).filter(|it| quiet.contains(&it.reader));
        let Some((first, source)) = parts.iter().find_map(|it| Some((it.clone(), fresh(it)?)))
        else {
            return;
        };
        let is_moved = |part: &Part| {
            fresh(part).is_some_and(|Source { address, .. }| {
                address.pointer == source.address.pointer
                    && address.offset + first.0.start == source.address.offset + part.0.start
            })
        };
        let last = parts.iter().rfind(|part| is_moved(part)).expect("the first is one");
        let size = last.0.end - first.0.start;
        // `instcombine` would turn the move of one pointer into that of an integer.
        if size > MAX_BYTES || (*last == first && source.reader.ty().is_pointer()) {
            return;
        }
        parts.retain(|part| !is_moved(part));

        let sides = [to.plus(first.0.start), source.address].map(|side| self.pointer(side));
        let (types, length) = (self.b.types(), origin.operand(2).ty().int(size));
        let arguments = [sides[0].0, sides[1].0, length, types.bool().zero()];
        let call = self.b.intrinsic("llvm.memmove", types.void(), &arguments);
        for (index, (_, alignment)) in sides.into_iter().enumerate() {
            call.as_call().expect("it is one").reset_argument(index, alignment);
        }
        self.cx.remark("RelayedCopy", origin, || {
            format!("{size} bytes are copied straight from where they came from")
        });
    }
}
