//! Counters whose step is checked for overflow, as under `-fsanitize=signed-integer-overflow`.
//!
//! ```text
//! pair = sadd.with.overflow(i, 1);  next = pair.0    =>    next = i + 1
//! ```
//!
//! The plain step stands in while the prover looks at the loop. If the check may fail, the old
//! step comes back, since the machine gets both results from one instruction.

use super::edits::Edits;
use super::prove::{Arithmetic, Prover, Reading};
use super::shape::Shape;
use crate::llvm::{Builder, Flags, Inst, Op, Opcode, Phi};

/// Each step takes a prover of its own.
const MAX_STEPS: usize = 4;

/// The operation of an intrinsic that reports or saturates an overflow.
pub fn checked_operation(name: &str) -> Option<(Reading, Opcode)> {
    let name = name.strip_prefix("llvm.")?;
    match name.strip_suffix(".with.overflow").or_else(|| name.strip_suffix(".sat"))? {
        "sadd" => Some((Reading::Signed, Opcode::Add)),
        "uadd" => Some((Reading::Unsigned, Opcode::Add)),
        "ssub" => Some((Reading::Signed, Opcode::Sub)),
        "usub" => Some((Reading::Unsigned, Opcode::Sub)),
        "smul" => Some((Reading::Signed, Opcode::Mul)),
        "umul" => Some((Reading::Unsigned, Opcode::Mul)),
        _ => None,
    }
}

/// Makes a plain counter of each whose step cannot overflow. `users` then removes its check.
pub fn remove_step_checks(shape: &Shape, edits: &mut Edits) {
    let steps = shape.header.phis().filter_map(|phi| checked_step(shape, phi));
    for (checked, op, reading) in steps.take(MAX_STEPS) {
        let plain = Builder::before(checked).binary(op.opcode, op.left, op.right);
        let uses: Vec<_> = checked.uses().collect();
        uses.iter().for_each(|each| each.set(plain));
        let mut prover = Prover::new(edits.cx, shape);
        if prover.is_exact(op, reading, reading, checked.block()) {
            edits.report("CheckedStep", checked, "a counter's checked step cannot overflow");
            edits.replace(checked, plain);
            edits.outdate_counters();
        } else {
            uses.iter().rev().for_each(|each| each.set(*checked));
            edits.cx.erase_if_dead([plain]);
        }
    }
}

fn checked_step(shape: &Shape, phi: Phi) -> Option<(Inst, Arithmetic, Reading)> {
    let checked = phi.value_from(shape.latch)?.as_inst()?;
    let pair = (checked.extracted_index()? == 0).then(|| checked.operand(0))?;
    let Op::Call(call) = pair.op() else { return None };
    let (reading, opcode) = checked_operation(call.intrinsic()?)?;
    let (left, right) = (call.operand(0), call.operand(1));
    let counts = opcode != Opcode::Mul && left == phi.value() && right.as_i64().is_some();
    counts.then_some((checked, Arithmetic { opcode, left, right, flags: Flags::empty() }, reading))
}
