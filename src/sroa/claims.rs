//! What each touch asks of an object's bytes.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::declined::Decline;
use super::{leaves, merges, ranges};
use crate::llvm::{Context, Layout, Type, Use};
use crate::slots::{Kind, Slot, Touch};

#[derive(Clone)]
pub struct Claim {
    pub bytes: Range<u64>,
    pub shape: Shape,
    pub reads: bool,
    pub writes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// A load or a store.
    Value(Type),
    /// What the other side of a copy holds here.
    Hint(Type),
    Copy,
    Fill {
        is_zero: bool,
    },
    /// The bytes must stay together in memory.
    Pin,
}

#[derive(Default)]
pub struct Claims {
    pub list: Vec<Claim>,
    /// For each touch that pins bytes, the first of them.
    pub pins: FxHashMap<Use, u64>,
    /// Whether the object stays in memory, and is only mirrored.
    pub stays: bool,
    /// Whether copied bytes stay in memory unless their register is sure to lose nothing of them.
    pub copies_exactly: bool,
}

/// What a touch can reach, if it pins that.
type Pin = Option<Range<u64>>;

impl Claims {
    /// For cutting the object up. Without `is_thorough`, indices are taken to be unbounded.
    pub fn to_split(cx: &Context, slot: &Slot, is_thorough: bool) -> Result<Claims, Decline> {
        Self::of(cx, slot, is_thorough, false)
    }

    /// For forwarding stores to loads while the object stays.
    pub fn to_mirror(cx: &Context, slot: &Slot, is_thorough: bool) -> Result<Claims, Decline> {
        Self::of(cx, slot, is_thorough, true)
    }

    fn of(cx: &Context, slot: &Slot, is_thorough: bool, stays: bool) -> Result<Claims, Decline> {
        let (layout, size) = (cx.layout(), slot.size.ok_or(Decline::Scalable)?);
        let matters = |touch: &Touch| match touch.kind {
            _ if !stays => !touch.is_marker(),
            Kind::Load(ty) => {
                let is_inside = touch.bytes().is_some_and(|bytes| bytes.end <= size);
                is_inside && !touch.is_volatile && !ty.is_aggregate()
            }
            kind => touch.writes() || matches!(kind, Kind::Merge | Kind::SelfPointer),
        };
        let touches = || slot.touches.iter().filter(|touch| matters(touch));
        let mut pins = Vec::with_capacity(slot.touches.len());
        let mut loose = vec![];
        for touch in touches() {
            let pin = pin(slot, layout, touch, stays)?;
            if pin.is_some() && touch.kind != Kind::Merge && touch.bytes().is_none() {
                loose.push((pins.len(), touch));
            }
            pins.push(pin);
        }
        if is_thorough && !loose.is_empty() {
            ranges::narrow(cx, slot, &loose, &mut pins);
        }
        let mut claims = Claims { stays, list: Vec::with_capacity(pins.len()), ..Self::default() };
        for (touch, pin) in touches().zip(pins) {
            match (pin, touch.bytes()) {
                (Some(bytes), _) if bytes.is_empty() => return Err(Decline::Undefined),
                (Some(bytes), _) => claims.pin(touch, bytes),
                (None, Some(bytes)) if !touch.is_dead(size) => {
                    claims.add(layout, touch, bytes, size)
                }
                (None, _) if stays => {}
                (None, _) => return Err(Decline::Undefined),
            }
        }
        if !stays && !loose.is_empty() {
            claims.pin_moves_within(slot);
        }
        Ok(claims)
    }

    fn pin(&mut self, touch: &Touch, bytes: Range<u64>) {
        self.pins.insert(touch.operand, bytes.start);
        self.list.push(Claim { bytes, shape: Shape::Pin, reads: true, writes: true });
    }

    fn add(&mut self, layout: Layout, touch: &Touch, bytes: Range<u64>, size: u64) {
        let mut claim = |start: u64, length: u64, shape| {
            if start < size && length > 0 {
                let bytes = start..size.min(start + length);
                self.list.push(Claim {
                    bytes,
                    shape,
                    reads: touch.reads(),
                    writes: touch.writes(),
                });
            }
        };
        let shape = match touch.kind {
            Kind::Load(ty) | Kind::Store(ty) if ty.is_aggregate() => {
                for leaf in leaves::of(layout, ty).into_iter().flatten() {
                    let length = layout.store_size(leaf.ty).unwrap_or(0);
                    claim(bytes.start + leaf.offset, length, Shape::Value(leaf.ty));
                }
                return;
            }
            Kind::Load(ty) | Kind::Store(ty) => Shape::Value(ty),
            Kind::Fill => Shape::Fill { is_zero: touch.inst.operand(1).is_zero() },
            _ => Shape::Copy,
        };
        claim(bytes.start, bytes.end - bytes.start, shape);
    }

    /// A move within the object cannot go piece by piece if it is unknown which way it overlaps.
    fn pin_moves_within(&mut self, slot: &Slot) {
        for touch in &slot.touches {
            let other = match touch.kind {
                Kind::CopyIn => touch.inst.operand_use(1),
                Kind::CopyOut => touch.inst.operand_use(0),
                _ => continue,
            };
            if let Some(bytes) = touch.bytes().filter(|_| self.pins.contains_key(&other)) {
                self.pin(touch, bytes.start..bytes.end.min(slot.size.unwrap_or(0)));
            }
        }
    }
}

/// What a touch pins, before anything is known of its indices and its length.
fn pin(slot: &Slot, layout: Layout, touch: &Touch, stays: bool) -> Result<Pin, Decline> {
    let must_pin = match touch.kind {
        Kind::Merge => return pin_merge(slot, layout, touch, stays),
        Kind::Observe => return Err(Decline::Observed(touch.inst.into())),
        Kind::Load(_) | Kind::Store(_) if touch.size.is_none() => return Err(Decline::Scalable),
        Kind::Load(ty) | Kind::Store(ty) => ty.is_aggregate() && leaves::of(layout, ty).is_none(),
        Kind::CopyIn => stays,
        Kind::CopyOut | Kind::Fill => false,
        _ => return Err(Decline::escape(touch.inst)),
    };
    let is_fixed = !touch.is_indexed() && touch.size.is_some();
    let pins = must_pin || !is_fixed || touch.is_volatile;
    Ok(pins.then(|| slot.clamp(slot.reach_within(touch, |_| None))))
}

fn pin_merge(slot: &Slot, layout: Layout, touch: &Touch, stays: bool) -> Result<Pin, Decline> {
    let escape = || Decline::escape(touch.inst);
    let beyond = merges::beyond(slot, layout, touch.inst).ok_or_else(escape)?;
    if stays && !beyond.writes {
        return Ok(None);
    }
    Ok(Some(slot.clamp(Some(beyond.reach(touch).ok_or_else(escape)?))))
}

impl Touch {
    /// Whether it is an access that has no bytes, or is undefined in an object of this size.
    /// A load may run past the end, since other passes widen loads.
    pub(super) fn is_dead(&self, size: u64) -> bool {
        if self.is_indexed() || !(self.reads() || self.writes()) {
            return false;
        }
        let is_load = matches!(self.kind, Kind::Load(_));
        let Some(start) = u64::try_from(self.offset).ok().filter(|&at| at < size) else {
            return true;
        };
        self.size.is_some_and(|length| length == 0 || (!is_load && length > size - start))
    }
}
