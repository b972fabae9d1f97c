//! Comparisons of counters: decided, made invariant, or made unsigned.

use super::Users;
use crate::indvars::prove::{Reading, width};
use crate::llvm::{Block, Builder, Flags, Inst, Op, Opcode, Predicate, Value};

impl Users<'_, '_> {
    pub(super) fn compare(
        &mut self,
        inst: Inst,
        predicate: Predicate,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        let is_decided = match width(left) {
            Some(_) => self.prover.decide(predicate, left, right, self.where_needed(inst)),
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
        if let Some(new) = sides.into_iter().find_map(|side| self.first_result(inst, side)) {
            let text = "a comparison keeps its first result, so it is made before the loop";
            return self.rewritten("CompareHoisted", inst, text, new);
        }
        let mut operands = [left, right].into_iter();
        if predicate.is_signed() && operands.all(|x| self.prover.is_non_negative(x, inst.block())) {
            inst.set_predicate(predicate.unsigned());
            inst.set_flags(Flags::SAME_SIGN);
            self.edits.report("CompareUnsigned", inst, "neither side of a comparison is negative");
        }
        None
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

    /// The block of its only user, where more may be known than in its own.
    fn where_needed(&self, inst: Inst) -> Block {
        let block = inst.uses().next().filter(|_| inst.has_one_use()).map(|only| only.block());
        block.filter(|&block| self.shape.l.contains(block)).unwrap_or(inst.block())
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
                let is_regular = self.cx.dominators().dominates(moving.block(), shape.latch);
                (counter, self.prover.slope(value, reading).filter(|_| is_regular)? > 0)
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
}
