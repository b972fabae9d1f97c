//! The offset of every pointer into an object, through phis and selects too.
//!
//! A *merge* is a phi or a select of such pointers, as a stack's `top` is. It becomes an integer
//! that counts the *unit* by which all the object's merges move.

use num_integer::Integer;
use rustc_hash::FxHashMap;

use super::Declined;
use super::position::{Key, Offset, Source, Term};
use crate::llvm::{Alloca, Context, Flags, Inst, Opcode, Value};
use crate::slots::{Kind, Slot, Touch};

/// Each round of the search follows one more merge in a chain, and walks all uses again.
const MAX_ROUNDS: usize = 64;

pub struct Pointers<'a> {
    cx: &'a Context,
    pub slot: Slot,
    /// The narrowest arithmetic that any of the pointers uses.
    pub index_bits: u32,
    origins: FxHashMap<Value, Origin>,
    /// In bytes.
    unit: i64,
    /// Whether an input of a merge may wrap. Then merges count bytes, to lose no high bits.
    merges_may_wrap: bool,
}

/// What a pointer is derived from by GEPs and casts.
#[derive(Clone, Copy)]
struct Origin {
    /// The merge, with one offset that it may have. `None` for the alloca.
    merge: Option<(Inst, i64)>,
    is_in_bounds: bool,
}

impl<'a> Pointers<'a> {
    pub fn of(cx: &'a Context, alloca: Alloca) -> Result<Self, Declined> {
        let (slot, mut origins) = walk(cx, alloca)?;
        let mut index_bits = cx.layout().index_bits(alloca.ty());
        for &pointer in &slot.pointers {
            let mut origin = origins[&pointer.operand(0)];
            origin.is_in_bounds &=
                pointer.opcode() != Opcode::Gep || pointer.flags().contains(Flags::IN_BOUNDS);
            origins.insert(*pointer, origin);
            index_bits = index_bits.min(cx.layout().index_bits(pointer.ty()));
        }
        let mut all = Pointers { cx, slot, index_bits, origins, unit: 1, merges_may_wrap: false };
        all.find_unit();
        Ok(all)
    }

    fn find_unit(&mut self) {
        let (mut unit, mut may_wrap) = (0u64, false);
        for input in self.slot.touches.iter().filter(|touch| touch.kind == Kind::Merge) {
            let offset = self.past_origin(input);
            let (_, sample) = self.origins[&*input.inst].merge.expect("it is its own origin");
            unit = unit.gcd(&offset.step().unsigned_abs()).gcd(&offset.constant.abs_diff(sample));
            may_wrap |= offset.may_wrap;
        }
        let size = self.slot.size.unwrap_or(0);
        let power_of_two = (1 << unit.trailing_zeros().min(32)).min(size.next_power_of_two());
        let is_usable = !may_wrap && (1..=size).contains(&unit);
        self.unit = if is_usable { unit } else { power_of_two } as i64;
        self.merges_may_wrap = may_wrap;
    }

    pub fn offset(&self, touch: &Touch) -> Offset {
        let mut offset = self.past_origin(touch);
        if let Some((merge, sample)) = self.origins[&touch.operand.value()].merge {
            let stride = self.stride();
            let zeros = (self.unit / stride).trailing_zeros();
            offset.terms.push(Term { source: Source::Merge(merge), stride, zeros });
            offset.constant =
                offset.constant.wrapping_sub(sample).wrapping_add(sample.mod_floor(&self.unit));
            offset.may_wrap |= self.merges_may_wrap;
        }
        offset
    }

    /// The value that a merge takes from one of its inputs.
    pub fn merge_key(&self, input: &Touch) -> Key {
        let offset = self.offset(input);
        offset.key(offset.constant.mod_floor(&self.unit), self.stride())
    }

    fn stride(&self) -> i64 {
        if self.merges_may_wrap { 1 } else { self.unit }
    }

    /// The offset, if a merge that it comes from is at its sample.
    fn past_origin(&self, touch: &Touch) -> Offset {
        let origin = self.origins[&touch.operand.value()];
        // A phi's place is no guide to what holds on one of its edges.
        let place = touch.operand.value().as_inst().filter(|_| touch.kind == Kind::Merge);
        let place = place.unwrap_or(touch.inst);
        let terms = self.slot.indices(touch).iter().map(|index| Term {
            source: Source::Index(index.operand),
            stride: index.stride,
            zeros: self.cx.known_bits(index.operand.value(), place).zeros.trailing_ones(),
        });
        let may_wrap = !origin.is_in_bounds;
        let offset =
            Offset { constant: touch.offset, terms: terms.collect(), may_wrap, bounds: None };
        if origin.merge.is_none() && self.index_bits >= 32 {
            return offset.bounded(self.cx, place);
        }
        offset
    }
}

/// Finds the touches beyond all merges, and the origins of the alloca and the merges.
fn walk(cx: &Context, alloca: Alloca) -> Result<(Slot, FxHashMap<Value, Origin>), Declined> {
    let mut origins = FxHashMap::default();
    let mut merges = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let slot = Slot::with_aliases(alloca, cx.layout(), &merges)?;
        let known = merges.len();
        for touch in slot.touches.iter().filter(|touch| touch.kind == Kind::Merge) {
            origins.entry(*touch.inst).or_insert_with(|| {
                merges.push((*touch.inst, touch.offset));
                Origin { merge: Some((touch.inst, touch.offset)), is_in_bounds: true }
            });
        }
        if merges.len() == known {
            origins.insert(alloca.value(), Origin { merge: None, is_in_bounds: true });
            return Ok((slot, origins));
        }
    }
    Err(Declined::TooComplex)
}
