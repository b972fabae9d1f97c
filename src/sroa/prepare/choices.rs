//! Accesses at one of a few addresses become one access for each.
//!
//! ```text
//! load (select c, p, q) + k      =>  select c, (load p + k), (load q + k)
//! store v, (select c, p, q)      =>  if c { store v, p } else { store v, q }
//! load (phi p, q) + k            =>  phi (load p + k), (load q + k)
//! load p + s * (select c, i, j)  =>  select c, (load p + s * i), (load p + s * j)
//! ```
//!
//! A load that did not run before must be unable to trap, or else goes behind a branch too.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::report;
use crate::llvm::{
    Access, Alloca, Block, Builder, Context, Flags, Inst, Layout, Op, Opcode, Phi, Predicate, Value,
};
use crate::slots::{Kind, Slot, Touch, alignment_at};
use crate::sroa::plan::is_loose;
use crate::sroa::{merges, pieces};

/// How far below its phi, or an access that shows it to be safe, a load may be.
const MAX_DISTANCE: usize = 256;
/// The most values that a phi of constant indices may have.
const MAX_INDICES: usize = 16;
/// How many merges in a row are followed.
const MAX_DEPTH: usize = 4;

/// An address and a constant to add to it.
type Target = (Value, i64);

pub struct Choice {
    pub access: Access,
    alloca: Alloca,
    among: Among,
}

enum Among {
    /// With the select whose weights a branch takes, and whether the loads can be speculated.
    Two {
        condition: Value,
        weighed: Option<Inst>,
        of: [Target; 2],
        is_safe: bool,
    },
    Incoming {
        phi: Phi,
        offset: i64,
    },
    /// For each value of the index, the offset in the object.
    Table {
        index: Value,
        offsets: SmallVec<[(Value, i64); 4]>,
    },
}

struct Finder<'a> {
    cx: &'a Context,
    slot: &'a Slot,
    may_branch: bool,
}

/// The choices among bytes that nothing else keeps in memory.
pub fn find(cx: &Context, slot: &Slot, may_branch: bool) -> Vec<Choice> {
    let finder = Finder { cx, slot, may_branch };
    let is_choice = |touch: &Touch| touch.kind == Kind::Merge || picker(slot, touch).is_some();
    let stays = |touch: &Touch| matches!(touch.kind, Kind::Compare | Kind::SelfPointer);
    if !slot.touches.iter().any(is_choice) || slot.touches.iter().any(stays) {
        return vec![];
    }
    let (mut candidates, mut pinned) = (vec![], vec![]);
    for touch in &slot.touches {
        let (bytes, choices) = if touch.kind == Kind::Merge {
            let choices = || finder.beyond(touch.inst, MAX_DEPTH, &mut { merges::MAX_USES });
            (merges::reach(slot, cx.layout(), touch), (!touch.is_indexed()).then(choices).flatten())
        } else if is_loose(touch) || touch.is_volatile {
            (slot.span(cx, touch), finder.indexed(touch).map(|choice| vec![choice]))
        } else {
            continue;
        };
        match choices {
            Some(choices) => candidates.push((bytes, choices)),
            None => pinned.push(bytes),
        }
    }
    let pinned = union(pinned);
    candidates.retain(|(bytes, _)| pieces::overlapping(&pinned, |each| each, bytes).is_empty());
    candidates.into_iter().flat_map(|(_, choices)| choices).collect()
}

/// In order, and disjoint.
fn union(mut ranges: Vec<Range<u64>>) -> Vec<Range<u64>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let joins = next.start <= last.end;
        if joins {
            last.end = last.end.max(next.end);
        }
        joins
    });
    ranges
}

/// The select or phi of constants, or the condition, that is a touch's only index.
fn picker(slot: &Slot, touch: &Touch) -> Option<(Value, Option<Opcode>)> {
    let [index] = slot.indices(touch) else { return None };
    let (value, extension) = match index.operand.value().op() {
        Op::Cast(opcode @ (Opcode::ZExt | Opcode::SExt), narrow) => (narrow, Some(opcode)),
        _ => (index.operand.value(), None),
    };
    let is_constant = |input: Value| input.as_i64().is_some();
    let picks = match value.op() {
        Op::Select(_, one, other) => is_constant(one) && is_constant(other),
        Op::Phi(phi) => merges::is_small(phi) && phi.operands().all(is_constant),
        _ => value.ty().int_bits() == Some(1),
    };
    picks.then_some((value, extension))
}

/// LLVM looks for an earlier access as far up as the last call, which may be the whole block. Past
/// a limit it is asked at the block's start instead, about objects that last as long as the function.
fn bounded_search(pointer: Value, place: Inst) -> Option<Inst> {
    let above = std::iter::successors(place.previous(), |inst| inst.previous());
    let is_end = |inst: &Inst| {
        inst.as_call().is_some_and(|call| call.intrinsic().is_none()) && inst.may_write_memory()
    };
    if above.take_while(|inst| !is_end(inst)).nth(MAX_DISTANCE).is_none() {
        return Some(place);
    }
    let base = pointer.underlying_object().as_inst();
    let lasts = base.is_none_or(|base| base.as_alloca().is_some());
    place.block().instructions().next().filter(|_| lasts)
}

