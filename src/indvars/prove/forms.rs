//! Values as linear forms.
//!
//! A form equals its value, in one reading, unless the value is poison. It rests only on what
//! holds where the value is defined, so it serves at every use.

use super::conditions::Condition;
use super::linear::{Interval, Linear, MAGNITUDE, Reading};
use super::{Prover, width};
use crate::llvm::{Bounds, Flags, Inst, Op, Opcode, Phi, Value};

/// How deep the prover may be in operands and in proofs about them.
pub const MAX_DEPTH: u32 = 10;
/// The most inputs of a phi whose ranges are joined.
const MAX_JOINED: usize = 2;

/// An instruction as an `add`, a `sub` or a `mul`.
#[derive(Clone, Copy)]
pub struct Arithmetic {
    pub opcode: Opcode,
    pub left: Value,
    pub right: Value,
    pub flags: Flags,
}

impl Arithmetic {
    pub fn of(value: Value) -> Option<Arithmetic> {
        let Op::Binary(opcode, left, right) = value.op() else { return None };
        let (flags, no_wrap) = (value.as_inst()?.flags(), Flags::NSW | Flags::NUW);
        let (opcode, left, right, flags) = match opcode {
            Opcode::Add | Opcode::Sub | Opcode::Mul => (opcode, left, right, flags),
            Opcode::Or if flags.contains(Flags::DISJOINT) => (Opcode::Add, left, right, no_wrap),
            Opcode::Xor if right.as_i64() == Some(-1) => (Opcode::Sub, right, left, no_wrap),
            Opcode::Shl => {
                // The factor must be positive in both readings.
                let bits = width(value)?;
                let amount = right.as_u64().filter(|&amount| amount < u64::from(bits) - 1)?;
                (Opcode::Mul, left, value.ty().int(1u64 << amount), flags)
            }
            _ => return None,
        };
        Some(Arithmetic { opcode, left, right, flags })
    }
}

