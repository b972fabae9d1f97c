//! A view of the four dividing instructions, and their signed forms in terms of the unsigned.

use crate::llvm::{Block, Builder, Context, Inst, Loop, Opcode, Type, Value};

/// A scalar `udiv`, `sdiv`, `urem` or `srem` of at least two bits.
#[derive(Clone, Copy)]
pub struct Division {
    pub inst: Inst,
    pub is_signed: bool,
    pub is_remainder: bool,
}

impl Division {
    pub fn of(inst: Inst) -> Option<Division> {
        let (is_signed, is_remainder) = match inst.opcode() {
            Opcode::UDiv => (false, false),
            Opcode::SDiv => (true, false),
            Opcode::URem => (false, true),
            Opcode::SRem => (true, true),
            _ => return None,
        };
        (inst.ty().int_bits()? > 1).then_some(Division { inst, is_signed, is_remainder })
    }

    pub fn dividend(&self) -> Value {
        self.inst.operand(0)
    }

    pub fn divisor(&self) -> Value {
        self.inst.operand(1)
    }

    pub fn ty(&self) -> Type {
        self.inst.ty()
    }

    pub fn bits(&self) -> u32 {
        self.ty().int_bits().expect("a division is of integers")
    }

    /// What a remark calls it.
    pub fn noun(&self) -> &'static str {
        if self.is_remainder { "remainder" } else { "quotient" }
    }

    pub(super) fn runs_in_every_iteration(&self, cx: &Context, l: Loop) -> bool {
        l.latch().is_some_and(|latch| cx.dominators().dominates(self.inst.block(), latch))
    }

    /// The value's distance from zero, as this division reads it. `SMIN` has one, as unsigned.
    pub(super) fn magnitude(&self, builder: &Builder, value: Value) -> Value {
        if self.is_signed && !value.is_zero() {
            *builder.intrinsic("llvm.abs", value.ty(), &[value, builder.types().bool().zero()])
        } else {
            value
        }
    }

    /// The divisor's magnitude, made safe to divide by before `place`, where the original may
    /// never run.
    pub(super) fn safe_divisor(&self, cx: &Context, place: Inst) -> Value {
        let divisor = cx.frozen(self.divisor(), place);
        let builder = Builder::before(place);
        builder.unsigned_max(self.magnitude(&builder, divisor), self.ty().int(1))
    }

    /// Replaces it, given its result for the magnitudes of its operands. `dividend` is `None` if
    /// that is never negative.
    pub(super) fn replace(&self, cx: &Context, mut result: Value, dividend: Option<Value>) {
        let builder = Builder::before(self.inst);
        let divisor = (!self.is_remainder).then(|| self.divisor());
        let sign = dividend.into_iter().chain(divisor).filter(|_| self.is_signed);
        if let Some(sign) = sign.reduce(|one, other| builder.binary(Opcode::Xor, one, other)) {
            let mask = builder.binary(Opcode::AShr, sign, self.ty().int(self.bits() - 1));
            result = builder.sub(builder.binary(Opcode::Xor, result, mask), mask);
        }
        let old_dividend = self.dividend();
        cx.evolution().forget_value(*self.inst);
        result.take_name(*self.inst);
        cx.replace(self.inst, result);
        cx.erase_if_dead([old_dividend]);
    }
}

/// Merges what the block `rare` computed with what holds when it is skipped.
pub(super) fn merge_rare(rare: Block, computed: Value, usual: Value) -> Value {
    let head = rare.single_predecessor().expect("a rare block hangs on one branch");
    let tail = rare.successors().next().expect("a rare block ends in a jump");
    let phi = tail.add_phi(usual.ty(), 2);
    phi.add_incoming(usual, head);
    phi.add_incoming(computed, rare);
    phi.value()
}
