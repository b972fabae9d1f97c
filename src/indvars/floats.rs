//! Turns a floating-point counter into an integer one.
//!
//! ```text
//! for (double x = 0; x < 100; x += 2) f(x);    =>    for (int i = 0; i < 100; i += 2) f(i);
//! ```
//!
//! Its start, step and limit must be whole constants, and every value that it takes, the one
//! after the last included, must be exact in its type: a `float` stands still at 2^24.

use super::edits::Edits;
use super::shape::{Exit, Shape};
use crate::llvm::{Builder, Flags, Inst, Op, Opcode, Phi, Predicate, Value};

struct FloatCounter {
    phi: Phi,
    next: Inst,
    start: i64,
    step: i64,
}

pub fn convert(shape: &Shape, exits: &[Exit], edits: &mut Edits) {
    for exit in exits.iter().filter(|exit| exit.is_regular) {
        convert_tested(shape, exit, edits);
    }
}

fn convert_tested(shape: &Shape, exit: &Exit, edits: &mut Edits) -> Option<()> {
    let compare = exit.branch.operand(0).as_inst()?;
    let Op::FCmp(predicate, tested, limit) = compare.op() else { return None };
    let (predicate, limit) = (integer_form(predicate)?, whole(limit)?);
    let counter = FloatCounter::of(shape, tested)?;
    let lead = if tested == *counter.next { counter.step } else { 0 };
    let stays = if exit.stays_if { predicate } else { predicate.inverse() };
    let last = first_to_fail(counter.start + lead, counter.step, stays, limit)?;
    let largest = (1i64 << tested.ty().precision()?.min(31)).min(i32::MAX.into());
    if [counter.start, last - lead + counter.step].iter().any(|value| value.abs() > largest) {
        return None;
    }
    edits.report("FloatCounter", counter.next, "a floating-point counter counts in integers");
    let ty = edits.cx.types().int(32);
    let phi = shape.header.add_phi(ty, 2);
    phi.set_location(counter.phi.location());
    let builder = Builder::before(counter.next);
    let next = builder.binary_with(Opcode::Add, phi.value(), ty.int(counter.step), Flags::NSW);
    phi.add_incoming(ty.int(counter.start), shape.preheader);
    phi.add_incoming(next, shape.latch);
    let new_tested = if lead == 0 { phi.value() } else { next };
    edits.replace(compare, Builder::before(compare).compare(predicate, new_tested, ty.int(limit)));
    edits.replace(counter.next, builder.cast(Opcode::SIToFP, next, tested.ty()));
    builder.move_before(shape.header.first_insertion_point().expect("`of` has checked it"));
    edits.replace(*counter.phi, builder.cast(Opcode::SIToFP, phi.value(), tested.ty()));
    edits.outdate_counters();
    Some(())
}

impl FloatCounter {
    /// The counter whose phi or `next` this is.
    fn of(shape: &Shape, part: Value) -> Option<FloatCounter> {
        shape.header.first_insertion_point()?;
        let phi = part.as_phi().or_else(|| part.as_inst()?.operands().find_map(Value::as_phi))?;
        let next = phi.value_from(shape.latch).filter(|_| phi.block() == shape.header)?;
        let step = match next.op() {
            Op::Binary(Opcode::FAdd, own, amount) if own == phi.value() => whole(amount)?,
            Op::Binary(Opcode::FAdd, amount, own) if own == phi.value() => whole(amount)?,
            Op::Binary(Opcode::FSub, own, amount) if own == phi.value() => -whole(amount)?,
            _ => return None,
        };
        let start = whole(phi.value_from(shape.preheader)?)?;
        let is_part = step != 0 && (part == next || part == phi.value());
        is_part.then_some(FloatCounter { phi, next: next.as_inst()?, start, step })
    }
}

/// A constant that an `i32` holds with either sign. No integer becomes -0.
pub fn whole(value: Value) -> Option<i64> {
    let number = value.as_f64()?;
    let integer = number as i32;
    let is_same = f64::from(integer).to_bits() == number.to_bits() && integer != i32::MIN;
    is_same.then_some(integer.into())
}

pub fn integer_form(predicate: Predicate) -> Option<Predicate> {
    use Predicate as P;
    match predicate {
        P::FloatOeq | P::FloatUeq => Some(P::Eq),
        P::FloatOne | P::FloatUne => Some(P::Ne),
        P::FloatOlt | P::FloatUlt => Some(P::Slt),
        P::FloatOle | P::FloatUle => Some(P::Sle),
        P::FloatOgt | P::FloatUgt => Some(P::Sgt),
        P::FloatOge | P::FloatUge => Some(P::Sge),
        _ => None,
    }
}

/// The first of `first`, `first + step`, ... for which `value stays limit` is false.
fn first_to_fail(first: i64, step: i64, stays: Predicate, limit: i64) -> Option<i64> {
    let (stride, room) = (step.abs(), (limit - first) * step.signum());
    let steps_to_pass = |room: i64| (room.max(0) + stride - 1) / stride;
    let steps = match if step > 0 { stays } else { stays.swapped() } {
        Predicate::Slt => steps_to_pass(room),
        Predicate::Sle => steps_to_pass(room + 1),
        Predicate::Ne if room >= 0 && room % stride == 0 => room / stride,
        Predicate::Eq => (room == 0).into(),
        Predicate::Sgt if room >= 0 => 0,
        Predicate::Sge if room > 0 => 0,
        _ => return None,
    };
    Some(first + steps * step)
}
