//! Ranges of signed integers. An operation that may wrap gives all values of its type.

use crate::llvm::{Opcode, Predicate};

/// Empty if `least > greatest`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Interval {
    pub bits: u32,
    least: i128,
    greatest: i128,
}

impl Interval {
    pub fn new(bits: u32, least: impl Into<i128>, greatest: impl Into<i128>) -> Self {
        let (least, greatest, full) = (least.into(), greatest.into(), Self::full(bits));
        match () {
            _ if least > greatest => Self::empty(bits),
            _ if least < full.least || greatest > full.greatest => full,
            _ => Interval { bits, least, greatest },
        }
    }

    pub fn only(bits: u32, number: i64) -> Self {
        Self::new(bits, number, number)
    }

    pub fn full(bits: u32) -> Self {
        Interval { bits, least: -(1 << (bits - 1)), greatest: (1 << (bits - 1)) - 1 }
    }

    pub fn empty(bits: u32) -> Self {
        Interval { bits, least: i64::MAX.into(), greatest: i64::MIN.into() }
    }

    fn is_empty(self) -> bool {
        self.least > self.greatest
    }

    /// Code in which a value has no range never runs, so any number will do for it.
    pub fn ends(self) -> (i64, i64) {
        if self.is_empty() { (0, 0) } else { (self.least as i64, self.greatest as i64) }
    }

    pub fn join(self, other: Self) -> Self {
        Self::new(self.bits, self.least.min(other.least), self.greatest.max(other.greatest))
    }

    /// Holds both. An end that moves goes on to the next of `stops` or 0, or to the type's limit.
    pub fn widened(self, new: Self, stops: &[i64]) -> Self {
        let (both, full) = (self.join(new), Self::full(self.bits));
        if self.is_empty() {
            return both;
        }
        let stops = stops.iter().map(|&stop| i128::from(stop)).chain([0]);
        let stops = stops.filter(|stop| (full.least..=full.greatest).contains(stop));
        let below = stops.clone().filter(|&stop| stop <= both.least).max().unwrap_or(full.least);
        let above = stops.filter(|&stop| stop >= both.greatest).min().unwrap_or(full.greatest);
        let least = if both.least < self.least { below } else { self.least };
        Self::new(
            self.bits,
            least,
            if both.greatest > self.greatest { above } else { self.greatest },
        )
    }

    /// For `add`, `sub`, `mul` and `shl`.
    pub fn combined(self, opcode: Opcode, other: Self) -> Self {
        let (bits, Interval { least, greatest, .. }) = (self.bits, other);
        match opcode {
            _ if self.is_empty() || other.is_empty() => Self::empty(bits),
            Opcode::Add => Self::new(bits, self.least + least, self.greatest + greatest),
            Opcode::Sub => Self::new(bits, self.least - greatest, self.greatest - least),
            Opcode::Mul => self.times(least, greatest),
            _ if 0 <= least && greatest < 63 => self.times(1 << least, 1 << greatest),
            _ => Self::full(bits),
        }
    }

    fn times(self, least: i128, greatest: i128) -> Self {
        let mut products = [
            self.least * least,
            self.least * greatest,
            self.greatest * least,
            self.greatest * greatest,
        ];
        products.sort_unstable();
        Self::new(self.bits, products[0], products[3])
    }

    /// For `zext`, `sext` and `trunc`.
    pub fn cast(self, opcode: Opcode, bits: u32) -> Self {
        if opcode == Opcode::ZExt && self.least < 0 {
            return Self::new(bits, 0, (1i128 << self.bits) - 1);
        }
        Self::new(bits, self.least, self.greatest)
    }

    /// The values that can pass a comparison with one of `other`.
    pub fn given(self, test: Predicate, other: Self) -> Self {
        let Interval { bits, mut least, mut greatest } = self;
        if other.is_empty() || self.is_empty() {
            return Self::empty(bits);
        }
        let strict = i128::from(test == test.strict());
        match test {
            Predicate::Eq => {
                (least, greatest) = (least.max(other.least), greatest.min(other.greatest))
            }
            Predicate::Ne if other.least == other.greatest => {
                least += i128::from(least == other.least);
                greatest -= i128::from(greatest == other.least);
            }
            Predicate::Slt | Predicate::Sle => greatest = greatest.min(other.greatest - strict),
            Predicate::Sgt | Predicate::Sge => least = least.max(other.least + strict),
            Predicate::Ult | Predicate::Ule if other.least >= 0 => {
                (least, greatest) = (least.max(0), greatest.min(other.greatest - strict));
            }
            Predicate::Ugt | Predicate::Uge if other.least >= 0 && least >= 0 => {
                least = least.max(other.least + strict);
            }
            _ => {}
        }
        Self::new(bits, least, greatest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every interval of three bits, with its members.
    fn all() -> impl Iterator<Item = (Interval, std::ops::RangeInclusive<i128>)> {
        (-4..4).flat_map(|least| {
            (least..4).map(move |most| (Interval::new(3, least, most), least..=most))
        })
    }

    fn holds(interval: Interval, number: i128) -> bool {
        let wrapped = (number + 4).rem_euclid(8) - 4;
        (interval.least..=interval.greatest).contains(&wrapped)
    }

    #[test]
    fn results_hold_every_value() {
        for ((one, left), (other, right)) in
            all().flat_map(|one| all().map(move |other| (one.clone(), other)))
        {
            for (x, y) in left.flat_map(|x| right.clone().map(move |y| (x, y))) {
                assert!(holds(one.combined(Opcode::Add, other), x + y));
                assert!(holds(one.combined(Opcode::Sub, other), x - y));
                assert!(holds(one.combined(Opcode::Mul, other), x * y));
                assert!(y < 0 || holds(one.combined(Opcode::Shl, other), x << y));
                assert!(holds(one.widened(other, &[2]), x) && holds(one.widened(other, &[2]), y));
                let tests = [
                    (Predicate::Eq, x == y),
                    (Predicate::Slt, x < y),
                    (Predicate::Sle, x <= y),
                    (Predicate::Ult, x & 7 < y & 7),
                    (Predicate::Ule, x & 7 <= y & 7),
                ];
                for (test, passes) in tests {
                    assert!(holds(one.given(if passes { test } else { test.inverse() }, other), x));
                }
            }
        }
    }
}
