//! Comparisons of counters: decided, made invariant, or made unsigned.

use super::Users;
use crate::indvars::prove::{Arithmetic, Conditions, Prover, Reading, implied, width};
use crate::llvm::{Block, Builder, Flags, Inst, Op, Opcode, Predicate, Value};

/// How many `and`s and `or`s may lie between a comparison and the place that needs it.
const MAX_JOINS: usize = 3;

/// Where and when a comparison's result matters.
struct Need {
    block: Block,
    conditions: Conditions,
}

impl Users<'_, '_> {
    pub(super) fn compare(
        &mut self,
        inst: Inst,
        predicate: Predicate,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        let need = self.need_for(inst);
        let is_decided = match width(left) {
            _ if are_alike(left, right) => {
                Some(predicate != Predicate::Ne && predicate == predicate.non_strict())
            }
            Some(_) => self.prover.supposing(&need.conditions, need.block, |prover| {
                prover.decide(predicate, left, right, need.block)
            }),
            None => self.decide_by_evolution(inst, predicate, left, right),
        };
        let sides = [(predicate, left, right), (predicate.swapped(), right, left)];
        let by_induction = || sides.into_iter().find_map(|side| self.lasting_result(side));
        if let Some(truth) = is_decided.or_else(by_induction) {
            let text = "a comparison of a loop counter always has the same result";
            return self.rewritten("CompareDecided", inst, text, inst.ty().int(truth));
        } else if !self.canonicalises {
            return None;
        }
        if let Some(new) = sides.into_iter().find_map(|side| self.first_result(inst, &need, side)) {
            let text = "a comparison keeps its first result, so it is made before the loop";
            return self.rewritten("CompareHoisted", inst, text, new);
        }
        if predicate.is_signed() && self.have_one_sign(inst, [right, left]) {
            inst.set_predicate(predicate.unsigned());
            inst.set_flags(Flags::SAME_SIGN);
            self.edits.report("CompareUnsigned", inst, "both sides of a comparison have one sign");
        }
        None
    }

    fn have_one_sign(&mut self, inst: Inst, sides: [Value; 2]) -> bool {
        let (ty, block) = (sides[0].ty(), inst.block());
        if ty.int_bits() > Some(64) {
            let evolution = self.cx.evolution();
            let zero = evolution.constant(ty, 0);
            let is_non_negative = |side| evolution.holds_at(Predicate::Sge, side, zero, inst);
            return sides.into_iter().all(|side| {
                self.is_known(side) && evolution.of(side).is_some_and(is_non_negative)
            });
        }
        sides.into_iter().all(|side| self.prover.is_non_negative(side, block))
            || sides.into_iter().all(|side| self.prover.is_negative(side, block))
    }

    /// The result for a phi that may wrap, if its first value and each next one have the same.
    fn lasting_result(&mut self, (test, value, limit): (Predicate, Value, Value)) -> Option<bool> {
        let (shape, reading) = (self.shape, Reading::of(test).filter(|_| self.canonicalises)?);
        let (counter, _) = shape.read_part(*value.as_phi()?, self.cx.layout())?;
        if !shape.l.is_invariant(limit) || self.prover.slope(value, reading).is_some() {
            return None;
        }
        let truth = self.prover.decide(test, counter.start, limit, shape.preheader)?;
        let test = if truth { test } else { test.inverse() };
        self.prover.holds_on_back_edge(shape, test, *counter.next, limit).then_some(truth)
    }

    /// Follows a comparison's only use, where more may be known than where it is made. In
    /// `a && b`, `b` matters only if `a` is true.
    fn need_for(&self, mut inst: Inst) -> Need {
        let (mut place, mut conditions) = (inst, Conditions::new());
        for _ in 0..=MAX_JOINS {
            let only = inst.uses().next().filter(|_| inst.has_one_use());
            let Some(only) = only.filter(|only| self.shape.l.contains(only.block())) else { break };
            let (user, other) =
                (only.user(), |left, right| if left == *inst { right } else { left });
            place = user.as_phi().map_or(user, |_| only.block().terminator());
            let (first, truth) = match user.op() {
                Op::Binary(Opcode::And, left, right) => (other(left, right), true),
                Op::Binary(Opcode::Or, left, right) => (other(left, right), false),
                Op::Select(first, ..) if only.index() > 0 => (first, only.index() == 1),
                _ => break,
            };
            implied(first, truth, &mut conditions);
            inst = user;
        }
        self.prover.passed_before(place, &mut conditions);
        Need { block: place.block(), conditions }
    }

