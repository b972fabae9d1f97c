//! A cursor, `at = (at + step) % d`, which passes `d` at most once if both start in range.
//!
//! ```text
//! x = at + step;  at = at >= d - step ? x - d : x;  if (at >= limit) at = x % d
//! ```
//!
//! Any `at` below `d` is the remainder, however it came about, so `limit` may be `d` or 0. It is
//! 0 where the step is too long for the guess to be right every time, since a branch that is
//! always taken costs next to nothing and one that sometimes is costs more than dividing.

use super::division::{Division, merge_rare};
use crate::llvm::{Builder, Context, Loop, Op, Opcode, Predicate, Value};

/// Says whether the division was a cursor's, and so has been replaced.
pub fn replace(cx: &Context, l: Loop, division: &Division) -> bool {
    let (Some(step), Some(preheader)) = (step_of(l, division), l.preheader()) else { return false };
    cx.remark("WrappingCursor", division.inst, || {
        "the cursor now wraps by a comparison, and divides only if it is out of range".into()
    });
    let (entry, ty) = (preheader.terminator(), division.ty());
    let (divisor, step) = (cx.frozen(division.divisor(), entry), cx.frozen(step, entry));
    let before = Builder::before(entry);
    let step = before.resize(Opcode::ZExt, step, ty);
    // Below a quarter of the range, an `x` that has wrapped or is negative gives no guess in range.
    let quarters = before.binary(Opcode::LShr, divisor, ty.int(division.bits() - 2));
    let is_small = before.compare(Predicate::Eq, quarters, ty.zero());
    let is_usable = before.and(is_small, before.compare(Predicate::Ule, step, divisor));
    let limit = before.select(is_usable, divisor, ty.zero());
    let rest = before.sub(divisor, step);

    // Comparing the cursor, rather than the sum, shortens the chain between iterations.
    let (inst, builder) = (division.inst, Builder::before(division.inst));
    let cursor = match division.dividend().op() {
        Op::Binary(_, left, right) => {
            cx.frozen(if l.is_invariant(left) { right } else { left }, inst)
        }
        _ => builder.sub(cx.frozen(division.dividend(), inst), step),
    };
    let (sum, wraps) = (builder.add(cursor, step), builder.compare(Predicate::Uge, cursor, rest));
    let guess = builder.select(wraps, builder.sub(cursor, rest), sum);
    let rare = cx.add_rare_block(builder.compare(Predicate::Uge, guess, limit), inst, "divide");
    let divided = Builder::before(rare.terminator()).copy_with(inst, [sum, division.divisor()]);
    let result = merge_rare(rare, *divided, guess);
    cx.evolution().forget_value(*inst);
    result.take_name(*inst);
    let old_sum = division.dividend();
    cx.replace(inst, result);
    cx.erase_if_dead([old_sum]);
    true
}

/// The step, if the remainder is of a header phi plus an invariant and is that phi's next value.
fn step_of(l: Loop, division: &Division) -> Option<Value> {
    let Op::Binary(Opcode::Add, left, right) = uncast(division.dividend()).op() else {
        return None;
    };
    let (cursor, step) = if l.is_invariant(left) { (right, left) } else { (left, right) };
    let cursor = uncast(cursor).as_phi().filter(|phi| phi.block() == l.header())?;
    let feeds_itself = uncast(cursor.value_from(l.latch()?)?) == *division.inst;
    (division.is_remainder && feeds_itself && l.is_invariant(step)).then_some(step)
}

fn uncast(value: Value) -> Value {
    match value.op() {
        Op::Cast(Opcode::ZExt | Opcode::SExt | Opcode::Trunc, operand) => operand,
        _ => value,
    }
}

/// Whether the division is alone in a block that a branch hops over, as these rewrites leave it.
pub fn is_rare_path(division: &Division) -> bool {
    let block = division.inst.block();
    let is_part = |inst| {
        Division::of(inst).is_some()
            || inst.as_call().is_some_and(|call| call.intrinsic() == Some("llvm.abs"))
    };
    block.single_predecessor().is_some_and(|head| head.terminator().has_metadata("prof"))
        && block.instructions().all(|inst| inst.opcode() == Opcode::Br || is_part(inst))
}
