//! Deciding what becomes of each object.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::claims::Claims;
use super::declined::{Decline, Until, Waiting};
use super::pieces::{self, Piece};
use super::{links, temporaries};
use crate::llvm::{Context, Use};
use crate::slots::{Kind, Slot, Touch};

pub struct Plan {
    pub slot: Slot,
    /// In order.
    pub pieces: SmallVec<[Piece; 1]>,
    /// For each touch that pins bytes, the first of them.
    pub pins: FxHashMap<Use, u64>,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// It is one register, and every load and store has that type.
    Scalar,
    Split,
    /// It is split into registers, though it is only copied.
    Held,
    /// It stays in memory with all its writes, and registers answer its loads.
    Mirrored,
}

/// When objects that are only copied go into registers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hold {
    Never,
    Now,
    /// Once nothing else can be done.
    Last,
}

/// An object that is being cut up.
pub struct Draft {
    pub slot: Slot,
    pub claims: Claims,
    pub pieces: Vec<Piece>,
    pub outcome: Outcome,
}

impl Plan {
    /// The plan for the commonest object by far, or else the slot back.
    pub fn scalar(slot: Slot) -> Result<Plan, Slot> {
        let mut only = None;
        let is_scalar = slot.touches.iter().all(|touch| match touch.kind {
            Kind::Load(ty) | Kind::Store(ty) => {
                let is_plain = touch.offset == 0 && !touch.is_indexed() && !touch.is_volatile;
                is_plain && only.get_or_insert((ty, touch.size)).0 == ty
            }
            _ => touch.is_marker(),
        });
        let pieces = match only {
            _ if !is_scalar => return Err(slot),
            None => smallvec![],
            Some((ty, Some(_))) if ty.is_aggregate() => return Err(slot),
            Some((ty, size)) => {
                let bytes = 0..size.unwrap_or(u64::MAX);
                smallvec![Piece {
                    bytes,
                    register: Some(ty),
                    is_read: true,
                    is_typed: true,
                    grain: 0
                }]
            }
        };
        Ok(Plan { slot, pieces, pins: FxHashMap::default(), outcome: Outcome::Scalar })
    }
}

/// Plans for the slots that gain from one. The others go to `waiting`.
pub fn all(
    cx: &Context,
    slots: Vec<Slot>,
    is_thorough: bool,
    copies_exactly: bool,
    hold: Hold,
    waiting: &mut Vec<Waiting>,
) -> Vec<Plan> {
    let (mut drafts, mut whole) = (Vec::with_capacity(slots.len()), vec![]);
    for slot in slots {
        let claims = Claims::to_split(cx, &slot, is_thorough);
        match claims.and_then(|claims| cut(cx, &slot, Claims { copies_exactly, ..claims })) {
            Ok((claims, pieces)) => {
                drafts.push(Draft { slot, claims, pieces, outcome: Outcome::Split })
            }
            Err(reason) => whole.push((slot, reason)),
        }
    }
    links::agree(cx.layout(), &mut drafts);
    let holds =
        hold == Hold::Now || hold == Hold::Last && is_thorough && !drafts.iter().any(Draft::gains);
    if holds {
        temporaries::hold(cx, &mut drafts);
    }
    let clashes = links::clashes(cx.layout(), &drafts);
    let mut plans = Vec::with_capacity(drafts.len());
    for (draft, clashes) in drafts.into_iter().zip(clashes) {
        if draft.gains() && !clashes {
            let Draft { slot, claims, pieces, outcome } = draft;
            plans.push(Plan { slot, pieces: pieces.into(), pins: claims.pins, outcome });
        } else {
            let reason = draft.obstacle();
            whole.push((draft.slot, reason));
        }
    }
    for (slot, reason) in whole {
        if let Some(pieces) = mirror(cx, &slot, is_thorough) {
            let (pieces, pins) = (pieces.into(), FxHashMap::default());
            plans.push(Plan { slot, pieces, pins, outcome: Outcome::Mirrored });
            continue;
        }
        // What lies beyond a merge, and what an index is, change without its touches changing.
        let may_change = |touch: &Touch| {
            is_loose(touch) || matches!(touch.kind, Kind::Merge | Kind::Compare | Kind::SelfPointer)
        };
        let is_settled = !(matches!(reason, Decline::Indivisible) && !holds
            || slot.touches.iter().any(may_change));
        let alloca = slot.alloca;
        waiting.push(Waiting {
            alloca,
            reason,
            until: if is_settled { Until::Stale(slot) } else { Until::NextRound },
        });
    }
    plans
}

fn cut(cx: &Context, slot: &Slot, claims: Claims) -> Result<(Claims, Vec<Piece>), Decline> {
    let pieces = pieces::cut(cx.layout(), slot, &claims).ok_or(Decline::TooLarge)?;
    Ok((claims, pieces))
}

fn mirror(cx: &Context, slot: &Slot, is_thorough: bool) -> Option<Vec<Piece>> {
    let is_fixed_load = |touch: &Touch| matches!(touch.kind, Kind::Load(_)) && !touch.is_indexed();
    slot.touches.iter().any(is_fixed_load).then_some(())?;
    let (_, pieces) = cut(cx, slot, Claims::to_mirror(cx, slot, is_thorough).ok()?).ok()?;
    (!pieces.is_empty()).then_some(pieces)
}

impl Draft {
    fn gains(&self) -> bool {
        let is_same = matches!(&self.pieces[..], [only] if Some(only.bytes.end) == self.slot.size && only.bytes.start == 0);
        // Parting two arrays would only cost their addresses.
        self.pieces.iter().any(|piece| piece.register.is_some())
            || (!is_same && self.slot.touches.iter().all(|touch| !is_loose(touch)))
    }

    fn obstacle(&self) -> Decline {
        let pinning =
            || self.slot.touches.iter().filter(|t| self.claims.pins.contains_key(&t.operand));
        match pinning().find(|touch| is_loose(touch)).or(pinning().next()) {
            Some(touch) if is_loose(touch) => Decline::Indexed(touch.inst.into()),
            Some(touch) if touch.is_volatile => Decline::Volatile(touch.inst.into()),
            Some(touch) if touch.kind == Kind::Merge => Decline::Indexed(touch.inst.into()),
            _ => Decline::Indivisible,
        }
    }
}

/// Whether it is an access whose offset or length is known only at run time.
pub fn is_loose(touch: &Touch) -> bool {
    (touch.reads() || touch.writes()) && (touch.is_indexed() || touch.size.is_none())
}
