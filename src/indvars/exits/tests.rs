//! Puts exit tests into the form that later passes read best: `i != n`, on a counter that steps
//! by one, with any extension on the invariant side.

use super::{expand_if_cheap, looks_counted};
use crate::indvars::edits::Edits;
use crate::indvars::phis::reprove_flags;
use crate::indvars::prove::{Prover, Reading, width};
use crate::indvars::shape::{Counter, Exit, Shape, Test};
use crate::llvm::{Builder, Flags, Op, Opcode, Predicate, Value};

pub fn canonicalise_tests(shape: &Shape, exits: &[Exit], edits: &mut Edits) {
    let mut prover = Prover::new(edits.cx, shape);
    for exit in exits.iter().filter(|exit| !shape.l.is_invariant(exit.condition)) {
        let exit = &narrow(shape, exit, &mut prover, edits).unwrap_or(*exit);
        let equality = match shape.test(exit) {
            _ if !exit.is_regular => None,
            Some(test) if is_unit(&test.counter) => on_unit_counter(shape, exit, Some(test), edits)
                .or_else(|| to_equality(shape, &test, &mut prover)),
            Some(test) if test.predicate.is_equality() => None,
            test => on_unit_counter(shape, exit, test, edits),
        };
        if let Some((tested, end)) = equality {
            let builder = Builder::before(exit.branch);
            builder.set_location(exit.condition.as_inst().and_then(|old| old.location()));
            let predicate = if exit.stays_if { Predicate::Ne } else { Predicate::Eq };
            edits.report("ExitTestCanonical", exit.branch, "the loop runs until a counter's end");
            edits.set_condition(exit.branch, builder.compare(predicate, tested, end));
        }
    }
}

fn is_unit(counter: &Counter) -> bool {
    counter.constant_step() == Some(1) && counter.phi.ty().is_int()
}

/// `zext(i) < n` is `i < trunc(n)`, unsigned, if `n` is small enough.
fn narrow(shape: &Shape, exit: &Exit, prover: &mut Prover, edits: &mut Edits) -> Option<Exit> {
    let Op::ICmp(predicate, left, right) = exit.condition.op() else { return None };
    let is_swapped = shape.l.is_invariant(left);
    let (predicate, wide, limit) =
        if is_swapped { (predicate.swapped(), right, left) } else { (predicate, left, right) };
    let Op::Cast(Opcode::ZExt, value) = wide.op() else { return None };
    let range = Reading::Unsigned.range(width(value)?);
    let is_invariant = shape.l.is_invariant(limit) && !shape.l.is_invariant(value);
    if !is_invariant || !prover.is_within(limit, Reading::Unsigned, range, shape.preheader) {
        return None;
    }
    let builder = Builder::before(shape.preheader.terminator());
    let limit = builder.cast(Opcode::Trunc, limit, value.ty());
    builder.move_before(exit.condition.as_inst()?);
    let condition = builder.compare(predicate.unsigned(), value, limit);
    edits.report("ExitTestNarrowed", exit.branch, "an exit test needs no extension");
    edits.set_condition(exit.branch, condition);
    Some(Exit { condition, ..*exit })
}

/// A counter that steps by one first fails `i < n` at `n`, or at once if it starts above that.
fn to_equality(shape: &Shape, test: &Test, prover: &mut Prover) -> Option<(Value, Value)> {
    let Test { counter, reads_next, predicate, limit } = *test;
    let (reading, ty, entry) = (Reading::of(predicate)?, limit.ty(), shape.preheader);
    let (below, is_strict) = (predicate.strict(), predicate == predicate.strict());
    let largest = ty.int(reading.range(width(limit)?).max);
    if below.unsigned() != Predicate::Ult
        || !(is_strict || prover.holds(below, limit, largest, entry))
    {
        return None;
    }
    let inside = if reads_next && is_strict { below } else { below.non_strict() };
    let starts_inside = prover.holds(inside, counter.start, limit, entry);
    // A maximum of two variables takes code and a register, for a test that is no cheaper.
    if !starts_inside && !counter.start.is_constant() && !limit.is_constant() {
        return None;
    }
    let builder = Builder::before(entry.terminator());
    let plus_one = |value, adds: bool| if adds { builder.add(value, ty.int(1)) } else { value };
    let mut end = plus_one(limit, !is_strict);
    if !starts_inside {
        let first = plus_one(counter.start, reads_next);
        let maximum = builder.intrinsic(reading.pick("llvm.smax", "llvm.umax"), ty, &[end, first]);
        end = *maximum;
    }
    Some((if reads_next { *counter.next } else { counter.phi.value() }, end))
}

/// Moves a test to a counter that steps by one, if that leaves something unused.
fn on_unit_counter(
    shape: &Shape,
    exit: &Exit,
    test: Option<Test>,
    edits: &mut Edits,
) -> Option<(Value, Value)> {
    let (cx, place) = (edits.cx, shape.preheader.terminator());
    let (Op::ICmp(_, left, right) | Op::Binary(Opcode::And | Opcode::Or, left, right)) =
        exit.condition.op()
    else {
        return None;
    };
    let only_counts = |Counter { phi, next, .. }: Counter| {
        let mut users = phi.users().chain(next.users());
        users.all(|user| [*phi, next].contains(&user) || *user == exit.condition)
    };
    let is_spare = |side: Value| !shape.l.is_invariant(side) && side.has_one_use();
    let frees = test.map_or(is_spare(left) || is_spare(right), |test| only_counts(test.counter));
    // The test must not come to depend on a value that may be poison.
    let can_serve = |counter: &&Counter| {
        let bits = counter.phi.ty().int_bits().unwrap_or_default();
        is_unit(counter)
            && test.is_none_or(|test| test.counter.phi != counter.phi && !only_counts(**counter))
            && cx.layout().is_legal_int(bits.into())
            && cx.is_defined(counter.start, place)
    };
    let counters = shape.counters.iter().filter(|_| frees).filter(can_serve);
    let counter = counters.max_by_key(|each| (each.start.is_zero(), each.phi.ty().int_bits()))?;
    if !exit.condition.has_one_use() || !looks_counted(cx, shape, exit) {
        return None;
    }
    edits.refresh_evolution();
    let (evolution, ty) = (cx.evolution(), counter.phi.ty());
    let count = evolution.exit_count(shape.l, exit.block)?;
    if count.ty().int_bits() > ty.int_bits() {
        return None;
    }
    let reads_next = exit.block == shape.latch;
    let first = evolution.add(evolution.of(counter.start)?, evolution.constant(ty, reads_next));
    let end = evolution.add(first, evolution.resize(Opcode::ZExt, count, ty));
    let end = expand_if_cheap(cx, shape.l, end, place)?;
    reprove_flags(cx, shape, counter.next, Flags::empty());
    Some((if reads_next { *counter.next } else { counter.phi.value() }, end))
}
