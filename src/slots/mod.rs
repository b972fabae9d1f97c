//! Stack objects: what touches which of their bytes, and how to hold those bytes in values.
//!
//! A *slot* is a static `alloca`. Its address flows through GEPs and casts to *touches*, the uses
//! that do something else with it. Each touch lies at a constant offset plus some run-time
//! *indices*, and [`Slot::span`] bounds the bytes that it can reach. [`Splicer`] reads and writes
//! byte ranges of a value as loads and stores would in memory.

mod debug;
mod splice;
mod walk;

use std::ops::Range;

pub use debug::Variables;
pub use splice::{Splicer, can_convert, has_plain_bytes};

use crate::llvm::{Alloca, Block, Context, Function, Inst, Type, Use, Value};
use crate::pass::Param;

/// A stack object whose address does not escape, but as its touches say.
pub struct Slot {
    pub alloca: Alloca,
    /// In bytes. `None` for a scalable type.
    pub size: Option<u64>,
    /// In no particular order. A copy within the object comes twice.
    pub touches: Vec<Touch>,
    /// The GEPs and casts that lead to the touches, each after the one that it is based on.
    pub pointers: Vec<Inst>,
    /// For each of `pointers`, its offset, unless that depends on an index.
    offsets: Vec<Option<i64>>,
    indices: Vec<Index>,
}

/// One use of an address in a slot.
#[derive(Clone, Copy)]
pub struct Touch {
    pub kind: Kind,
    pub inst: Inst,
    /// Where `inst` was at the time of the walk. Asking again would often miss the cache.
    pub block: Block,
    /// The operand of `inst` that holds the address.
    pub operand: Use,
    /// The constant part of the offset, which may lie outside the object.
    pub offset: i64,
    /// The bytes accessed. `None` unless it is a load, a store, a fill or a copy of fixed size.
    pub size: Option<u64>,
    pub is_volatile: bool,
    /// A range of `Slot::indices`.
    indices: (u32, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It may be atomic, which means nothing while no other thread has the address.
    Load(Type),
    Store(Type),
    /// A `memset`.
    Fill,
    /// A `memcpy` or `memmove` into the object.
    CopyIn,
    /// A `memcpy` or `memmove` out of it.
    CopyOut,
    LifetimeStart,
    LifetimeEnd,
    /// An operand of `llvm.assume`, which [`Use::drop_from_assume`] removes.
    Assume,
    /// A call that may read any byte, but neither writes nor keeps the address.
    Observe,
    /// A phi or a select of addresses, beyond which the walk does not go.
    Merge,
    Compare,
    /// A store of the address into the object itself.
    SelfPointer,
}

/// A run-time part of an offset: `stride` bytes times a signed operand of a GEP.
#[derive(Clone, Copy)]
pub struct Index {
    /// Held as a use, so that it follows when the value is replaced.
    pub operand: Use,
    pub stride: i64,
    /// The width of the GEP's arithmetic, to which the operand is sign-extended or truncated.
    pub bits: u32,
}

/// The first instruction found to give the address away, or to use it in an unknown way.
#[derive(Clone, Copy)]
pub struct Escape(pub Inst);

/// The allocas that can be slots, in order.
pub fn allocas(function: Function) -> impl Iterator<Item = Alloca> {
    let all = function.entry().instructions().filter_map(|inst| inst.as_alloca());
    all.filter(|alloca| alloca.is_static() && !alloca.is_swift_error())
}

/// The parameter under which no register carries bytes from one copy to another.
pub fn exact_copies(flag: &mut bool) -> Param<'_> {
    Param::flag("exact-copies", flag)
        .with_option("Keep bytes on the stack if they are copied in and out of it")
}

/// The alignment of the address `offset` bytes past one that is aligned to `alignment`.
pub fn alignment_at(alignment: u64, offset: u64) -> u64 {
    1 << (alignment | offset).trailing_zeros()
}

impl Touch {
    /// Whether its offset depends on a run-time value.
    pub fn is_indexed(&self) -> bool {
        self.indices.0 != self.indices.1
    }

    pub fn reads(&self) -> bool {
        matches!(self.kind, Kind::Load(_) | Kind::CopyOut)
    }

