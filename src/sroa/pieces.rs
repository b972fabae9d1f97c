//! Cutting an object into pieces, and choosing what holds each.
//!
//! Integers, copies and fills are cut wherever another claim starts or ends. Other values are
//! *rigid*: no cut falls inside them, and smaller claims become extractions and insertions.

use std::ops::Range;

use num_integer::Integer;
use smallvec::SmallVec;

use super::claims::{Claim, Claims, Shape};
use super::leaves;
use crate::llvm::{Layout, Type, TypeKind};
use crate::slots::{Slot, can_convert, has_plain_bytes};

/// Claims may cover this many pieces in all, and this many more for each claim.
const MAX_COVERED: (usize, usize) = (1 << 20, 64);
/// The largest vector that is made up for claims of which none covers it.
const MAX_INVENTED_BYTES: u64 = 64;

/// Bytes that no piece has are never read, or never written.
#[derive(Clone, PartialEq, Eq)]
pub struct Piece {
    pub bytes: Range<u64>,
    /// The type of the register that holds it. `None` if it is in memory.
    pub register: Option<Type>,
    pub is_read: bool,
    /// Whether a load, a store or a hint gave it its type.
    pub is_typed: bool,
    /// No load tells apart the bytes in a run of this many, so they may share poison. 0 if none does.
    pub grain: u64,
}

/// The indices of the pieces that overlap these bytes.
pub fn overlapping<T>(
    all: &[T],
    of: impl Fn(&T) -> &Range<u64>,
    bytes: &Range<u64>,
) -> Range<usize> {
    let first = all.partition_point(|each| of(each).end <= bytes.start);
    let overlaps = |each: &T| of(each).start < bytes.end;
    // Most often there is one.
    let rest = if all.get(first + 1).is_some_and(overlaps) {
        &all[first..]
    } else {
        &all[first..all.len().min(first + 1)]
    };
    first..first + rest.partition_point(overlaps)
}

/// What the claims say about the bytes between two cuts.
#[derive(Clone, Default)]
struct Summary {
    bytes: Range<u64>,
    /// The best type of those that claims have for exactly these bytes.
    whole: Option<Type>,
    /// A type that another of those claims has.
    rival: Option<Type>,
    /// The lane or scalar type of the first value that covers only some of the bytes.
    lane: Option<Type>,
    has_other_lanes: bool,
    /// Whether a value, hinted or real, covers more than these bytes.
    is_inside_value: bool,
    /// Whether any claim covers only some of them.
    is_spliced: bool,
    /// Whether a value has a type that is more than its bytes.
    has_opaque_value: bool,
    is_bulk: bool,
    /// A vector of `i1` that fills exactly these bytes.
    mask: Option<Type>,
    has_pointer: bool,
    /// Whether a value is anything but pointers.
    has_data: bool,
    is_copied_in: bool,
    is_copied_out: bool,
    /// Whether it stays in memory for the sake of its copies.
    is_kept: bool,
    /// By a copy or a fill.
    is_overwritten: bool,
    has_fill: bool,
    has_pattern: bool,
    /// Whether a copy or a fill runs on from the bytes before.
    continues: bool,
    is_pinned: bool,
    is_read: bool,
    is_written: bool,
    grain: u64,
}

/// `None` if the claims overlap too much.
pub fn cut(layout: Layout, slot: &Slot, claims: &Claims) -> Option<Vec<Piece>> {
    let cuts = cuts(layout, claims);
    let between = |ends: &[u64]| Summary { bytes: ends[0]..ends[1], ..Summary::default() };
    let mut summaries: SmallVec<[Summary; 8]> = cuts.windows(2).map(between).collect();
    let mut budget = MAX_COVERED.0 + MAX_COVERED.1 * claims.list.len();
    // Each marker of a lifetime is repeated for each piece.
    let markers = slot.touches.iter().filter(|touch| touch.is_marker()).count();
    budget = (budget + MAX_COVERED.1 * markers).checked_sub(markers * summaries.len())?;
    for claim in &claims.list {
        let covered = overlapping(&summaries, |each| &each.bytes, &claim.bytes);
        budget = budget.checked_sub(covered.len())?;
        let is_plain = claim.ty().is_none_or(|ty| has_plain_bytes(layout, ty));
        summaries[covered].iter_mut().for_each(|each| each.add(layout, claim, is_plain));
    }
    summaries.retain(|each| (each.is_read && each.is_written) || each.has_own_value());
    summaries.iter_mut().for_each(|each| each.is_kept = each.loses_bytes(claims.copies_exactly));
    // A cut that only copies asked for would just make more copies.
    summaries.dedup_by(|next, last| last.absorb(next));
    let pieces = summaries.iter().map(|each| each.piece(layout, slot, claims.stays));
    Some(pieces.filter(|piece| piece.register.is_some() || !claims.stays).collect())
}