impl Finder<'_> {
    /// The choices that take away all accesses beyond a merge, or those beyond the merges after it.
    fn beyond(&self, merge: Inst, depth: usize, budget: &mut usize) -> Option<Vec<Choice>> {
        let found = merges::touches(self.slot, self.cx.layout(), merge, budget)?;
        let (mut own, mut further) = (vec![], vec![]);
        for touch in &found.touches {
            match (touch.kind, merge.op()) {
                _ if touch.is_indexed() || touch.is_volatile => return None,
                (Kind::Merge, _) if touch.inst.is_unused() => return None,
                (Kind::Merge, _) => {
                    further.extend(self.beyond(touch.inst, depth.checked_sub(1)?, budget)?);
                }
                (Kind::Load(_) | Kind::Store(_), Op::Select(condition, one, other)) => {
                    let of = [(one, touch.offset), (other, touch.offset)];
                    own.push(self.either(touch.inst.as_access()?, condition, Some(merge), of)?);
                }
                (Kind::Load(_), Op::Phi(phi)) => own.push(self.incoming(phi, touch)?),
                _ => return None,
            }
        }
        own.extend(further);
        (!own.is_empty()).then_some(own)
    }

    fn choice(&self, access: Access, among: Among) -> Choice {
        Choice { access, alloca: self.slot.alloca, among }
    }

    /// LLVM gives up on a select whose sides are in one object, so those are asked one by one.
    fn can_load(&self, load: Access, (pointer, offset): Target, place: Inst) -> bool {
        let mut sides: SmallVec<[Value; 4]> = smallvec![pointer];
        for _ in 0..4 * MAX_DEPTH {
            let Some(side) = sides.pop() else { return true };
            match side.op() {
                _ if self.never_traps(load, (side, offset), place) => {}
                Op::Select(condition, one, other) if self.cx.is_defined(condition, place) => {
                    sides.extend([one, other]);
                }
                _ => return false,
            }
        }
        false
    }

    fn never_traps(&self, load: Access, (pointer, offset): Target, place: Inst) -> bool {
        let (ty, alignment) = (load.ty(), load.alignment());
        let Some(place) = bounded_search(pointer, place) else { return false };
        let Some(size) = self.cx.layout().store_size(ty) else { return false };
        match u64::try_from(offset) {
            Ok(0) => self.cx.can_load(pointer, ty, alignment, place),
            Ok(offset) if offset < 1 << 32 => {
                let bytes = self.cx.types().byte().array_of(offset + size);
                self.cx.can_load(pointer, bytes, alignment_at(alignment, offset), place)
            }
            _ => false,
        }
    }

    fn either(
        &self,
        access: Access,
        condition: Value,
        weighed: Option<Inst>,
        of: [Target; 2],
    ) -> Option<Choice> {
        let is_load = access.stored().is_none() && access.is_simple();
        let is_safe = is_load && of.iter().all(|&target| self.can_load(access, target, *access));
        (!access.is_volatile() && (is_safe || self.may_branch))
            .then(|| self.choice(access, Among::Two { condition, weighed, of, is_safe }))
    }

    fn incoming(&self, phi: Phi, touch: &Touch) -> Option<Choice> {
        let load = touch.inst.as_access().filter(|load| load.is_simple())?;
        let mut is_certain = true;
        let above = std::iter::successors(load.previous(), |inst| inst.previous());
        for (count, inst) in above.take_while(|inst| inst.as_phi().is_none()).enumerate() {
            (count < MAX_DISTANCE && !inst.may_write_memory()).then_some(())?;
            is_certain &= inst.always_continues();
        }
        let has_room = |(pointer, from): (Value, Block)| {
            let end = from.terminator();
            let is_due = is_certain && from.successors().len() == 1;
            matches!(end.opcode(), Opcode::Br | Opcode::Switch | Opcode::IndirectBr)
                && (is_due || self.can_load(load, (pointer, touch.offset), end))
        };
        (load.block() == phi.block() && merges::is_small(phi) && phi.incoming().all(has_room))
            .then(|| self.choice(load, Among::Incoming { phi, offset: touch.offset }))
    }

    fn indexed(&self, touch: &Touch) -> Option<Choice> {
        let (value, extension) = picker(self.slot, touch)?;
        let (access, index) = (touch.inst.as_access()?, self.slot.indices(touch)[0]);
        let offset = |constant: Value| {
            let count = match extension {
                Some(Opcode::ZExt) => constant.as_u64()? as i64,
                _ => constant.as_i64()?,
            };
            let bytes = touch.offset.wrapping_add(count.wrapping_mul(index.stride));
            Some(crate::address::wrap(bytes, index.bits))
        };
        let target = |constant| Some((self.slot.alloca.value(), offset(constant)?));
        match value.op() {
            Op::Select(condition, one, other) => {
                self.either(access, condition, value.as_inst(), [target(one)?, target(other)?])
            }
            Op::Phi(phi) if touch.reads() && access.is_simple() => {
                let mut offsets = SmallVec::<[(Value, i64); 4]>::new();
                for input in phi.operands() {
                    if offsets.iter().all(|&(known, _)| known != input) {
                        offsets
                            .push((input, offset(input).filter(|_| offsets.len() < MAX_INDICES)?));
                    }
                }
                let alloca = self.slot.alloca.value();
                let is_safe =
                    offsets.iter().all(|&(_, at)| self.can_load(access, (alloca, at), *access));
                (is_safe && !offsets.is_empty())
                    .then(|| self.choice(access, Among::Table { index: value, offsets }))
            }
            // A store would become a branch that the source does not have.
            _ if touch.reads() && value.ty().int_bits() == Some(1) => {
                let of = [target(value.ty().int(1))?, target(value.ty().zero())?];
                self.either(access, value, None, of)
            }
            _ => None,
        }
    }
}

