//! Fills and copies that reach an object.
//!
//! One whose length is known only at run time is cut into equal *pieces* at fixed places. Each
//! piece moves only if it lies between the start and the end.

use num_integer::Integer;

use super::Declined;
use super::pointers::Pointers;
use super::position::{Key, Offset, Position, Reach, Span};
use crate::llvm::{Context, Inst};
use crate::slots::{Kind, Touch};

pub struct Transfer {
    pub to: Side,
    pub from: Side,
    /// If the length varies, the bytes from the first piece to the start. Then each span is that
    /// of all the pieces.
    pub start: Option<Key>,
}

#[derive(Clone)]
pub enum Side {
    Inside(Position),
    /// Other memory, at this argument of the call.
    Outside(usize),
    /// The byte of a `memset`.
    Byte,
    Zeros,
}

pub struct Piece {
    pub to: Side,
    pub from: Side,
    /// The bytes from the first piece.
    pub at: u32,
}

impl Side {
    pub fn span(&self) -> Option<Span> {
        if let Side::Inside(at) = self { Some(at.span) } else { None }
    }
}

impl Transfer {
    pub fn zeros(at: Position) -> Self {
        Transfer { to: Side::Inside(at), from: Side::Zeros, start: None }
    }

    /// From the one or two touches of a call. `None` if it can move no byte.
    pub fn of(
        cx: &Context,
        pointers: &Pointers,
        touches: &[&Touch],
        size: u32,
    ) -> Result<Option<Self>, Declined> {
        let offset = |is_side: fn(&Touch) -> bool| {
            touches.iter().find(|touch| is_side(touch)).map(|touch| pointers.offset(touch))
        };
        let (to, from) = (offset(Touch::writes), offset(Touch::reads));
        let source = match touches[0].kind {
            Kind::Fill if touches[0].inst.operand(1).is_zero() => Side::Zeros,
            Kind::Fill => Side::Byte,
            _ => Side::Outside(1),
        };
        if let Some(bytes) = touches[0].size {
            let side = |offset: Option<Offset>, other| match offset {
                Some(offset) => offset.locate(bytes, size).filter(|_| bytes > 0).map(Side::Inside),
                None => Some(other),
            };
            let sides = side(to, Side::Outside(0)).zip(side(from, source));
            return Ok(sides.map(|(to, from)| Transfer { to, from, start: None }));
        }
        let distance = match (&to, &from) {
            (Some(to), Some(from)) => from.distance_from(to).ok_or(Declined::UnevenCopy)?,
            _ => 0,
        };
        let anchor = to.as_ref().or(from.as_ref()).expect("one side is the object");
        Ok(pieces_within(cx, touches[0].inst, anchor, distance, size).map(|span| {
            let inside = |shift: i64| {
                let first = (i64::from(span.reach.first) + shift) as u32;
                let span = Span { reach: Reach { first, ..span.reach }, ..span };
                Side::Inside(Position { span, key: Key::default() })
            };
            Transfer {
                to: if to.is_some() { inside(0) } else { Side::Outside(0) },
                from: if from.is_some() { inside(distance) } else { source },
                start: Some(anchor.key(span.reach.first.into(), 1)),
            }
        }))
    }

    /// The span on one side, whose size is that of a piece.
    pub fn span(&self) -> Span {
        self.to.span().or(self.from.span()).expect("one side is the object")
    }

    pub fn is_copy(&self) -> bool {
        matches!(self.from, Side::Inside(_) | Side::Outside(_))
    }

    pub fn pieces(&self) -> Vec<Piece> {
        if self.start.is_none() {
            return vec![Piece { to: self.to.clone(), from: self.from.clone(), at: 0 }];
        }
        let Span { reach, bytes } = self.span();
        let side = |side: &Side, at| match side.span() {
            Some(span) => Side::Inside(Position::fixed(span.reach.first + at, bytes)),
            None => side.clone(),
        };
        let piece = |at| Piece { to: side(&self.to, at), from: side(&self.from, at), at };
        (0..reach.count).map(|number| piece(number * bytes)).collect()
    }
}

/// The pieces that a call may move from `start` on, but for those that would lie outside the
/// object, there or `distance` bytes further.
fn pieces_within(
    cx: &Context,
    call: Inst,
    start: &Offset,
    distance: i64,
    size: u32,
) -> Option<Span> {
    let length = call.operand(2);
    let zeros = cx.known_bits(length, call).zeros.trailing_ones().min(size.ilog2());
    let bytes = start.step().gcd(&(1 << zeros));
    let starts = start.locate(bytes as u64, size)?.span.reach;
    let longest = cx.bounds(length, call).map_or(u64::MAX, |bounds| bounds.unsigned_max);
    let end = u64::from(starts.last()).saturating_add(longest).min(size.into()) as i64;
    let fits = |&first: &i64| {
        first + bytes <= end && (-first..=i64::from(size) - bytes - first).contains(&distance)
    };
    let mut places = (starts.first.into()..end).step_by(bytes as usize).filter(fits);
    let (first, count) = (places.next()? as u32, 1 + places.count() as u32);
    Some(Span { reach: Reach { first, step: bytes as u32, count }, bytes: bytes as u32 })
}