/// In order, the ends of all claims, less those that lie inside a rigid one.
fn cuts(layout: Layout, claims: &Claims) -> SmallVec<[u64; 16]> {
    let mut ends = SmallVec::<[(u64, bool, i32); 32]>::new();
    let mut last = None;
    for claim in &claims.list {
        let is_rigid = i32::from(claim.is_rigid(layout, claims.stays));
        if last.replace((&claim.bytes, is_rigid)) != Some((&claim.bytes, is_rigid)) {
            ends.push((claim.bytes.start, true, is_rigid));
            ends.push((claim.bytes.end, false, -is_rigid));
        }
    }
    ends.sort_unstable();
    let (mut cuts, mut open) = (SmallVec::new(), 0);
    for (at, starts, change) in ends {
        let was_open = open;
        open += change;
        if if starts { was_open == 0 } else { open == 0 } && cuts.last() != Some(&at) {
            cuts.push(at);
        }
    }
    cuts
}

impl Claim {
    fn ty(&self) -> Option<Type> {
        match self.shape {
            Shape::Value(ty) | Shape::Hint(ty) => Some(ty),
            _ => None,
        }
    }

    fn is_rigid(&self, layout: Layout, stays: bool) -> bool {
        match self.shape {
            Shape::Value(ty) => stays || !ty.is_int() || !has_plain_bytes(layout, ty),
            // A pointer that was cut up would lose its provenance.
            Shape::Hint(ty) => ty.scalar().is_pointer(),
            Shape::Copy | Shape::Fill { .. } => false,
            Shape::Pin => true,
        }
    }
}

impl Summary {
    fn size(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }

    fn is_typed(&self) -> bool {
        self.whole.is_some() || self.lane.is_some() || self.is_inside_value
    }

    /// Whether a load or a store is made of just these bytes, and so may name a variable.
    fn has_own_value(&self) -> bool {
        self.whole.is_some() && (self.is_read || self.is_written)
    }

    fn add(&mut self, layout: Layout, claim: &Claim, is_plain: bool) {
        let covers = claim.bytes.start <= self.bytes.start && self.bytes.end <= claim.bytes.end;
        self.is_read |= claim.reads;
        self.is_written |= claim.writes;
        self.is_spliced |= !covers;
        let is_mask = |ty: &Type| {
            ty.scalar().int_bits() == Some(1)
                && u64::from(ty.lanes()) == self.size().saturating_mul(8)
        };
        let mask = claim.ty().filter(|ty| !is_plain && claim.bytes == self.bytes && is_mask(ty));
        self.mask = self.mask.or(mask);
        self.has_opaque_value |= !is_plain && mask.is_none();
        let Some(ty) = claim.ty() else {
            self.is_pinned |= claim.shape == Shape::Pin;
            self.is_bulk = true;
            self.is_copied_in |= claim.writes && claim.shape == Shape::Copy;
            self.is_copied_out |= claim.reads;
            self.is_overwritten |= claim.writes;
            self.has_fill |= matches!(claim.shape, Shape::Fill { .. });
            self.has_pattern |= claim.shape == Shape::Fill { is_zero: false };
            self.continues |= claim.bytes.start < self.bytes.start;
            return;
        };
        *if ty.scalar().is_pointer() { &mut self.has_pointer } else { &mut self.has_data } = true;
        if claim.reads && is_plain {
            let lane = layout.store_size(ty.scalar()).unwrap_or(0);
            self.grain = self.grain.gcd(&lane).gcd(&claim.bytes.start.abs_diff(self.bytes.start));
        }
        if Some(ty) == self.whole && claim.bytes == self.bytes && claim.writes {
            return;
        }
        if !covers {
            self.has_other_lanes |= *self.lane.get_or_insert(ty.scalar()) != ty.scalar();
        } else if layout.store_size(ty) != Some(self.size()) {
            self.is_inside_value = true;
        } else if let Some(other) = self.whole.filter(|&other| other != ty) {
            self.is_pinned |= self.mask.is_none() && !can_convert(layout, ty, other);
            let is_better = rank(layout, ty) > rank(layout, other);
            let (best, rest) = if is_better { (ty, other) } else { (other, ty) };
            self.whole = Some(best);
            self.rival = self.rival.filter(|rival| rival.is_vector()).or(Some(rest));
        } else {
            self.whole = Some(ty);
        }
    }

    /// Whether a register could change what a copy moves. No type holds both pointers and other
    /// data. Bytes that pass from one copy to another may be either, or poison only in part.
    fn loses_bytes(&self, copies_exactly: bool) -> bool {
        let is_mixed = self.has_pointer && (self.has_data || self.has_pattern);
        let (comes, goes) = (self.is_copied_in, self.is_copied_out);
        ((comes || goes) && is_mixed) || (comes && goes && copies_exactly)
    }

