//! Removes the header phis that a loop does not need: constant, lagging, congruent and dead ones.

use rustc_hash::FxHashMap;

use super::edits::{Edits, Visit, dependents};
use super::prove::Prover;
use super::shape::{Counter, MAX_COUNTERS, Shape, Step};
use super::users::provable_flags;
use crate::llvm::{Builder, Context, Flags, Inst, Op, Opcode, Phi, Type, Value};

/// The largest cycle of unused instructions that is found.
const MAX_DEAD_CYCLE: usize = 12;

/// Replaces each phi that keeps its first value, which all do if the loop `runs_once`.
pub fn fold_constant(shape: &Shape, runs_once: bool, edits: &mut Edits) {
    let mut users = Vec::new();
    for phi in shape.header.phis() {
        let [start, next] = [shape.preheader, shape.latch].map(|from| phi.value_from(from));
        let is_constant = runs_once || next == start || next == Some(phi.value());
        if let Some(start) = start.filter(|_| is_constant) {
            edits.report("PhiConstant", shape.l, "a variable keeps its first value in this loop");
            users.extend(phi.users());
            edits.replace(*phi, start);
            edits.outdate_counters();
        }
    }
    while let Some(user) = users.pop() {
        // Other phis may be there for LCSSA form.
        if !user.is_erased()
            && user.as_phi().is_none()
            && shape.l.contains(user.block())
            && user.is_removable()
            && let Some(simpler) = edits.cx.simplify(user)
        {
            users.extend(user.users());
            edits.replace(user, simpler);
        }
    }
}

/// Replaces each phi that is one step behind a counter, as rotating `for (; i + 1 < n; i++)` gives.
pub fn replace_lagging(shape: &Shape, edits: &mut Edits) {
    let phis = shape.header.phis().filter(|phi| phi.ty().is_int());
    for phi in phis.take(MAX_COUNTERS).collect::<Vec<_>>() {
        replace_if_lagging(shape, phi, edits);
    }
}

fn replace_if_lagging(shape: &Shape, phi: Phi, edits: &mut Edits) -> Option<()> {
    let ahead =
        phi.value_from(shape.latch)?.as_phi().filter(|each| each.block() == shape.header)?;
    let counter = shape.read_counter(ahead, edits.cx.layout())?;
    let (start, step, ty) = (phi.value_from(shape.preheader)?, counter.constant_step()?, phi.ty());
    let starts_exactly = match (counter.start.op(), start.as_i64()) {
        (Op::Binary(Opcode::Add, from, by), _) if from == start && by.as_i64() == Some(step) => {
            counter.start.as_inst()?.flags().contains(Flags::NSW)
        }
        (_, Some(number)) if counter.start.as_i64()?.checked_sub(number) == Some(step) => true,
        _ => return None,
    };
    // The counter must not be poison a step earlier than the phi would be.
    let is_plain = |value: Value| value.as_inst().is_none_or(|inst| inst.flags().is_empty());
    let entry = shape.preheader.terminator();
    if !(is_plain(*counter.next) || counter.next.poison_is_ub())
        || !(is_plain(counter.start) || edits.cx.is_never_poison(counter.start, entry))
    {
        return None;
    }
    let builder = Builder::before(shape.header.first_insertion_point()?);
    let is_exact = starts_exactly && counter.next.opcode() == Opcode::Add;
    let flags = if is_exact { counter.flags() & Flags::NSW } else { Flags::empty() };
    edits.report("PhiLagging", shape.l, "a variable is always one step behind a counter");
    edits.replace(*phi, builder.binary_with(Opcode::Sub, ahead.value(), ty.int(step), flags));
    edits.outdate_counters();
    Some(())
}

