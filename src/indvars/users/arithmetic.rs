//! Arithmetic on counters: divisions, identities, overflow checks and flags.

use super::Users;
use crate::indvars::overflow::checked_operation;
use crate::indvars::prove::{Arithmetic, Interval, Prover, Reading, extreme, width};
use crate::indvars::shape::Counter;
use crate::llvm::{Builder, Call, Flags, Gep, Inst, Op, Opcode, Predicate, Value};

/// The most counters that are searched for a sign that a value is invariant.
const MAX_LOOK: usize = 8;

/// The flags of an `add`, a `sub`, a `mul` or a `shl`, with those that can be proved.
pub fn provable_flags(prover: &mut Prover, inst: Inst) -> Flags {
    let takes_flags = !matches!(inst.opcode(), Opcode::Or | Opcode::Xor);
    let Some(op) = Arithmetic::of(*inst).filter(|_| takes_flags) else { return inst.flags() };
    let missing = Reading::BOTH.into_iter().filter(|by| !op.flags.contains(by.no_wrap()));
    prover.at(inst, |prover| {
        let proved = missing.filter(|&by| prover.is_exact(op, by, by, inst.block()));
        proved.fold(op.flags, |flags, by| flags | by.no_wrap())
    })
}

impl Users<'_, '_> {
    pub(super) fn binary(
        &mut self,
        inst: Inst,
        opcode: Opcode,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        match opcode {
            Opcode::URem | Opcode::SRem => self.remainder(inst, left, right),
            Opcode::SDiv => self.unsigned_form(inst, Opcode::UDiv),
            Opcode::And => self.mask(inst, left, right),
            _ if !self.canonicalises => None,
            Opcode::UDiv | Opcode::LShr | Opcode::AShr => {
                self.skip_addend(inst, left, right);
                self.mark_exact(inst);
                self.constant_result(inst)
            }
            _ if !self.is_derived(inst) => None,
            _ => self.invariant_result(inst, left, right).or_else(|| self.mark_no_wrap(inst)),
        }
    }

    fn remainder(&mut self, inst: Inst, dividend: Value, divisor: Value) -> Option<Value> {
        let (block, is_signed) = (inst.block(), inst.opcode() == Opcode::SRem);
        if is_signed && !self.prover.is_non_negative(dividend, block) {
            return None;
        }
        let below = if is_signed { Predicate::Slt } else { Predicate::Ult };
        if self.prover.holds(below, dividend, divisor, block) {
            let text = "a remainder is its dividend, which stays below the divisor";
            return self.rewritten("RemainderRemoved", inst, text, dividend);
        } else if self.prover.holds(below.non_strict(), dividend, divisor, block) {
            let builder = Builder::before(inst);
            let wraps = builder.compare(Predicate::Eq, dividend, divisor);
            let new = builder.select(wraps, inst.ty().zero(), dividend);
            let text = "a remainder is a comparison: its dividend never passes the divisor";
            return self.rewritten("RemainderSelected", inst, text, new);
        }
        if is_signed { self.unsigned_form(inst, Opcode::URem) } else { None }
    }

    fn unsigned_form(&mut self, inst: Inst, opcode: Opcode) -> Option<Value> {
        if !inst.operands().all(|each| self.prover.is_non_negative(each, inst.block())) {
            return None;
        }
        let (left, right) = (inst.operand(0), inst.operand(1));
        let new = Builder::before(inst).binary_with(opcode, left, right, inst.flags());
        new.take_name(*inst);
        self.rewritten("DivisionUnsigned", inst, "neither side of a division is negative", new)
    }

    /// `i & 255` is `i`, while that is small, and is invariant if `i` steps by 256.
    fn mask(&mut self, inst: Inst, value: Value, mask: Value) -> Option<Value> {
        let mask = mask.as_u64().filter(|mask| mask & mask.wrapping_add(1) == 0)?;
        let range = Interval::new(0, mask.into());
        let is_kept = self.prover.is_within(value, Reading::Unsigned, range, inst.block());
        let skips_mask = |counter: &Counter| {
            counter.constant_step().is_some_and(|step| step.cast_unsigned() & mask == 0)
        };
        if is_kept {
            self.identity(inst, value)
        } else if self.canonicalises && self.shape.counters.iter().take(MAX_LOOK).any(skips_mask) {
            self.ask_if_invariant(inst)
        } else {
            None
        }
    }

    pub(super) fn identity(&mut self, inst: Inst, value: Value) -> Option<Value> {
        let text = "an operation never changes the counter that it is applied to";
        self.rewritten("IdentityRemoved", inst, text, value)
    }

    /// `(i + 1) / 4` is `i / 4`, if `i` is even.
    fn skip_addend(&mut self, inst: Inst, dividend: Value, right: Value) -> Option<()> {
        let divisor = match inst.opcode() {
            Opcode::UDiv => right.as_u64().filter(|&divisor| divisor > 1)?,
            _ => 1u64.checked_shl(right.as_u64()?.try_into().ok()?)?,
        };
        let Op::Binary(Opcode::Add | Opcode::Or, base, addend) = dividend.op() else { return None };
        let addend = addend.as_u64().filter(|&addend| addend < divisor)?;
        let zeros = self.cx.known_bits(base, inst).zeros.trailing_ones();
        if addend >> zeros.min(divisor.trailing_zeros()) == 0 {
            inst.set_flags(Flags::empty());
            self.edits.set_operand(inst, 0, base);
            self.edits.report("AddendSkipped", inst, "an addend is too small to change a quotient");
        }
        Some(())
    }