impl Prover<'_> {
    /// For an integer of up to 64 bits.
    pub(super) fn form(&mut self, value: Value, reading: Reading) -> Linear {
        if let Some(number) = reading.constant(value) {
            return Linear::number(number);
        } else if let Some(&form) = self.forms.get(&(value, reading)) {
            return form;
        }
        let inst = value.as_inst().filter(|inst| !inst.is_erased() && self.depth < MAX_DEPTH);
        self.depth += 1;
        let derived = inst.and_then(|inst| self.derive(inst, reading));
        // A proof on the way may have come across this value, and made facts of its form.
        let earlier = self.forms.get(&(value, reading)).copied();
        let form = earlier.or(derived).unwrap_or_else(|| self.opaque(value, inst, reading));
        self.depth -= 1;
        self.forms.insert((value, reading), form);
        form
    }

    pub(super) fn difference(&mut self, left: Value, right: Value, by: Reading) -> Option<Linear> {
        self.form(left, by).minus(&self.form(right, by))
    }

    fn derive(&mut self, inst: Inst, reading: Reading) -> Option<Linear> {
        if let Some(arithmetic) = Arithmetic::of(*inst) {
            return self.derive_arithmetic(inst, arithmetic, reading);
        }
        let natural = match inst.op() {
            Op::Phi(phi) if phi.incoming().len() == 1 && !self.l.contains(phi.block()) => {
                return Some(self.form(phi.operand(0), reading));
            }
            Op::Phi(phi) => return self.counter_form(phi, reading),
            Op::Cast(Opcode::ZExt, narrow) if width(narrow).is_some() => {
                let is_signed = inst.flags().contains(Flags::NON_NEGATIVE)
                    && Arithmetic::of(narrow).is_some_and(|each| each.flags == Flags::NSW);
                let reading = if is_signed { Reading::Signed } else { Reading::Unsigned };
                return Some(self.form(narrow, reading));
            }
            Op::Cast(Opcode::Trunc, wide) if width(wide).is_some() => {
                let form = self.form(wide, reading);
                let is_promised = inst.flags().contains(reading.no_wrap());
                return (is_promised || self.fits(&form, inst, reading)).then_some(form);
            }
            Op::Cast(Opcode::SExt, _) => Reading::Signed,
            Op::Binary(Opcode::AShr | Opcode::SDiv | Opcode::SRem, ..) => Reading::Signed,
            Op::Binary(Opcode::LShr | Opcode::UDiv | Opcode::URem | Opcode::And, ..) => {
                Reading::Unsigned
            }
            Op::Call(_) | Op::Select(..) => as_extreme(inst)?.0,
            _ => return None,
        };
        if reading == natural {
            self.derive_natural(inst, reading)
        } else {
            self.by_other_reading(inst, reading)
        }
    }

    /// The form in the other reading, if that shows the sign bit to be clear.
    pub(super) fn by_other_reading(&mut self, inst: Inst, reading: Reading) -> Option<Linear> {
        let form = self.form(*inst, reading.other());
        let largest = Reading::Signed.range(width(*inst)?).max;
        let goal = reading.pick(form.negated().plus(largest), form);
        self.prove(&goal, self.home(inst)).then_some(form)
    }

    fn derive_arithmetic(&mut self, inst: Inst, op: Arithmetic, by: Reading) -> Option<Linear> {
        if op.flags.contains(by.no_wrap()) {
            return self.unwrapped(op, by, by);
        }
        // Adding -1 is meant as subtracting 1, whatever the reading.
        let form = self.unwrapped(op, by, Reading::Signed).filter(|form| self.fits(form, inst, by));
        let is_other_promised = op.flags.contains(by.other().no_wrap());
        form.or_else(|| is_other_promised.then(|| self.by_other_reading(inst, by))?)
    }

    /// The result if nothing wrapped, where a constant on the right has a reading of its own.
    pub(super) fn unwrapped(
        &mut self,
        op: Arithmetic,
        reading: Reading,
        of_constant: Reading,
    ) -> Option<Linear> {
        let left = self.form(op.left, reading);
        let right =
            self.form(op.right, if op.right.as_i64().is_some() { of_constant } else { reading });
        match (op.opcode, left.as_number(), right.as_number()) {
            (Opcode::Add, ..) => left.combine(1, &right, 1),
            (Opcode::Sub, ..) => left.minus(&right),
            (_, _, Some(factor)) => left.times(factor),
            (_, factor, None) => right.times(factor?),
        }
    }

    /// Whether the type of `inst` holds the form.
    pub(super) fn fits(&mut self, form: &Linear, inst: Inst, reading: Reading) -> bool {
        let Some(bits) = width(*inst) else { return false };
        self.stays_within(form, reading.range(bits), self.home(inst))
    }

    /// An operation that has a meaning in this reading only.
    fn derive_natural(&mut self, inst: Inst, reading: Reading) -> Option<Linear> {
        if inst.opcode() == Opcode::SExt {
            return Some(self.form(inst.operand(0), reading));
        }
        let first = usize::from(inst.opcode() == Opcode::Select);
        let (left, right) = (inst.operand(first), inst.operand(first + 1));
        let (bits, number) = (width(left)?, reading.constant(right));
        let dividend = self.form(left, reading);
        match inst.opcode() {
            Opcode::SDiv | Opcode::SRem if !self.prove(&dividend, self.home(inst)) => None,
            Opcode::LShr | Opcode::UDiv if number.is_none() => Some(self.below_all(&[left])),
            Opcode::LShr | Opcode::AShr => {
                let amount = number.filter(|amount| (0..bits.into()).contains(amount))?;
                self.quotient(inst, dividend, 1 << amount)
            }
            Opcode::UDiv | Opcode::SDiv => {
                self.quotient(inst, dividend, number.filter(|&n| n > 0)?)
            }
            Opcode::URem | Opcode::SRem => {
                let divisor = self.form(right, reading);
                let is_positive =
                    reading == Reading::Unsigned || self.prove(&divisor, self.home(inst));
                let largest = (self.range(right, reading).max - 1).max(0);
                is_positive.then(|| self.at_most(Interval::new(0, largest), &[divisor.plus(-1)]))
            }
            Opcode::And => Some(self.below_all(&[left, right])),
            _ => {
                let sign = as_extreme(inst)?.1;
                let sides = [dividend.times(sign)?, self.form(right, reading).times(sign)?];
                let [one, other] = sides.map(|side| self.interval(&side));
                let range = Interval::new(one.min.min(other.min), one.max.min(other.max));
                is_modest(range).then(|| self.at_most(range, &sides))?.times(sign)
            }
        }
    }

    /// The quotient, rounded down.
    fn quotient(&mut self, inst: Inst, dividend: Linear, divisor: i128) -> Option<Linear> {
        if let Some(exact) = dividend.divided(divisor) {
            return Some(exact);
        }
        let Interval { mut min, max } = self.interval(&dividend);
        if min < 0 && self.prove(&dividend, self.home(inst)) {
            min = 0;
        }
        let range = Interval::new(min.div_euclid(divisor), max.div_euclid(divisor));
        let atom = is_modest(range).then(|| self.new_atom(range))?;
        let quotient = Linear::atom(atom);
        if let Some(remainder) = quotient.times(divisor).and_then(|whole| dividend.minus(&whole)) {
            self.learn(remainder, Some(atom), None);
            self.learn(remainder.negated().plus(divisor - 1), Some(atom), None);
        }
        Some(quotient)
    }

    /// A new atom that exceeds none of the values, read as unsigned.
    fn below_all(&mut self, values: &[Value]) -> Linear {
        let (mut largest, mut bounds) = (MAGNITUDE, Vec::new());
        for &value in values {
            largest = largest.min(self.range(value, Reading::Unsigned).max);
            let form = self.form(value, Reading::Unsigned);
            bounds.extend((self.interval(&form).min >= 0).then_some(form));
        }
        self.at_most(Interval::new(0, largest), &bounds)
    }

    /// A new atom that exceeds none of the bounds.
    fn at_most(&mut self, range: Interval, bounds: &[Linear]) -> Linear {
        let atom = self.new_atom(range);
        for room in bounds.iter().filter_map(|bound| bound.minus(&Linear::atom(atom))) {
            self.learn(room, Some(atom), None);
        }
        Linear::atom(atom)
    }

    /// An atom of which only an interval is known. `inst` is there if its operands may be read.
    fn opaque(&mut self, value: Value, inst: Option<Inst>, reading: Reading) -> Linear {
        let bits = width(value).expect("only narrow integers have forms");
        let [mut signed, mut unsigned] = Reading::BOTH.map(|each| each.range(bits));
        if let Some(known) = self.known_bounds(value) {
            signed =
                signed.narrowed(Interval::new(known.signed_min.into(), known.signed_max.into()));
            let known = Interval::new(known.unsigned_min.into(), known.unsigned_max.into());
            unsigned = unsigned.narrowed(known);
        }
        if let Some(range) = inst.and_then(|inst| self.range_from_operands(inst, reading)) {
            let own = reading.pick(&mut signed, &mut unsigned);
            *own = own.narrowed(range);
        }
        self.gather_guards();
        self.gather_assumptions(value);
        for guard in self.guards.iter().filter(|each| each.left == value || each.right == value) {
            signed = guard.narrow(value, Reading::Signed, signed);
            unsigned = guard.narrow(value, Reading::Unsigned, unsigned);
        }
        if signed.min < 0 && unsigned.max > Reading::Signed.range(bits).max {
            return Linear::atom(self.new_atom(reading.pick(signed, unsigned)));
        }
        let form = Linear::atom(self.new_atom(signed.narrowed(unsigned)));
        // Arithmetic may yet have a better form in the other reading.
        if inst.is_none_or(|inst| !inst.opcode().is_binary() && self.counter_of(inst).is_none()) {
            self.forms.entry((value, reading.other())).or_insert(form);
        }
        form
    }

    fn known_bounds(&self, value: Value) -> Option<Bounds> {
        let place = match value.as_inst() {
            Some(inst) if inst.is_erased() => return None,
            Some(inst) if self.l.contains(inst.block()) => inst,
            _ => self.preheader.terminator(),
        };
        self.cx.bounds(value, place)
    }

    /// What is known of a header's inputs is about a later iteration than the one they come from.
    fn is_earlier_join(&self, phi: Phi) -> bool {
        let block = phi.block();
        phi.incoming().len() <= MAX_JOINED
            && !self.l.contains(block)
            && self.cx.loops().around(block).is_none_or(|l| l.header() != block)
    }

    fn range_from_operands(&mut self, inst: Inst, reading: Reading) -> Option<Interval> {
        if let Some(op) = Arithmetic::of(*inst) {
            let range =
                self.range(op.left, reading).apply(op.opcode, self.range(op.right, reading))?;
            let is_exact = op.flags.contains(reading.no_wrap())
                || reading.range(width(*inst)?).contains(range);
            return is_exact.then_some(range);
        }
        match inst.op() {
            Op::Select(_, one, other) => {
                Some(self.range(one, reading).hull(self.range(other, reading)))
            }
            Op::Phi(phi) if self.is_earlier_join(phi) => {
                phi.operands().map(|each| self.range(each, reading)).reduce(Interval::hull)
            }
            Op::Phi(_) => self.monotonic_range(inst, reading),
            _ => None,
        }
    }
}