    /// For pointers and very wide integers. The test on the back edge is not worth the question.
    fn decide_by_evolution(
        &self,
        inst: Inst,
        predicate: Predicate,
        left: Value,
        right: Value,
    ) -> Option<bool> {
        let ends_loop = self.shape.latch.terminator().operands().any(|each| each == *inst);
        if !self.canonicalises || ends_loop || !self.is_known(left) || !self.is_known(right) {
            return None;
        }
        let evolution = self.cx.evolution();
        let (left, right) = (evolution.of(left)?, evolution.of(right)?);
        let mut outcomes = [(predicate, true), (predicate.inverse(), false)].into_iter();
        outcomes.find(|&(test, _)| evolution.holds_at(test, left, right, inst)).map(|each| each.1)
    }

    /// A counter that moves one way changes the result at most once. If the loop goes on only
    /// with the later of the two results, every iteration has the result of the first.
    fn first_result(
        &mut self,
        inst: Inst,
        need: &Need,
        (predicate, value, limit): (Predicate, Value, Value),
    ) -> Option<Value> {
        let (shape, reading) = (self.shape, Reading::of(predicate)?);
        let moving = value.as_inst().filter(|_| shape.l.is_invariant(limit))?;
        let (counter, rises) = match (shape.read_part(moving, self.cx.layout()), moving.op()) {
            (Some((counter, _)), _) => {
                (counter, self.prover.direction(value, &counter, reading)?.is_gt())
            }
            (None, Op::Binary(Opcode::Add, phi, offset)) if offset.as_i64().is_some() => {
                let (counter, _) = shape.counter(phi).filter(|&(_, is_next)| !is_next)?;
                if !self.cx.dominators().dominates(moving.block(), shape.latch) {
                    return None;
                }
                let slope = self.prover.slope(value, reading);
                (counter, slope.or_else(|| self.slope_where_needed(value, reading, need))? > 0)
            }
            _ => return None,
        };
        let is_above = matches!(predicate.unsigned().strict(), Predicate::Ugt);
        let later = if rises == is_above { predicate } else { predicate.inverse() };
        if !self.prover.holds_on_back_edge(shape, later, value, limit) {
            return None;
        }
        let builder = Builder::before(shape.preheader.terminator());
        builder.set_location(inst.location());
        let at_start = |x| if x == counter.phi.value() { counter.start } else { x };
        let first = match moving.op() {
            Op::Binary(opcode, left, right) => {
                builder.binary(opcode, at_start(left), at_start(right))
            }
            _ => counter.start,
        };
        Some(builder.compare(predicate, first, limit))
    }

    /// The slope of `i - 1`, if tests keep it from wrapping wherever its comparison counts.
    fn slope_where_needed(&mut self, sum: Value, reading: Reading, need: &Need) -> Option<i32> {
        let (op, shape) = (Arithmetic::of(sum)?, self.shape);
        let slope = self.prover.slope(op.left, reading)?;
        let is_exact =
            |prover: &mut Prover, block| prover.is_exact(op, reading, Reading::Signed, block);
        let keeps_order = self.prover.on_going_round(shape, |prover| is_exact(prover, shape.latch))
            && self
                .prover
                .supposing(&need.conditions, need.block, |prover| is_exact(prover, need.block));
        keeps_order.then_some(slope)
    }
}

/// Whether two values are the same operation on the same operands.
fn are_alike(one: Value, other: Value) -> bool {
    match (one.op(), other.op()) {
        (Op::Binary(opcode, a, b), Op::Binary(same, c, d)) => (opcode, a, b) == (same, c, d),
        _ => false,
    }
}
