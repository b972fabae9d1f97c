//! The comparisons that branches have settled, and the facts that follow from them.

use smallvec::SmallVec;

use super::forms::as_extreme;
use super::linear::{Interval, Linear, Reading};
use super::{Prover, width};
use crate::indvars::shape::Shape;
use crate::llvm::{Block, Dominators, Flags, Inst, Op, Opcode, Predicate, Switch, Value};

/// How far up the dominator tree one look for branches goes.
pub const MAX_CLIMB: usize = 24;
/// The deepest nest of `and`, `or` and `not` that is taken apart.
const MAX_NESTING: u32 = 3;
/// How far up a block one look for `llvm.experimental.guard` goes, and how many it reads.
const MAX_GUARD_DISTANCE: usize = 64;
const MAX_GUARDS: usize = 4;
/// The largest switch that is read.
const MAX_CASES: usize = 4;

/// `left predicate right` holds, and neither is poison.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Condition {
    pub predicate: Predicate,
    pub left: Value,
    pub right: Value,
    pub same_sign: bool,
}

pub type Conditions = SmallVec<[Condition; 4]>;
pub type Forms = SmallVec<[Linear; 4]>;

impl Condition {
    pub fn swapped(self) -> Condition {
        Condition {
            predicate: self.predicate.swapped(),
            left: self.right,
            right: self.left,
            ..self
        }
    }

    /// An ordering as `low + gap <= high`.
    pub fn ordered(self) -> (Value, i128, Value) {
        use Predicate as P;
        let gap = matches!(self.predicate, P::Ult | P::Slt | P::Ugt | P::Sgt).into();
        match self.predicate {
            P::Ult | P::Ule | P::Slt | P::Sle => (self.left, gap, self.right),
            _ => (self.right, gap, self.left),
        }
    }

    /// Adds that both operands of a maximum on the left are below what it is below, or the like
    /// for a minimum.
    fn spread(self, out: &mut Conditions) {
        let Some(inst) = self.left.as_inst() else { return };
        let sign = if self.ordered().0 == self.left { -1 } else { 1 };
        if Reading::of(self.predicate).is_some_and(|by| as_extreme(inst) == Some((by, sign))) {
            let sides = inst.operands().skip((inst.opcode() == Opcode::Select).into()).take(2);
            out.extend(sides.map(|left| Condition { left, same_sign: false, ..self }));
        }
    }

    /// What is left of `range` for `value`, if this compares it.
    pub fn narrow(self, value: Value, reading: Reading, range: Interval) -> Interval {
        let own = if self.left == value { self } else { self.swapped() };
        if own.left != value || Reading::of(own.predicate) == Some(reading.other()) {
            return range;
        }
        let number = reading.constant(own.right);
        let full = || reading.range(width(value).expect("only narrow integers are compared"));
        let Interval { min, max } = number.map_or_else(full, |n| Interval::new(n, n));
        range.narrowed(match (own.predicate, own.ordered()) {
            (Predicate::Eq, _) => Interval::new(min, max),
            (Predicate::Ne, _) => Interval::new(
                range.min + i128::from(number == Some(range.min)),
                range.max - i128::from(number == Some(range.max)),
            ),
            (_, (low, gap, _)) if low == value => Interval::new(range.min, max - gap),
            (_, (_, gap, _)) => Interval::new(min + gap, range.max),
        })
    }
}

/// Adds the comparisons that hold when `value` is `truth`.
pub fn implied(value: Value, truth: bool, out: &mut Conditions) {
    take_apart(value, truth, MAX_NESTING, out);
}

fn take_apart(value: Value, truth: bool, depth: u32, out: &mut Conditions) {
    let is = |constant: Value, truth: bool| constant.as_u64() == Some(truth.into());
    let parts = match value.op() {
        Op::ICmp(predicate, left, right) if width(left).is_some() => {
            let predicate = if truth { predicate } else { predicate.inverse() };
            let same_sign = value.as_inst().is_some_and(|i| i.flags().contains(Flags::SAME_SIGN));
            let condition = Condition { predicate, left, right, same_sign };
            out.push(condition);
            return [condition, condition.swapped()].into_iter().for_each(|each| each.spread(out));
        }
        _ if depth == 0 => return,
        Op::Binary(Opcode::Xor, inner, one) if is(one, true) => {
            return take_apart(inner, !truth, depth - 1, out);
        }
        Op::Binary(Opcode::And, left, right) if truth => [left, right],
        Op::Binary(Opcode::Or, left, right) if !truth => [left, right],
        Op::Select(left, right, otherwise) if truth && is(otherwise, false) => [left, right],
        Op::Select(left, then, right) if !truth && is(then, true) => [left, right],
        _ => return,
    };
    parts.into_iter().for_each(|part| take_apart(part, truth, depth - 1, out));
}