fn is_modest(range: Interval) -> bool {
    Interval::new(-MAGNITUDE, MAGNITUDE).contains(range) && range.min <= range.max
}

/// As [`extreme`], for a call or for a select between the two sides of its own condition.
pub fn as_extreme(inst: Inst) -> Option<(Reading, i128)> {
    let Op::Select(condition, on_true, on_false) = inst.op() else {
        return extreme(inst.as_call()?.intrinsic()?);
    };
    let Op::ICmp(predicate, left, right) = condition.op() else { return None };
    let (low, _, high) = Condition { predicate, left, right, same_sign: false }.ordered();
    let sign = [(low, high, 1), (high, low, -1)].into_iter();
    let mut sign = sign.filter(|&(one, other, _)| (one, other) == (on_true, on_false));
    Some((Reading::of(predicate)?, sign.next()?.2))
}

/// The reading of a minimum or a maximum, and 1 for the first or -1 for the second.
pub fn extreme(intrinsic: &str) -> Option<(Reading, i128)> {
    match intrinsic {
        "llvm.smin" => Some((Reading::Signed, 1)),
        "llvm.smax" => Some((Reading::Signed, -1)),
        "llvm.umin" => Some((Reading::Unsigned, 1)),
        "llvm.umax" => Some((Reading::Unsigned, -1)),
        _ => None,
    }
}
