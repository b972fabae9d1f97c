//! Objects that are copied to each other, and so should be cut alike.
//!
//! The type of each piece that is a register goes across the copies as a hint, so a chain of
//! temporaries is split in one round, and its copies turn into no code at all.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::claims::{Claim, Shape};
use super::pieces::{self, Piece};
use super::plan::Draft;
use crate::llvm::{Inst, Layout, Type};
use crate::slots::{Kind, has_plain_bytes};

/// How often one object is cut anew. Copies between unlike pieces are still right.
const MAX_RECUTS: u8 = 6;

/// One direction of a copy.
struct Link {
    bytes: Range<u64>,
    other: usize,
    other_start: u64,
    /// A `memcpy` or `memmove`, as opposed to a load whose value is stored.
    is_bulk: bool,
}

impl Link {
    fn across(&self, bytes: &Range<u64>) -> Range<u64> {
        let across = |at: u64| at - self.bytes.start + self.other_start;
        across(bytes.start.max(self.bytes.start))..across(bytes.end.min(self.bytes.end))
    }

    fn covers(&self, piece: &Piece) -> bool {
        self.bytes.start <= piece.bytes.start && piece.bytes.end <= self.bytes.end
    }
}

/// For each draft, its links.
fn find(drafts: &[Draft]) -> Vec<Vec<Link>> {
    let touches = || {
        let all = drafts.iter().enumerate().flat_map(|(index, draft)| {
            draft.slot.touches.iter().map(move |touch| (index, draft, touch))
        });
        all.filter(|(_, draft, touch)| !draft.claims.pins.contains_key(&touch.operand))
    };
    let mut sources: FxHashMap<Inst, (usize, u64)> = FxHashMap::default();
    for (index, draft, touch) in touches() {
        let is_source = match touch.kind {
            Kind::Load(ty) => {
                ty.is_int() && touch.inst.users().all(|user| user.as_access().is_some())
            }
            kind => kind == Kind::CopyOut,
        };
        if let Some(bytes) =
            touch.bytes().filter(|bytes| is_source && Some(bytes.end) <= draft.slot.size)
        {
            sources.insert(touch.inst, (index, bytes.start));
        }
    }
    let mut links: Vec<Vec<Link>> = drafts.iter().map(|_| vec![]).collect();
    for (index, _, touch) in touches().take_while(|_| !sources.is_empty()) {
        let (source, is_bulk) = match touch.kind {
            Kind::CopyIn => (Some(touch.inst), true),
            Kind::Store(_) => (touch.inst.operand(0).as_inst(), false),
            _ => continue,
        };
        if let Some(&(other, other_start)) = source.and_then(|inst| sources.get(&inst))
            && let Some(bytes) = touch.bytes()
        {
            let link = Link { bytes, other, other_start, is_bulk };
            let (bytes, other_start) = (link.across(&link.bytes), link.bytes.start);
            links[other].push(Link { bytes, other: index, other_start, is_bulk });
            links[index].push(link);
        }
    }
    links
}

fn within<'a>(draft: &'a Draft, bytes: &Range<u64>) -> &'a [Piece] {
    &draft.pieces[pieces::overlapping(&draft.pieces, |piece| &piece.bytes, bytes)]
}

/// Passes hints along the copies until the drafts agree.
pub fn agree(layout: Layout, drafts: &mut [Draft]) {
    let links = find(drafts);
    let mut queue: VecDeque<usize> =
        (0..drafts.len()).filter(|&at| !links[at].is_empty()).collect();
    let mut is_queued = vec![true; drafts.len()];
    let mut is_stale = vec![false; drafts.len()];
    let mut recuts = vec![0; drafts.len()];
    let mut given = vec![FxHashSet::default(); drafts.len()];
    while let Some(index) = queue.pop_front() {
        is_queued[index] = false;
        if std::mem::take(&mut is_stale[index]) {
            recuts[index] += 1;
            drafts[index].recut(layout);
        }
        for link in links[index].iter().filter(|link| recuts[link.other] < MAX_RECUTS) {
            let hint = |piece: &Piece| {
                let ty = piece.register.filter(|_| piece.is_typed && link.covers(piece))?;
                let (bytes, other) = (link.across(&piece.bytes), &drafts[link.other]);
                let is_settled = match within(other, &bytes) {
                    [there] => there.bytes == bytes && there.is_typed && there.register == Some(ty),
                    others => others.is_empty(),
                };
                (!is_settled).then_some((bytes, ty))
            };
            let hints: Vec<_> =
                within(&drafts[index], &link.bytes).iter().filter_map(hint).collect();
            for (bytes, ty) in hints {
                if given[link.other].insert((bytes.start, ty)) {
                    drafts[link.other].hint(bytes, ty);
                    is_stale[link.other] = true;
                }
            }
            if is_stale[link.other] && !std::mem::replace(&mut is_queued[link.other], true) {
                queue.push_back(link.other);
            }
        }
    }
}

/// For each draft, whether it must wait a round. A value that is more than its bytes can be copied
/// to or from memory, or a register just like it, but not be cut or put together.
pub fn clashes(layout: Layout, drafts: &[Draft]) -> Vec<bool> {
    let is_opaque = |piece: &&Piece| piece.register.is_some_and(|ty| !has_plain_bytes(layout, ty));
    let mut clashes = vec![false; drafts.len()];
    if !drafts.iter().any(|draft| draft.pieces.iter().any(|piece| is_opaque(&piece))) {
        return clashes;
    }
    for (index, links) in find(drafts).iter().enumerate() {
        for link in links.iter().filter(|link| link.is_bulk) {
            let fits = |piece: &Piece| {
                let bytes = link.across(&piece.bytes);
                match within(&drafts[link.other], &bytes) {
                    [there] if there.register.is_none() => {
                        there.bytes.start <= bytes.start && bytes.end <= there.bytes.end
                    }
                    [there] => there.bytes == bytes && there.register == piece.register,
                    others => others.is_empty(),
                }
            };
            if !clashes[index]
                && !within(&drafts[index], &link.bytes).iter().filter(is_opaque).all(fits)
            {
                clashes[link.other] = true;
            }
        }
    }
    clashes
}

impl Draft {
    fn hint(&mut self, bytes: Range<u64>, ty: Type) {
        self.claims.list.push(Claim { bytes, shape: Shape::Hint(ty), reads: false, writes: false });
    }

    /// Cuts it anew, with the hints that it has been given.
    fn recut(&mut self, layout: Layout) {
        if let Some(pieces) = pieces::cut(layout, &self.slot, &self.claims) {
            self.pieces = pieces;
        }
    }
}