/// Adds the comparisons that hold on an edge.
pub fn on_edge(from: Block, to: Block, out: &mut Conditions) {
    match from.terminator().op() {
        Op::Branch(condition, on_true, on_false) if on_true != on_false => {
            implied(condition, on_true == to, out);
        }
        Op::Switch(switch) if from.successors().len() <= MAX_CASES + 1 => on_case(switch, to, out),
        _ => {}
    }
}

fn on_case(switch: Switch, to: Block, out: &mut Conditions) {
    let (left, is_default) = (switch.operand(0), switch.default() == to);
    let cases = switch.cases().filter(|&(_, target)| (target == to) != is_default);
    let mut values: SmallVec<[Value; MAX_CASES]> = cases.map(|(value, _)| value).collect();
    // In this order, each may raise a lower bound past the one before.
    values.sort_by_key(|value| value.as_u64());
    let predicate = if is_default { Predicate::Ne } else { Predicate::Eq };
    if width(left).is_some() && (is_default || values.len() == 1) {
        out.extend(values.iter().map(|&right| Condition {
            predicate,
            left,
            right,
            same_sign: false,
        }));
    }
}

/// A block, and then its nearest dominators.
pub fn climb(dominators: Dominators, block: Block) -> impl Iterator<Item = Block> {
    std::iter::successors(Some(block), move |&each| dominators.parent(each)).take(MAX_CLIMB)
}

impl Prover<'_> {
    /// Adds the comparisons that calls of `llvm.experimental.guard` have passed, in the block of
    /// `place` and before it.
    pub fn passed_before(&self, place: Inst, out: &mut Conditions) {
        if self.may_have_guards {
            let earlier = std::iter::successors(place.previous(), |each| each.previous());
            let passed = earlier.take(MAX_GUARD_DISTANCE).filter_map(Inst::guarded_condition);
            passed.take(MAX_GUARDS).for_each(|condition| implied(condition, true, out));
        }
    }

    /// The comparisons that the latch itself adds to those that hold on entering it.
    pub(super) fn on_leaving_latch(&self, shape: &Shape) -> Conditions {
        let mut all = Conditions::new();
        on_edge(shape.latch, shape.header, &mut all);
        self.passed_before(shape.latch.terminator(), &mut all);
        all
    }

    /// Adds the comparisons that hold on entering a block, but not yet on entering its dominator.
    pub(super) fn on_reaching(&self, block: Block, out: &mut Conditions) {
        if let Some(predecessor) = block.single_predecessor() {
            on_edge(predecessor, block, out);
        }
        if self.may_have_guards
            && let Some(above) = self.dominators.parent(block)
        {
            self.passed_before(above.terminator(), out);
        }
    }

    /// The comparisons that hold whenever a loop's back edge is taken.
    pub(super) fn on_back_edge(&self, shape: &Shape) -> Conditions {
        let mut all = self.on_leaving_latch(shape);
        let way = climb(self.dominators, shape.latch).take_while(|&block| block != shape.header);
        way.for_each(|block| self.on_reaching(block, &mut all));
        all
    }

    /// Adds forms that are non-negative, given a condition that holds in `block`.
    pub(super) fn translate(&mut self, condition: Condition, block: Block, out: &mut Forms) {
        let Some(reading) = Reading::of(condition.predicate) else {
            return self.translate_equality(condition, block, out);
        };
        let (low, gap, high) = condition.ordered();
        let bits = width(low).expect("only narrow integers are compared");
        // Between two non-negative numbers, the order is the same in both readings.
        let are_non_negative = match reading {
            Reading::Signed => self.range(low, reading).min >= 0,
            Reading::Unsigned => self.range(high, reading).max <= Reading::Signed.range(bits).max,
        };
        let both = [reading, reading.other()];
        for &reading in &both[..1 + usize::from(are_non_negative || condition.same_sign)] {
            let (low, high) = (self.form(low, reading), self.form(high, reading));
            let full = reading.range(bits);
            let (min, max) = match are_non_negative {
                true => (0, Reading::Signed.range(bits).max),
                false => (full.min, full.max),
            };
            out.extend(high.minus(&low).map(|difference| difference.plus(-gap)));
            // A form may reach past its type, but not that of a value which is not poison.
            out.extend([low.plus(-min), high.negated().plus(max)]);
        }
    }

    fn translate_equality(&mut self, condition: Condition, block: Block, out: &mut Forms) {
        let mut previous = None;
        for reading in Reading::BOTH {
            let difference = self.difference(condition.left, condition.right, reading);
            let Some(difference) = difference.filter(|_| difference != previous) else { continue };
            previous = Some(difference);
            let sides = [difference, difference.negated()];
            if condition.predicate == Predicate::Eq {
                out.extend(sides);
            } else if let Some(side) = sides.iter().find(|side| self.prove(side, block)) {
                out.push(side.plus(-1));
            }
        }
    }
}