    fn absorb(&mut self, next: &Summary) -> bool {
        let is_bytes = |each: &Summary| each.is_pinned || each.is_kept || !each.is_typed();
        let joins = next.continues && self.bytes.end == next.bytes.start;
        let absorbs =
            joins && is_bytes(self) && is_bytes(next) && !(self.is_pinned && next.is_pinned);
        if absorbs {
            self.bytes.end = next.bytes.end;
            self.is_pinned |= next.is_pinned;
            self.is_kept |= next.is_kept;
        }
        absorbs
    }

    fn piece(&self, layout: Layout, slot: &Slot, stays: bool) -> Piece {
        let is_simple = self.is_read && !self.is_spliced && self.whole.is_some();
        let may_hold = !self.is_pinned && !self.is_kept && (!stays || is_simple);
        let register = if may_hold { self.register(layout, slot) } else { None };
        let (bytes, is_read) = (self.bytes.clone(), self.is_read);
        Piece { bytes, register, is_read, is_typed: self.is_typed(), grain: self.grain }
    }

    fn register(&self, layout: Layout, slot: &Slot) -> Option<Type> {
        let size = self.size();
        let int = || slot.alloca.ty().types().int(8 * size as u32);
        if let Some(mask) = self.mask {
            // Its lanes are the finest, so other values of its size lose nothing in it.
            let is_cast = !(self.is_bulk || self.is_spliced || self.is_inside_value);
            return (is_cast && !self.has_opaque_value && !self.has_pointer).then_some(mask);
        }
        if self.has_opaque_value {
            let ty = self.whole.filter(|_| !self.is_spliced)?;
            let is_bytes = self.is_bulk || self.is_inside_value || self.rival.is_some();
            return match ty.kind() {
                _ if !is_bytes => Some(ty),
                _ if has_plain_bytes(layout, ty) && !self.is_inside_value => Some(ty),
                // It has no room for all of a byte that passes through, and what a wider store
                // has written must not be loaded as an odd integer.
                TypeKind::Int(_) if !self.is_inside_value => match (self.is_copied_out, self.rival)
                {
                    (false, Some(_)) => Some(int()),
                    (is_copied_out, None) if !(is_copied_out && self.is_overwritten) => Some(ty),
                    _ => None,
                },
                _ => (self.is_copied_whole(ty) && !self.is_inside_value).then_some(ty),
            };
        }
        if let Some(ty) = self.whole {
            if let Some(finer) = self.with_finer_lanes(layout, ty) {
                return Some(finer);
            }
            let has_lane = |ty: &Type| ty.is_vector() && self.lane == Some(ty.scalar());
            return Some(
                self.rival.filter(|rival| has_lane(rival) && !has_lane(&ty)).unwrap_or(ty),
            );
        }
        if let Some(lane) = self.lane {
            let each = layout.store_size(lane)?;
            let is_vector =
                !self.has_other_lanes && size.is_multiple_of(each) && size <= MAX_INVENTED_BYTES;
            if is_vector && size > each {
                return Some(lane.vector_of((size / each) as u32));
            }
        }
        if self.is_inside_value {
            return Some(int());
        }
        let declared = leaves::type_at(layout, slot.alloca.allocated_type(), &self.bytes);
        let is_held = |&ty: &Type| {
            let is_whole = self.is_copied_whole(ty) && !self.is_spliced;
            let is_data = self.has_pattern && ty.scalar().is_pointer();
            layout.store_size(ty) == Some(size)
                && !is_data
                && (has_plain_bytes(layout, ty) || is_whole)
        };
        let fits = layout.is_legal_int(size.saturating_mul(8)) || size == 1;
        declared.filter(is_held).filter(|_| size <= 1024).or_else(|| fits.then(int))
    }

    /// A vector whose lanes would be cut takes the lanes of the values that cut them.
    fn with_finer_lanes(&self, layout: Layout, whole: Type) -> Option<Type> {
        let lane = self.lane.filter(|_| whole.is_vector() && !self.has_other_lanes)?;
        let (each, coarse) = (layout.store_size(lane)?, layout.store_size(whole.scalar())?);
        let is_finer = each < coarse && coarse % each == 0 && self.size() <= MAX_INVENTED_BYTES;
        (is_finer && !whole.scalar().is_pointer())
            .then(|| lane.vector_of((self.size() / each) as u32))
    }

    /// Whether a type without plain bytes keeps all that the copies and fills put in it.
    fn is_copied_whole(&self, ty: Type) -> bool {
        ty.scalar().is_pointer() && !self.has_pattern
            || ty.kind() == TypeKind::Other && !self.has_fill
    }
}

/// Pointers keep provenance, narrow lanes keep poison apart, and integers keep a NaN's bits.
fn rank(layout: Layout, ty: Type) -> (bool, bool, u64, bool, Option<u64>) {
    let lane = ty.scalar();
    let lanes = if let TypeKind::Vector(_, lanes) = ty.kind() { lanes.into() } else { 1 };
    let prefers = if ty.is_vector() { lane.is_float() } else { lane.is_int() };
    (has_plain_bytes(layout, ty), lane.is_pointer(), lanes, prefers, layout.bits(ty))
}