    pub fn writes(&self) -> bool {
        matches!(self.kind, Kind::Store(_) | Kind::Fill | Kind::CopyIn)
    }

    /// Whether it only informs the optimiser.
    pub fn is_marker(&self) -> bool {
        matches!(self.kind, Kind::LifetimeStart | Kind::LifetimeEnd | Kind::Assume)
    }

    /// Its bytes, if they are fixed and start at no negative offset.
    pub fn bytes(&self) -> Option<Range<u64>> {
        let start = u64::try_from(self.offset).ok().filter(|_| !self.is_indexed())?;
        Some(start..start.saturating_add(self.size?))
    }
}

impl Slot {
    /// Whether any of its touches or pointers has been erased since it was walked.
    pub fn is_stale(&self) -> bool {
        let touches = self.touches.iter().map(|touch| touch.inst);
        touches.chain(self.pointers.iter().copied()).any(Inst::is_erased)
    }

    pub fn indices(&self, touch: &Touch) -> &[Index] {
        &self.indices[touch.indices.0 as usize..touch.indices.1 as usize]
    }

    /// The object's own address and the pointers at constant offsets, with those offsets.
    pub fn fixed_pointers(&self) -> impl Iterator<Item = (Inst, i64)> {
        let derived = self.pointers.iter().zip(&self.offsets);
        let fixed = derived.filter_map(|(&pointer, &offset)| Some((pointer, offset?)));
        std::iter::once((*self.alloca, 0)).chain(fixed)
    }

    /// The bytes that a touch may reach, by what LLVM knows of its indices and its length.
    /// They may lie outside the object. `None` if there is no bound.
    pub fn reach(&self, cx: &Context, touch: &Touch) -> Option<Range<i64>> {
        self.reach_within(touch, |value| {
            cx.bounds(value, touch.inst).map(|bounds| (bounds.signed_min, bounds.signed_max))
        })
    }

    /// Like [`Slot::reach`], given the least and the greatest signed value of each integer.
    pub fn reach_within(
        &self,
        touch: &Touch,
        mut bounds: impl FnMut(Value) -> Option<(i64, i64)>,
    ) -> Option<Range<i64>> {
        let (mut first, mut last) = (touch.offset, touch.offset);
        for index in self.indices(touch) {
            let (least, greatest) = bounds(index.operand.value())?;
            let (one, other) =
                (least.checked_mul(index.stride)?, greatest.checked_mul(index.stride)?);
            first = first.checked_add(one.min(other))?;
            last = last.checked_add(one.max(other))?;
            // A sum that wraps at the GEP's width could come down anywhere.
            let fits = |offset| crate::address::wrap(offset, index.bits) == offset;
            (fits(first) && fits(last)).then_some(())?;
        }
        let longest = match (touch.size, touch.kind) {
            (Some(size), _) => size,
            (None, Kind::Fill | Kind::CopyIn | Kind::CopyOut) => {
                match bounds(touch.inst.operand(2)) {
                    Some((0.., greatest)) => greatest as u64,
                    _ => u64::MAX,
                }
            }
            (None, _) => u64::MAX,
        };
        Some(first..last.saturating_add_unsigned(longest))
    }

    /// The part of [`Slot::reach`] within the object, since an access outside it is undefined.
    pub fn span(&self, cx: &Context, touch: &Touch) -> Range<u64> {
        self.clamp(self.reach(cx, touch))
    }

    /// The part of a reach that lies within the object.
    pub fn clamp(&self, reach: Option<Range<i64>>) -> Range<u64> {
        let size = self.size.unwrap_or(u64::MAX);
        let clamp = |offset: i64| (offset.max(0) as u64).min(size);
        reach.map_or(0..size, |reach| clamp(reach.start)..clamp(reach.end))
    }

    /// Erases the object, its markers and its pointers, once all other touches are gone.
    pub fn erase(&self, cx: &Context) {
        for touch in self.touches.iter().filter(|touch| !touch.inst.is_erased()) {
            match touch.kind {
                Kind::Assume => touch.operand.drop_from_assume(),
                Kind::LifetimeStart | Kind::LifetimeEnd => cx.erase(touch.inst),
                _ => {}
            }
        }
        self.pointers.iter().rev().for_each(|&pointer| cx.erase(pointer));
        cx.erase(*self.alloca);
    }
}
