//! Where in its object an access may be: a few evenly spaced places, and a key that picks one.

use num_integer::Integer;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::llvm::{Builder, Context, Inst, Opcode, Type, Use, Value};

/// Products and sums of a few numbers below this cannot wrap an index of 32 bits or more.
const SMALL: i64 = 1 << 12;

/// `constant + Σ terms`: the bytes from the start of an object to a pointer.
#[derive(Clone)]
pub struct Offset {
    pub constant: i64,
    pub terms: SmallVec<[Term; 2]>,
    /// Whether the sum is only right modulo the index width.
    pub may_wrap: bool,
    /// The least and greatest values, if they are known.
    pub bounds: Option<(i64, i64)>,
}

#[derive(Clone, Copy)]
pub struct Term {
    pub source: Source,
    pub stride: i64,
    /// How many low bits of the source are known to be clear.
    pub zeros: u32,
}

#[derive(Clone, Copy)]
pub enum Source {
    /// An operand of a GEP. It may be a load that is replaced before the key is computed.
    Index(Use),
    /// The integer that replaces a phi or a select of pointers.
    Merge(Inst),
}

/// The offsets `first + step * key`, for each key below `count`.
#[derive(Clone, Copy)]
pub struct Reach {
    pub first: u32,
    pub step: u32,
    pub count: u32,
}

/// This many bytes, at any of some offsets.
#[derive(Clone, Copy)]
pub struct Span {
    pub reach: Reach,
    pub bytes: u32,
}

/// `(bias + Σ terms) >> shift`.
#[derive(Clone, Default)]
pub struct Key {
    terms: SmallVec<[Term; 2]>,
    bias: i128,
    shift: u32,
}

#[derive(Clone)]
pub struct Position {
    pub span: Span,
    pub key: Key,
}

impl Reach {
    pub fn varies(self) -> bool {
        self.count > 1
    }

    pub fn last(self) -> u32 {
        self.first + self.step * (self.count - 1)
    }
}

impl Span {
    pub fn fixed(first: u32, bytes: u32) -> Self {
        Span { reach: Reach { first, step: 0, count: 1 }, bytes }
    }

    /// Its `bytes` bytes from `at` on, wherever it is.
    pub fn part(self, at: u32, bytes: u32) -> Self {
        Span { reach: Reach { first: self.reach.first + at, ..self.reach }, bytes }
    }

    pub fn end(self) -> u32 {
        self.reach.last() + self.bytes
    }
}

impl Position {
    pub fn fixed(first: u32, bytes: u32) -> Self {
        Position { span: Span::fixed(first, bytes), key: Key::default() }
    }
}

impl Offset {
    /// Adds what LLVM knows of the indices at `place`, if all the numbers are too small to wrap.
    pub fn bounded(mut self, cx: &Context, place: Inst) -> Self {
        let is_small = |number: i64| (-SMALL..SMALL).contains(&number);
        let widen = |(least, most): (i64, i64), term: &Term| {
            let Source::Index(index) = term.source else { return None };
            let bounds = cx.bounds(index.value(), place)?;
            let ends = [bounds.signed_min, bounds.signed_max];
            (ends.into_iter().all(is_small) && is_small(term.stride)).then(|| {
                let [one, other] = ends.map(|end| end * term.stride);
                (least + one.min(other), most + one.max(other))
            })
        };
        if is_small(self.constant) {
            self.bounds = self.terms.iter().try_fold((self.constant, self.constant), widen);
            self.may_wrap &= self.bounds.is_none();
        }
        self
    }

    /// What the strides have in common. A product that wraps is still a multiple of a power of
    /// two, but of nothing else.
    fn common_stride(&self) -> i64 {
        let common = self.terms.iter().fold(0, |all, term| term.stride.unsigned_abs().gcd(&all));
        if self.may_wrap || common >= SMALL as u64 { 1 } else { (common as i64).max(1) }
    }

    /// The greatest number that is sure to divide the run-time part, or 0 if there is none.
    pub fn step(&self) -> i64 {
        let common = self.common_stride();
        let zeros = |term: &Term| (term.stride / common).trailing_zeros() + term.zeros;
        self.terms.iter().map(zeros).min().map_or(0, |zeros| common << zeros.min(SMALL.ilog2()))
    }

    /// `(self - origin) / unit`, which must be a whole number, by a unit that divides the step.
    pub fn key(&self, origin: i64, unit: i64) -> Key {
        let common = if self.terms.is_empty() { unit } else { self.common_stride().gcd(&unit) };
        Key {
            terms: self.terms.iter().map(|t| Term { stride: t.stride / common, ..*t }).collect(),
            bias: (i128::from(self.constant) - i128::from(origin)) / i128::from(common),
            shift: (unit / common).ilog2(),
        }
    }

    /// The places where `bytes` bytes fit in an object of `size`. `None` if there is none, so that
    /// the access is undefined. A GEP's array type bounds nothing: only the object's ends do.
    pub fn locate(&self, bytes: u64, size: u32) -> Option<Position> {
        let room = u64::from(size).checked_sub(bytes)? as i64;
        let (least, most) = self.bounds.unwrap_or((0, room));
        let (low, high, step) = (least.max(0), most.min(room), self.step());
        let first = match step {
            0 => self.constant,
            _ => low + (self.constant.mod_floor(&step) - low).mod_floor(&step),
        };
        if !(low..=high).contains(&first) {
            return None;
        } else if step == 0 || first + step > high {
            return Some(Position::fixed(first as u32, bytes as u32));
        }
        let count = ((high - first) / step + 1) as u32;
        let reach = Reach { first: first as u32, step: step as u32, count };
        Some(Position { span: Span { reach, bytes: bytes as u32 }, key: self.key(first, step) })
    }

    /// How far this is past `other`, if that never changes.
    pub fn distance_from(&self, other: &Offset) -> Option<i64> {
        let terms = |offset: &Offset| {
            let term = |term: &Term| (term.source.value(), term.stride);
            offset.terms.iter().map(term).collect::<Vec<_>>()
        };
        self.constant.checked_sub(other.constant).filter(|_| terms(self) == terms(other))
    }
}

impl Source {
    fn value(self) -> Value {
        match self {
            Source::Index(index) => index.value(),
            Source::Merge(merge) => *merge,
        }
    }
}

/// Computes keys. An offset in the object is small, so its low bits are enough to tell it.
pub struct Keys {
    pub ty: Type,
    /// What replaces each phi or select of pointers.
    pub merged: FxHashMap<Inst, Value>,
}

impl Keys {
    pub fn emit(&self, b: &Builder, key: &Key) -> Value {
        let scaled = |term: &Term| {
            let value = match term.source {
                Source::Index(index) => b.resize(Opcode::SExt, index.value(), self.ty),
                Source::Merge(merge) => self.merged[&merge],
            };
            scale(b, value, term.stride)
        };
        let sum = key.terms.iter().map(scaled).reduce(|sum, term| b.add(sum, term));
        let sum = advance(b, sum.unwrap_or(self.ty.zero()), key.bias);
        shifted(b, Opcode::AShr, sum, self.ty.int(key.shift))
    }
}

pub fn scale(b: &Builder, value: Value, factor: i64) -> Value {
    if factor == 1 { value } else { b.mul(value, value.ty().int(factor)) }
}

pub fn advance(b: &Builder, value: Value, amount: i128) -> Value {
    if amount == 0 { value } else { b.add(value, value.ty().int(amount)) }
}

pub fn shifted(b: &Builder, shift: Opcode, value: Value, bits: Value) -> Value {
    if bits.is_zero() { value } else { b.binary(shift, value, bits) }
}