impl Choice {
    /// Adds to `spare` what may have lost its last use. Does nothing if an earlier choice has
    /// replaced a load that this one holds, in which case the next round finds it again.
    pub fn apply(self, cx: &Context, spare: &mut Vec<Value>) {
        let (access, layout) = (self.access, cx.layout());
        let is_gone = |value: Value| value.as_inst().is_some_and(Inst::is_erased);
        let repeat = |place: Inst, target| repeat(&Builder::before(place), layout, access, target);
        let (result, name) = match self.among {
            _ if access.is_erased() => return,
            Among::Two { condition, of, .. }
                if [condition, of[0].0, of[1].0].into_iter().any(is_gone) =>
            {
                return;
            }
            Among::Two { condition, weighed, of, is_safe: true } => {
                let [one, other] = of.map(|target| repeat(*access, target));
                let select = Builder::before(*access).select(condition, one, other);
                if let Some((new, old)) = select.as_inst().zip(weighed) {
                    new.copy_metadata(old, "prof");
                    new.copy_metadata(old, "unpredictable");
                }
                (Some(select), "SpeculatedSelect")
            }
            // An undefined condition made the address undefined, and so the access.
            Among::Two { condition, weighed, of, .. } => {
                let ends = cx.fork(condition, *access, weighed);
                let inputs = [0, 1].map(|side| (repeat(ends[side], of[side]), ends[side].block()));
                (
                    access.stored().is_none().then(|| merge(access, access.block(), &inputs)),
                    "BranchedSelect",
                )
            }
            Among::Incoming { phi, offset } => {
                let mut loads = FxHashMap::default();
                let input = |(pointer, from): (Value, Block)| {
                    let load = || repeat(from.terminator(), (pointer, offset));
                    (*loads.entry(from).or_insert_with(load), from)
                };
                let inputs: Vec<_> = phi.incoming().map(input).collect();
                (Some(merge(access, phi.block(), &inputs)), "SpeculatedPhi")
            }
            Among::Table { index, offsets } => {
                let (b, at) = (Builder::before(*access), |offset| {
                    repeat(*access, (self.alloca.value(), offset))
                });
                let result =
                    offsets[1..].iter().fold(at(offsets[0].1), |rest, &(value, offset)| {
                        b.select(b.compare(Predicate::Eq, index, value), at(offset), rest)
                    });
                (Some(result), "SpeculatedIndex")
            }
        };
        report(cx, name, self.alloca, *access, "this access is repeated for each possible address");
        spare.push(access.pointer());
        if let Some(result) = result {
            result.take_name(access.value());
            access.replace_all_uses_with(result);
        }
        cx.erase(*access);
    }
}

/// Repeats an access at another address. Only what cannot make it undefined is kept.
fn repeat(b: &Builder, layout: Layout, access: Access, (mut pointer, offset): Target) -> Value {
    if offset != 0 {
        pointer = b.byte_gep(pointer, layout.index_type(pointer.ty()).int(offset), Flags::empty());
    }
    if access.is_atomic() {
        return *b.copy_with(*access, access.stored().into_iter().chain([pointer]));
    }
    let alignment = alignment_at(access.alignment(), offset as u64);
    let new = match access.stored() {
        Some(value) => b.store(value, pointer, alignment),
        None => b.load(access.ty(), pointer, alignment),
    };
    new.inherit_access_metadata(*access, 0);
    new.value()
}

fn merge(load: Access, block: Block, inputs: &[(Value, Block)]) -> Value {
    let phi = block.add_phi(load.ty(), inputs.len());
    phi.set_location(load.location());
    inputs.iter().for_each(|&(value, from)| phi.add_incoming(value, from));
    phi.value()
}
