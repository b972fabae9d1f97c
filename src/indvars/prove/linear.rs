//! Intervals and linear forms over the mathematical integers, where nothing wraps.

use crate::llvm::{Flags, Opcode, Predicate, Value};

/// How bits are taken as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    Signed,
    Unsigned,
}

impl Reading {
    pub const BOTH: [Reading; 2] = [Reading::Signed, Reading::Unsigned];

    /// `None` for an equality.
    pub fn of(predicate: Predicate) -> Option<Reading> {
        let reading = if predicate.is_signed() { Reading::Signed } else { Reading::Unsigned };
        (!predicate.is_equality()).then_some(reading)
    }

    pub fn other(self) -> Reading {
        self.pick(Reading::Unsigned, Reading::Signed)
    }

    pub fn pick<T>(self, signed: T, unsigned: T) -> T {
        if self == Reading::Signed { signed } else { unsigned }
    }

    pub fn no_wrap(self) -> Flags {
        self.pick(Flags::NSW, Flags::NUW)
    }

    pub fn extension(self) -> Opcode {
        self.pick(Opcode::SExt, Opcode::ZExt)
    }

    /// All that an integer of up to 64 bits can be.
    pub fn range(self, bits: u32) -> Interval {
        let half = 1 << (bits - 1);
        self.pick(Interval::new(-half, half - 1), Interval::new(0, 2 * half - 1))
    }

    /// The number that a constant of up to 64 bits stands for.
    pub fn constant(self, value: Value) -> Option<i128> {
        match self {
            Reading::Signed => value.as_i64().map(i128::from),
            Reading::Unsigned => value.as_u64().map(i128::from),
        }
    }
}

/// Both ends belong to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub min: i128,
    pub max: i128,
}

impl Interval {
    pub fn new(min: i128, max: i128) -> Self {
        Interval { min, max }
    }

    pub fn contains(self, other: Interval) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    /// The common part. If there is none, the value is poison or unreachable, and it stays as is.
    pub fn narrowed(self, other: Interval) -> Interval {
        let common = Interval::new(self.min.max(other.min), self.max.min(other.max));
        if common.min <= common.max { common } else { self }
    }

    pub fn hull(self, other: Interval) -> Interval {
        Interval::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// The results of an `add`, a `sub` or a `mul` that does not wrap.
    pub fn apply(self, opcode: Opcode, other: Interval) -> Option<Interval> {
        let corner = |left: i128, right: i128| {
            let result = match opcode {
                Opcode::Add => left.checked_add(right),
                Opcode::Sub => left.checked_sub(right),
                _ => left.checked_mul(right),
            };
            result.map(|number| Interval::new(number, number))
        };
        let low = corner(self.min, other.min)?.hull(corner(self.min, other.max)?);
        Some(low.hull(corner(self.max, other.min)?).hull(corner(self.max, other.max)?))
    }
}

/// An unknown, as an index into the prover's table.
pub type Atom = u32;

const MAX_TERMS: usize = 5;
/// With 32-bit factors, constants and atoms below this keep every sum within an `i128`.
pub const MAGNITUDE: i128 = 1 << 90;

/// `constant + Σ factor * atom`, with the atoms in order and no factor 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    pub constant: i128,
    terms: [(Atom, i32); MAX_TERMS],
    length: u8,
}

impl Linear {
    pub fn number(constant: i128) -> Self {
        Linear { constant, ..Linear::default() }
    }

    pub fn atom(atom: Atom) -> Self {
        let mut form = Linear { length: 1, ..Linear::default() };
        form.terms[0] = (atom, 1);
        form
    }

    pub fn terms(&self) -> &[(Atom, i32)] {
        &self.terms[..self.length.into()]
    }

    pub fn factor(&self, atom: Atom) -> i32 {
        self.terms().iter().find(|term| term.0 == atom).map_or(0, |term| term.1)
    }

    pub fn as_number(&self) -> Option<i128> {
        (self.length == 0).then_some(self.constant)
    }

    pub fn as_atom(&self) -> Option<Atom> {
        (self.length == 1 && self.constant == 0 && self.terms[0].1 == 1).then_some(self.terms[0].0)
    }

    pub fn plus(mut self, number: i128) -> Self {
        self.constant += number;
        self
    }

    pub fn negated(mut self) -> Self {
        self.constant = -self.constant;
        self.terms.iter_mut().for_each(|term| term.1 = -term.1);
        self
    }

    pub fn minus(&self, other: &Linear) -> Option<Linear> {
        self.combine(1, other, -1)
    }

    pub fn times(&self, factor: i128) -> Option<Linear> {
        self.combine(factor.try_into().ok()?, &Linear::default(), 0)
    }

    /// The quotient, if the positive `divisor` divides every part.
    pub fn divided(mut self, divisor: i128) -> Option<Linear> {
        let divisor = i32::try_from(divisor).ok()?;
        let is_exact = self.terms().iter().all(|term| term.1 % divisor == 0)
            && self.constant % i128::from(divisor) == 0;
        self.terms.iter_mut().for_each(|term| term.1 /= divisor);
        self.constant /= i128::from(divisor);
        is_exact.then_some(self)
    }

    /// `own * self + theirs * other`, unless that is too long or too large.
    pub fn combine(&self, own: i32, other: &Linear, theirs: i32) -> Option<Linear> {
        let constant = self.constant * i128::from(own) + other.constant * i128::from(theirs);
        let mut sum = Linear::number(constant);
        let (mut left, mut right) = (self.terms(), other.terms());
        while let Some(atom) = left.first().into_iter().chain(right.first()).map(|t| t.0).min() {
            let take = |terms: &mut &[(Atom, i32)], scale: i32| match terms {
                [(first, factor), rest @ ..] if *first == atom => {
                    let product = i64::from(*factor) * i64::from(scale);
                    *terms = rest;
                    product
                }
                _ => 0,
            };
            let factor = take(&mut left, own) + take(&mut right, theirs);
            if factor != 0 {
                // Leaving out `i32::MIN` lets every form be negated.
                let factor = i32::try_from(factor).ok().filter(|&factor| factor != i32::MIN)?;
                *sum.terms.get_mut(usize::from(sum.length))? = (atom, factor);
                sum.length += 1;
            }
        }
        (constant.abs() < MAGNITUDE).then_some(sum)
    }
}
