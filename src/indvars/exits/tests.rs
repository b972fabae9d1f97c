//! Puts exit tests into the form that later passes read best: `i != n`, on a counter that steps
//! by one, with any extension on the invariant side.

use super::{expand_within, looks_counted};
use crate::indvars::congruent::reprove_flags;
use crate::indvars::edits::Edits;
use crate::indvars::prove::{Prover, Reading, width};
use crate::indvars::shape::{Counter, Exit, Shape, Test};
use crate::llvm::{Builder, Context, Flags, Layout, Op, Opcode, Predicate, Type, Value};

/// About how many instructions before the loop may take the place of some in it.
const DEAREST_END: u32 = 8;

pub fn canonicalise_tests(shape: &Shape, exits: &[Exit], edits: &mut Edits) {
    let cx = edits.cx;
    let mut prover = Prover::new(cx, shape);
    let is_counted =
        |exit: &Exit| shape.l.is_invariant(exit.condition) || looks_counted(cx, shape, exit);
    let mut all_count = None;
    for exit in exits.iter().filter(|exit| !shape.l.is_invariant(exit.condition)) {
        let exit = &narrow(shape, exit, &mut prover, edits).unwrap_or(*exit);
        let equality = match shape.test(exit) {
            _ if !exit.is_regular => None,
            Some(test) if is_unit(&test.counter) => on_unit_counter(shape, exit, Some(test), edits)
                .or_else(|| {
                    // Elsewhere, `!=` gains nothing, and hides a bound from later passes.
                    let helps = exit.block == shape.latch
                        || *all_count.get_or_insert_with(|| exits.iter().all(is_counted));
                    let end = helps.then(|| last_tested(shape, &test, &mut prover))??;
                    Some(after_step(cx, shape, exit, &test, end))
                }),
            Some(test) if test.predicate.is_equality() => None,
            test => on_unit_counter(shape, exit, test, edits)
                .or_else(|| until_pointer(shape, &test?, cx)),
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

/// The value with which a counter that steps by one first fails its test. For `i < n` that is
/// `n`, or its start if that is above `n`. It fails an unsigned `i > n` at 0.
fn last_tested(shape: &Shape, test: &Test, prover: &mut Prover) -> Option<Value> {
    let Test { counter, reads_next, predicate, limit } = *test;
    let (reading, ty, entry) = (Reading::of(predicate)?, limit.ty(), shape.preheader);
    let (below, is_strict) = (predicate.strict(), predicate == predicate.strict());
    let full = reading.range(width(limit)?);
    if below.unsigned() != Predicate::Ult {
        let wraps =
            predicate == Predicate::Ugt && prover.holds(predicate, counter.start, limit, entry);
        return wraps.then(|| ty.zero());
    } else if !(is_strict || prover.holds(below, limit, ty.int(full.max), entry)) {
        return None;
    }
    let inside = if reads_next && is_strict { below } else { below.non_strict() };
    let starts_inside = prover.holds(inside, counter.start, limit, entry);
    // A maximum takes code and a register, for a test that is no cheaper. So it must be of a
    // constant start, and not be needed anew for each run of an inner loop.
    let is_fixed = || shape.l.parent().is_none_or(|outer| outer.is_invariant(limit));
    if !(starts_inside || (counter.start.is_constant() && is_fixed())) {
        return None;
    }
    let builder = Builder::before(entry.terminator());
    let plus_one = |value, adds: bool| if adds { builder.add(value, ty.int(1)) } else { value };
    let end = plus_one(limit, !is_strict);
    if starts_inside {
        return Some(end);
    }
    let first = plus_one(counter.start, reads_next);
    Some(*builder.intrinsic(reading.pick("llvm.smax", "llvm.umax"), ty, &[end, first]))
}

/// What to test, and its `end`. A latch that tested the phi would keep it alive beside `next`.
fn after_step(cx: &Context, shape: &Shape, exit: &Exit, test: &Test, end: Value) -> (Value, Value) {
    let Counter { phi, next, .. } = test.counter;
    if test.reads_next {
        (*next, end)
    } else if exit.block == shape.latch {
        reprove_flags(cx, shape, next, Flags::empty());
        (*next, Builder::before(shape.preheader.terminator()).add(end, end.ty().int(1)))
    } else {
        (phi.value(), end)
    }
}

/// A pointer that steps by one byte, from below its limit, meets it.
fn until_pointer(shape: &Shape, test: &Test, cx: &Context) -> Option<(Value, Value)> {
    let Test { counter, reads_next, predicate, limit } = *test;
    if predicate != Predicate::Ult
        || counter.constant_step() != Some(1)
        || !is_plain_pointer(cx.layout(), limit.ty())
    {
        return None;
    }
    let evolution = cx.evolution();
    let inside = if reads_next { Predicate::Ult } else { Predicate::Ule };
    let (start, end) = (evolution.of(counter.start)?, evolution.of(limit)?);
    let tested = if reads_next { *counter.next } else { counter.phi.value() };
    evolution.holds_on_entry(inside, start, end, shape.l).then_some((tested, limit))
}

/// Moves a test to a counter that steps by one, or by one byte, if that leaves something unused.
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
    let layout = cx.layout();
    let count_type = |ty: Type| if ty.is_int() { ty } else { layout.index_type(ty) };
    // The test must not come to depend on a value that may be poison.
    let can_serve = |counter: &&Counter| {
        let ty = counter.phi.ty();
        counter.constant_step() == Some(1)
            && test.is_none_or(|test| test.counter.phi != counter.phi && !only_counts(**counter))
            && ty.int_bits().map_or_else(
                || is_plain_pointer(layout, ty),
                |bits| layout.is_legal_int(bits.into()),
            )
            && cx.is_defined(counter.start, place)
    };
    let counters = shape.counters.iter().filter(|_| frees).filter(can_serve);
    let rank = |each: &&Counter| (is_unit(each), each.start.is_zero(), each.phi.ty().int_bits());
    let counter = counters.max_by_key(rank)?;
    // A pointer keeps its `inbounds`, which is worth more than the counter that would go.
    let is_sound = |&reads_next: &bool| {
        let part = if reads_next { counter.next } else { *counter.phi };
        is_unit(counter) || counter.flags().is_empty() || part.poison_is_ub()
    };
    let reads_next = [exit.block == shape.latch, false].into_iter().find(is_sound)?;
    if !exit.condition.has_one_use() || !looks_counted(cx, shape, exit) {
        return None;
    }
    edits.refresh_evolution();
    let (evolution, ty) = (cx.evolution(), count_type(counter.phi.ty()));
    let count = evolution.exit_count(shape.l, exit.block)?;
    if count.ty().int_bits() > ty.int_bits() {
        return None;
    }
    let first = evolution.add(evolution.of(counter.start)?, evolution.constant(ty, reads_next));
    let end = evolution.add(first, evolution.resize(Opcode::ZExt, count, ty));
    let end = expand_within(cx, shape.l, end, DEAREST_END, place)?;
    if is_unit(counter) {
        reprove_flags(cx, shape, counter.next, Flags::empty());
    } else {
        edits.report("ExitTestOnPointer", exit.branch, "a pointer takes over the loop's counting");
    }
    Some((if reads_next { *counter.next } else { counter.phi.value() }, end))
}

/// Whether a comparison of two such pointers compares just what a GEP changes.
fn is_plain_pointer(layout: Layout, ty: Type) -> bool {
    !layout.is_non_integral(ty) && layout.bits(ty) == Some(layout.index_bits(ty).into())
}