    /// `(i << 3) >> 2` drops no bits.
    fn mark_exact(&mut self, inst: Inst) {
        if inst.opcode() != Opcode::UDiv
            && !inst.flags().contains(Flags::EXACT)
            && let Op::Binary(Opcode::Shl, _, up) = inst.operand(0).op()
            && let Some(down) = inst.operand(1).as_u64()
            && width(up).is_some()
            && self.prover.range(up, Reading::Unsigned).min >= down.into()
        {
            inst.set_flags(Flags::EXACT);
            self.edits.report("ShiftExact", inst, "a right shift drops only zeros");
        }
    }

    fn constant_result(&mut self, inst: Inst) -> Option<Value> {
        width(*inst)?;
        let Interval { min, max } = self.prover.range(*inst, Reading::Unsigned);
        if min == max { self.invariant(inst, inst.ty().int(min)) } else { None }
    }

    /// The distance between two counters with the same step.
    fn invariant_result(&mut self, inst: Inst, left: Value, right: Value) -> Option<Value> {
        let both_move = !self.shape.l.is_invariant(left) && !self.shape.l.is_invariant(right);
        if both_move && self.may_cancel(inst) { self.ask_if_invariant(inst) } else { None }
    }

    /// An address whose index takes back what its base gains.
    pub(super) fn address(&mut self, gep: Gep) -> Option<Value> {
        let l = self.shape.l;
        if !self.canonicalises || l.is_invariant(gep.base()) {
            return None;
        }
        let may_fall = |index: Value| {
            let index = if let Op::Cast(_, narrow) = index.op() { narrow } else { index };
            !l.is_invariant(index)
                && (index.opcode() == Opcode::Sub || self.has_falling_counter())
                && (self.is_known(index) || index.as_inst().is_some_and(|i| self.is_derived(i)))
        };
        let may_move = self.is_known(gep.base()) || gep.base().opcode() == Opcode::Gep;
        let may_cancel = may_move && gep.indices().any(may_fall);
        if may_cancel { self.ask_if_invariant(*gep) } else { None }
    }

    fn ask_if_invariant(&mut self, inst: Inst) -> Option<Value> {
        let (l, place) = (self.shape.l, self.shape.preheader.terminator());
        let evolution = self.cx.evolution();
        let value = evolution.of(*inst).filter(|&value| evolution.is_invariant(value, l))?;
        let new = crate::indvars::exits::expand_if_cheap(self.cx, l, value, place)?;
        self.invariant(inst, new)
    }

    fn may_cancel(&self, inst: Inst) -> bool {
        inst.opcode() == Opcode::Sub || (inst.opcode() == Opcode::Add && self.has_falling_counter())
    }

    fn has_falling_counter(&self) -> bool {
        let counters = self.shape.counters.iter().take(MAX_LOOK);
        counters.filter_map(Counter::constant_step).any(i64::is_negative)
    }

    fn invariant(&mut self, inst: Inst, new: Value) -> Option<Value> {
        self.rewritten("UserInvariant", inst, "a value is the same in every iteration", new)
    }

    fn mark_no_wrap(&mut self, inst: Inst) -> Option<Value> {
        let flags = provable_flags(self.prover, inst);
        if flags != inst.flags() {
            inst.set_flags(flags);
            self.edits.report("NoWrap", inst, "arithmetic on a loop counter cannot overflow");
        }
        None
    }

    pub(super) fn intrinsic(&mut self, call: Call) -> Option<Value> {
        let name = call.intrinsic().filter(|_| call.opcode() == Opcode::Call)?;
        if let Some((reading, sign)) = extreme(name) {
            let (left, right) = (call.operand(0), call.operand(1));
            let at_most = reading.pick(Predicate::Sle, Predicate::Ule);
            let wins = if sign > 0 { at_most } else { at_most.swapped() };
            let mut orders = [(left, right), (right, left)].into_iter();
            let (winner, _) = orders.find(|&(a, b)| self.prover.holds(wins, a, b, call.block()))?;
            return self.identity(*call, winner);
        }
        let (reading, opcode) = checked_operation(name)?;
        let (left, right) = (call.operand(0), call.operand(1));
        let op = Arithmetic { opcode, left, right, flags: Flags::empty() };
        if !self.prover.is_exact(op, reading, reading, call.block()) {
            return None;
        }
        let builder = Builder::before(*call);
        let result = builder.binary_with(opcode, left, right, reading.no_wrap());
        if !call.ty().is_aggregate() {
            return self.rewritten(
                "SaturationRemoved",
                *call,
                "arithmetic cannot saturate",
                result,
            );
        }
        let parts = [result, self.cx.types().bool().zero()];
        let pair = builder.insert_value(call.ty().poison(), parts[0], 0);
        let pair = builder.insert_value(pair, parts[1], 1);
        self.edits.report("OverflowCheckRemoved", *call, "checked arithmetic cannot overflow");
        for user in call.users().collect::<Vec<_>>() {
            if let Some(index) = user.extracted_index() {
                self.substitute(user, parts[index as usize]);
            }
        }
        Some(pair)
    }
}
