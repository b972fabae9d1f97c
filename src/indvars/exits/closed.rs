//! Closed forms for variables that only matter after the loop, and that are no counters.
//!
//! | Step | After `n` steps |
//! |---|---|
//! | `s ^= k`, `s = k - s` | one step if `n` is odd |
//! | `s &= k`, `s \|= k`, a minimum or maximum with `k` | one step if `n` is not 0 |
//! | `s >>= c`, `s <<= c`, a rotation by `c` | one shift by `n * c` |
//! | `s = s == last ? first : s + 1` | a remainder |
//!
//! The phi is replaced by the value that it has in the last iteration, so whatever is computed
//! from it for use after the loop stays right. That must be all that it is used for.

use super::{expand, live_values, looks_counted};
use crate::indvars::edits::{Edits, Visit, dependents};
use crate::indvars::prove::extreme;
use crate::indvars::shape::{Exit, Shape};
use crate::llvm::{Builder, Inst, Loop, Op, Opcode, Phi, Predicate, Value};

/// The most instructions that may depend on the variable.
const MAX_DEPENDENTS: usize = 16;

enum Recurrence {
    /// Two steps change nothing.
    Toggle,
    /// The second step changes nothing.
    Settle,
    Shift(Opcode, u64),
    Rotate(&'static str, u64),
    /// Counts up to `last`, or to one below it, and then starts again at `first`.
    Wrap {
        first: Value,
        last: Value,
        tests_next: bool,
    },
}

/// For a loop whose only way out is `exit`. Says whether it changed anything.
pub fn use_closed_forms(shape: &Shape, exit: &Exit, edits: &mut Edits) -> bool {
    if live_values(shape, exit).next().is_none() {
        return false;
    }
    let phis = shape.header.phis().filter(|phi| phi.ty().int_bits() >= Some(8));
    let found: Vec<_> = phis.filter_map(|phi| Some((phi, Recurrence::of(shape, phi)?))).collect();
    found.iter().filter_map(|(phi, each)| replace(shape, exit, *phi, each, edits)).count() > 0
}

fn replace(
    shape: &Shape,
    exit: &Exit,
    phi: Phi,
    recurrence: &Recurrence,
    edits: &mut Edits,
) -> Option<()> {
    let (cx, l, place) = (edits.cx, shape.l, shape.preheader.terminator());
    let slice = slice(l, phi).filter(|_| looks_counted(cx, shape, exit))?;
    if !live_values(shape, exit).any(|(_, value)| slice.contains(&value)) {
        return None;
    }
    edits.refresh_evolution();
    let count = cx.evolution().back_edges(l)?;
    let (count, builder) = (expand(cx, count, place)?, Builder::before(place));
    let (start, step) = (phi.value_from(shape.preheader)?, phi.value_from(shape.latch)?.as_inst()?);
    builder.set_location(step.location());
    let last = match *recurrence {
        Recurrence::Toggle => {
            let is_odd = builder.cast(Opcode::Trunc, count, cx.types().bool());
            builder.select(is_odd, one_step(&builder, step, phi, start), start)
        }
        Recurrence::Settle => {
            let has_run = builder.compare(Predicate::Ne, count, count.ty().zero());
            builder.select(has_run, one_step(&builder, step, phi, start), start)
        }
        Recurrence::Shift(opcode, amount) => shifted(&builder, opcode, start, amount, count),
        Recurrence::Rotate(name, amount) => {
            let total =
                builder.mul(builder.resize(Opcode::ZExt, count, phi.ty()), phi.ty().int(amount));
            *builder.intrinsic(name, phi.ty(), &[start, start, total])
        }
        Recurrence::Wrap { first, last, tests_next } => {
            let last = if tests_next { builder.sub(last, phi.ty().int(1)) } else { last };
            wrapped(&builder, [start, first, last], count)
        }
    };
    edits.report("ClosedForm", step, "a variable's last value has a closed form");
    edits.replace(*phi, last);
    for &inst in &slice[1..] {
        inst.move_before(place);
        inst.drop_location();
        inst.drop_ub_annotations();
        cx.evolution().forget_value(*inst);
    }
    Some(())
}

/// The phi and all in the loop that depends on it, if that needs nothing else from the loop and
/// could as well run before it.
pub fn slice(l: Loop, phi: Phi) -> Option<Vec<Inst>> {
    let all = dependents(*phi, MAX_DEPENDENTS, |user| match l.contains(user.block()) {
        true if user.is_speculatable() && !user.may_read_memory() => Visit::Follow,
        true => Visit::GiveUp,
        false => Visit::Skip,
    })?;
    let is_own = |value: Value| l.is_invariant(value) || all.iter().any(|each| **each == value);
    all[1..].iter().all(|inst| inst.operands().all(is_own)).then_some(all)
}

impl Recurrence {
    fn of(shape: &Shape, phi: Phi) -> Option<Recurrence> {
        let (l, own, bits) = (shape.l, phi.value(), phi.ty().int_bits()?);
        let next = phi.value_from(shape.latch)?;
        let has_invariant = |left, right| other(l, own, left, right).is_some();
        let amount = |value: Value| value.as_u64().filter(|n| (1..bits.into()).contains(n));
        match next.op() {
            Op::Binary(Opcode::Xor, left, right) if has_invariant(left, right) => {
                Some(Self::Toggle)
            }
            Op::Binary(Opcode::Sub, left, right) if right == own && l.is_invariant(left) => {
                Some(Self::Toggle)
            }
            Op::Binary(Opcode::And | Opcode::Or, left, right) if has_invariant(left, right) => {
                Some(Self::Settle)
            }
            Op::Binary(opcode @ (Opcode::Shl | Opcode::LShr | Opcode::AShr), left, right) => {
                Some(Self::Shift(opcode, amount(right).filter(|_| left == own)?))
            }
            Op::Call(call) => match call.intrinsic()? {
                name @ ("llvm.fshl" | "llvm.fshr") => {
                    let rotates = call.arguments().take(2).all(|each| each == own);
                    let amount =
                        amount(call.operand(2)).filter(|_| rotates && bits.is_power_of_two());
                    Some(Self::Rotate(name, amount?))
                }
                name => extreme(name)
                    .filter(|_| has_invariant(call.operand(0), call.operand(1)))
                    .map(|_| Self::Settle),
            },
            Op::Select(condition, on_true, on_false) => {
                let Op::ICmp(predicate, tested, last) = condition.op() else { return None };
                let (first, onward) = match predicate {
                    Predicate::Eq => (on_true, on_false),
                    Predicate::Ne => (on_false, on_true),
                    _ => return None,
                };
                let Op::Binary(Opcode::Add, from, step) = onward.op() else { return None };
                let wraps = from == own
                    && step.as_u64() == Some(1)
                    && (tested == own || tested == onward)
                    && l.is_invariant(first)
                    && l.is_invariant(last);
                wraps.then_some(Self::Wrap { first, last, tests_next: tested == onward })
            }
            _ => None,
        }
    }
}

/// The invariant among two operands, if the other one is `own`.
pub fn other(l: Loop, own: Value, left: Value, right: Value) -> Option<Value> {
    let other = if left == own { right } else { (right == own).then_some(left)? };
    l.is_invariant(other).then_some(other)
}

fn one_step(builder: &Builder, step: Inst, phi: Phi, start: Value) -> Value {
    let copy = builder.copy(step);
    copy.drop_ub_annotations();
    copy.operand_uses().filter(|each| each.value() == phi.value()).for_each(|each| each.set(start));
    *copy
}

fn shifted(builder: &Builder, opcode: Opcode, start: Value, amount: u64, count: Value) -> Value {
    let (ty, bits) = (start.ty(), u64::from(start.ty().int_bits().unwrap_or_default()));
    let count = at_least_as_wide(builder, count, start);
    let is_partial = builder.compare(Predicate::Ult, count, count.ty().int(bits.div_ceil(amount)));
    let total = builder.mul(builder.cast(Opcode::Trunc, count, ty), ty.int(amount));
    match opcode {
        Opcode::AShr => {
            builder.binary(opcode, start, builder.select(is_partial, total, ty.int(bits - 1)))
        }
        _ => builder.select(is_partial, builder.binary(opcode, start, total), ty.zero()),
    }
}

fn at_least_as_wide(builder: &Builder, value: Value, model: Value) -> Value {
    let is_narrower = value.ty().int_bits() < model.ty().int_bits();
    if is_narrower { builder.cast(Opcode::ZExt, value, model.ty()) } else { value }
}

/// Takes `start`, `first` and `last`. The counter may start outside that range, and then gets to
/// `last` by way of an overflow.
fn wrapped(builder: &Builder, values: [Value; 3], count: Value) -> Value {
    // Nothing that may be poison can go into a division.
    let [start, first, last] = values.map(|each| frozen(builder, each));
    let count = at_least_as_wide(builder, frozen(builder, count), start);
    let (narrow, wide) = (start.ty(), count.ty());
    let to_last = |from| builder.cast(Opcode::ZExt, builder.sub(last, from), wide);
    let (lead, span, one) = (to_last(start), to_last(first), wide.int(1));
    let rest = builder.sub(builder.sub(count, lead), one);
    let period = builder.add(span, one);
    let is_whole_type = builder.compare(Predicate::Eq, period, wide.zero());
    let laps = builder.binary(Opcode::URem, rest, builder.select(is_whole_type, one, period));
    let rest = builder.select(is_whole_type, rest, laps);
    let onward = |from, steps| builder.add(from, builder.cast(Opcode::Trunc, steps, narrow));
    let (before, after) = (onward(start, count), onward(first, rest));
    builder.select(builder.compare(Predicate::Ule, count, lead), before, after)
}

fn frozen(builder: &Builder, value: Value) -> Value {
    if value.as_signed().is_some() { value } else { builder.freeze(value) }
}