/// Replaces each counter that is another one, or its low bits.
pub fn merge_congruent(shape: &Shape, edits: &mut Edits) {
    if shape.counters.len() < 2 || shape.header.first_insertion_point().is_none() {
        return;
    }
    let mut counters = shape.counters.clone();
    counters.sort_by_key(|counter| std::cmp::Reverse(counter.phi.ty().int_bits()));
    let mut types: Vec<Type> = counters.iter().map(|counter| counter.phi.ty()).collect();
    types.dedup();
    let (target, mut kept) = (edits.cx.target(), FxHashMap::default());
    for counter in counters {
        let own = counter.phi.ty();
        if let Some(&original) = kept.get(&key(&counter, own)) {
            merge(shape, original, counter, edits);
            continue;
        }
        let is_narrower = |ty: Type| ty.is_int() && ty.int_bits() < own.int_bits();
        for &ty in &types {
            if ty == own || (is_narrower(ty) && target.truncates_freely(own, ty)) {
                kept.entry(key(&counter, ty)).or_insert(counter);
            }
        }
    }
}

/// A value, and how it is extended if it is too narrow.
type Bits = (Value, Option<Opcode>);

/// Equal for counters whose values agree in the bits of `ty`.
fn key(counter: &Counter, ty: Type) -> (Type, Bits, Option<Bits>, i64) {
    let low_bits = |value: Value| match (value.op(), value.as_signed()) {
        _ if !ty.is_int() => (value, None),
        (_, Some(number)) => (ty.big_int(&number), None),
        (Op::Cast(cast @ (Opcode::SExt | Opcode::ZExt | Opcode::Trunc), source), _) => {
            (source, Some(cast).filter(|_| source.ty().int_bits() < ty.int_bits()))
        }
        _ => (value, None),
    };
    match counter.step {
        Step::Constant(step) => (ty, low_bits(counter.start), None, step),
        Step::Scaled(amount, factor) => {
            (ty, low_bits(counter.start), Some(low_bits(amount)), factor)
        }
    }
}

fn merge(shape: &Shape, kept: Counter, copy: Counter, edits: &mut Edits) {
    let cx = edits.cx;
    edits.report("CountersMerged", copy.next, "two counters are always equal, so one is enough");
    if !cx.dominators().is_available(*kept.next, copy.next) {
        kept.next.move_before(copy.next);
        kept.next.set_location(copy.next.location());
    }
    // The one that stays gains users, for whom it must be no more poisonous than theirs was.
    let inputs = |counter: Counter| counter.next.operands().skip(1).chain([counter.start]);
    let is_twin = kept.next.opcode() == copy.next.opcode() && inputs(kept).eq(inputs(copy));
    if !is_twin {
        let all = kept.next.operands().chain([kept.start]);
        for cast in all.filter(|each| each.opcode().is_cast()).filter_map(Value::as_inst) {
            cast.set_flags(Flags::empty());
            cx.evolution().forget_value(*cast);
        }
    }
    reprove_flags(cx, shape, kept.next, if is_twin { copy.flags() } else { Flags::empty() });
    let top = shape.header.first_insertion_point().expect("the caller has checked it");
    for (old, new, place) in [(*copy.phi, *kept.phi, top), (copy.next, kept.next, copy.next)] {
        edits.replace(old, Builder::before(place).cast(Opcode::Trunc, *new, old.ty()));
    }
}

/// Leaves an increment that is to gain users with the flags that are `shared` or that hold anyway.
pub fn reprove_flags(cx: &Context, shape: &Shape, next: Inst, shared: Flags) {
    let old = next.flags();
    if !shared.contains(old) && !next.poison_is_ub() {
        next.set_flags(old & shared);
        next.set_flags(provable_flags(&mut Prover::new(cx, shape), next));
        cx.evolution().forget_value(*next);
    }
}

/// Removes each phi that only serves to compute itself.
pub fn remove_dead(shape: &Shape, edits: &mut Edits) {
    let visit = |user: Inst| {
        let may_go = user.is_removable() && !user.may_read_memory();
        if may_go { Visit::Follow } else { Visit::GiveUp }
    };
    for phi in shape.header.phis().collect::<Vec<_>>() {
        let cycle = (!phi.is_erased()).then(|| dependents(*phi, MAX_DEAD_CYCLE, visit)).flatten();
        if let Some(cycle) = cycle {
            edits.report("PhiUnused", shape.l, "nothing needs one of this loop's variables");
            edits.replace(*phi, phi.ty().poison());
            cycle.into_iter().rev().for_each(|inst| edits.erase(inst));
        }
    }
}
