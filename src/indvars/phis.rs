//! Removes the header phis that a loop does not need: constant, lagging and dead ones.

use super::edits::{Edits, Visit, dependents};
use super::shape::{MAX_COUNTERS, Shape};
use crate::llvm::{Builder, Flags, Inst, Op, Opcode, Phi, Value};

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
            && edits.keeps_loops_closed(simpler, user.block())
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
