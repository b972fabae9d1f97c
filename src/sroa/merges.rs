//! What happens to an object's address beyond a phi or a select of pointers.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::llvm::{Access, Inst, Layout, Phi};
use crate::slots::{Kind, Slot, Touch};

/// The uses that are followed from one merge, since each of its inputs follows them anew.
pub const MAX_USES: usize = 256;

/// Whether a phi has few enough inputs that each of them, or each object, may look at them all.
pub fn is_small(phi: Phi) -> bool {
    phi.incoming().len() <= MAX_USES
}

#[derive(Default)]
pub struct Beyond {
    pub accesses: Vec<Access>,
    pub pointers: Vec<Inst>,
    /// The bytes accessed, counted from the merged address. `None` if there is no bound.
    extent: Option<Range<i64>>,
    pub writes: bool,
    /// Whether anything but other merges uses the address.
    pub is_used: bool,
}

/// The touches of a merged address, with offsets from it, up to the next merges.
pub fn touches(slot: &Slot, layout: Layout, merge: Inst, budget: &mut usize) -> Option<Slot> {
    let spend = |_| {
        *budget = budget.saturating_sub(1);
        *budget > 0
    };
    let found = Slot::from_roots(slot.alloca, layout, &[(*merge, 0)], spend).ok()?;
    (*budget > 0).then_some(found)
}

/// The bytes of the object that may be accessed beyond a merge.
pub fn reach(slot: &Slot, layout: Layout, touch: &Touch) -> Range<u64> {
    slot.clamp(beyond(slot, layout, touch.inst).and_then(|beyond| beyond.reach(touch)))
}

impl Beyond {
    /// The bytes accessed if the merge gives the address of this touch.
    pub fn reach(&self, touch: &Touch) -> Option<Range<i64>> {
        let extent = self.extent.as_ref().filter(|_| !touch.is_indexed())?;
        Some(extent.start.saturating_add(touch.offset)..extent.end.saturating_add(touch.offset))
    }
}

/// Follows a merge through any others. `None` if the address escapes.
pub fn beyond(slot: &Slot, layout: Layout, merge: Inst) -> Option<Beyond> {
    let (mut found, mut budget) = (Beyond::default(), MAX_USES);
    let (mut first, mut end, mut is_bounded) = (i64::MAX, i64::MIN, true);
    let mut offsets = FxHashMap::from_iter([(merge, 0)]);
    let mut pending = vec![(merge, 0i64)];
    while let Some((merge, base)) = pending.pop() {
        let next = touches(slot, layout, merge, &mut budget)?;
        found.pointers.extend(&next.pointers);
        for touch in &next.touches {
            let offset = base.checked_add(touch.offset)?;
            is_bounded &= !touch.is_indexed();
            found.is_used |= touch.kind != Kind::Merge;
            found.writes |= touch.writes();
            match (touch.kind, touch.size) {
                (Kind::Load(_) | Kind::Store(_), Some(size)) => {
                    (first, end) = (first.min(offset), end.max(offset.checked_add_unsigned(size)?));
                    found.accesses.extend(touch.inst.as_access());
                }
                (Kind::Merge, _) => match offsets.insert(touch.inst, offset) {
                    Some(known) => is_bounded &= known == offset,
                    None => pending.push((touch.inst, offset)),
                },
                (Kind::SelfPointer, _) => return None,
                _ => is_bounded = false,
            }
        }
    }
    found.extent = is_bounded.then_some(if first < end { first..end } else { 0..1 });
    Some(found)
}
