//! Computes what a loop leaves behind without it: `for (i = 0; i < n; i++) s += 3` gives `s + 3n`.

use super::{
    Effects, MAX_EXPRESSION, effects, expand, expand_if_cheap, live_values, looks_computable,
    looks_counted,
};
use crate::indvars::edits::{Edits, Visit, dependents};
use crate::indvars::shape::{Exit, MAX_COUNTED_EXITS, Shape};
use crate::llvm::{Block, Context, Inst, Op, Phi, Predicate, Scev, ScevOp, Value};

/// The most users of a value that are searched for one that the loop needs.
const MAX_USERS: usize = 32;

/// Uses trip counts. An expression that is not cheap must make the whole loop unnecessary.
pub fn replace_by_counts(shape: &Shape, exits: &[Exit], are_all: bool, edits: &mut Edits) {
    let (cx, place) = (edits.cx, shape.preheader.terminator());
    for exit in exits {
        if live_values(shape, exit).next().is_none() || !looks_counted(cx, shape, exit) {
            continue;
        }
        let mut known = Vec::new();
        let mut is_rest_known = true;
        for (phi, value) in live_values(shape, exit) {
            match last_value(shape, exit, value, edits) {
                Some(last) => known.push((phi, last)),
                None => is_rest_known = false,
            }
        }
        let mut frees_loop = None;
        for (phi, last) in known {
            let mut is_worth_more = || {
                is_rest_known
                    && are_all
                    && exits.len() == 1
                    && effects(cx, shape.l, Effects::None) == Effects::None
            };
            let new = expand_if_cheap(cx, shape.l, last, place).or_else(|| {
                frees_loop
                    .get_or_insert_with(&mut is_worth_more)
                    .then(|| expand(cx, last, place))?
            });
            if let Some(new) = new {
                edits.report("ExitValue", shape.l, "a variable's last value is computed directly");
                set_exit_value(phi, exit.block, new, edits);
            }
        }
    }
}

fn last_value(shape: &Shape, exit: &Exit, value: Inst, edits: &mut Edits) -> Option<Scev> {
    let (cx, l) = (edits.cx, shape.l);
    if !(value.ty().is_int() || value.ty().is_pointer()) || !looks_computable(cx, shape, *value) {
        return None;
    }
    // What the loop computes anyway is not computed again, unless that takes no instruction.
    let is_needed = feeds_effect(shape, value);
    if is_needed && !may_be_constant(shape, exit) {
        return None;
    }
    edits.refresh_evolution();
    let evolution = cx.evolution();
    let scev = evolution.of(*value).filter(|scev| scev.size() <= MAX_EXPRESSION)?;
    if may_spread_poison(cx, shape, scev) {
        return None;
    }
    let last = Some(evolution.after(scev, l)).filter(|&last| evolution.is_invariant(last, l));
    let last = last.or_else(|| match scev.op() {
        ScevOp::Recurrence(own, _) if own == l => {
            evolution.at_iteration(scev, evolution.exit_count(l, exit.block)?)
        }
        _ => None,
    })?;
    let is_free = matches!(last.op(), ScevOp::Constant | ScevOp::Unknown(_));
    (evolution.is_invariant(last, l) && (is_free || !is_needed)).then_some(last)
}

/// `start + 0 * step` is poison if the step is, though a loop that ends at once never adds it.
fn may_spread_poison(cx: &Context, shape: &Shape, value: Scev) -> bool {
    let entry = shape.preheader.terminator();
    parts(value, |_| true).any(|part| {
        let ScevOp::Recurrence(l, [start, steps @ ..]) = part.op() else { return false };
        let is_risky = |each: Scev| {
            let ScevOp::Unknown(input) = each.op() else { return false };
            !cx.is_never_poison(input, entry) && !spreads_poison_of(*start, input)
        };
        shape.l.contains(l.header()) && steps.iter().flat_map(|&s| parts(s, |_| true)).any(is_risky)
    })
}

/// Whether an expression is surely poison if `input` is.
pub fn spreads_poison_of(whole: Scev, input: Value) -> bool {
    let spreads =
        |each: Scev| !matches!(each.op(), ScevOp::SequentialUMin | ScevOp::Recurrence(..));
    let is_input = |each: Scev| matches!(each.op(), ScevOp::Unknown(own) if own == input);
    whole.size() <= MAX_EXPRESSION && parts(whole, spreads).any(is_input)
}

/// An expression and all in it, but not the operands of what `opens` refuses.
fn parts(whole: Scev, opens: impl Fn(Scev) -> bool) -> impl Iterator<Item = Scev> {
    let mut pending = vec![whole];
    std::iter::from_fn(move || {
        let part = pending.pop()?;
        pending.extend(part.operands().iter().filter(|_| opens(part)));
        Some(part)
    })
}

fn feeds_effect(shape: &Shape, value: Inst) -> bool {
    let visit = |user: Inst| match shape.l.contains(user.block()) {
        true if user.has_side_effects() => Visit::GiveUp,
        true => Visit::Follow,
        false => Visit::Skip,
    };
    dependents(value, MAX_USERS, visit).is_none()
}

fn may_be_constant(shape: &Shape, exit: &Exit) -> bool {
    shape.test(exit).is_none_or(|test| test.limit.is_constant() && test.counter.start.is_constant())
}

/// Uses the exit's own condition. After `i == n` the counter is `n`, and an exit whose condition
/// is invariant is taken in the first iteration or never.
pub fn replace_by_tests(shape: &Shape, exits: &[Exit], edits: &mut Edits) {
    for exit in exits {
        for (phi, value) in live_values(shape, exit).collect::<Vec<_>>() {
            if let Some(new) = value_by_test(edits.cx, shape, exit, *value) {
                edits.report("ExitValueTested", exit.branch, "an exit's test gives a last value");
                set_exit_value(phi, exit.block, new, edits);
            }
        }
    }
}

fn value_by_test(cx: &Context, shape: &Shape, exit: &Exit, value: Value) -> Option<Value> {
    let condition = exit.branch.operand(0);
    if shape.l.is_invariant(condition) {
        return first_value(shape, value).filter(|_| exit.is_regular);
    }
    let Op::ICmp(predicate, left, right) = condition.op() else { return None };
    let leaves_if = if exit.stays_if { predicate.inverse() } else { predicate };
    // Equal pointers may differ in what they may access.
    let limit =
        (leaves_if == Predicate::Eq && left == value && value.ty().is_int()).then_some(right)?;
    let is_innermost = cx.loops().around(exit.block) == Some(shape.l);
    (is_innermost && shape.l.is_invariant(limit)).then_some(limit)
}

/// A switch on an invariant also leaves in the first iteration or never.
pub fn replace_after_switches(shape: &Shape, edits: &mut Edits) {
    let cx = edits.cx;
    let mut edges = shape.l.exit_edges();
    edges.dedup();
    for (block, outside) in edges.into_iter().take(MAX_COUNTED_EXITS) {
        let Op::Switch(switch) = block.terminator().op() else { continue };
        if !shape.l.is_invariant(switch.condition())
            || !cx.dominators().dominates(block, shape.latch)
        {
            continue;
        }
        for phi in outside.phis().collect::<Vec<_>>() {
            if let Some(new) = phi.value_from(block).and_then(|value| first_value(shape, value)) {
                edits.report("ExitValueTested", *switch, "an exit's test gives a last value");
                set_exit_value(phi, block, new, edits);
            }
        }
    }
}

/// What a phi of the header starts from.
fn first_value(shape: &Shape, value: Value) -> Option<Value> {
    value.as_phi().filter(|phi| phi.block() == shape.header)?.value_from(shape.preheader)
}

/// The phi stays if LCSSA form needs it: the exit may also leave the loop that holds `new`.
fn set_exit_value(phi: Phi, exiting: Block, new: Value, edits: &mut Edits) {
    let inputs = phi.incoming().enumerate().filter(|&(_, (_, from))| from == exiting);
    for index in inputs.map(|(index, _)| index).collect::<Vec<_>>() {
        edits.set_operand(*phi, index, new);
    }
    if phi.incoming().len() == 1 && edits.keeps_loops_closed(new, phi.block()) {
        edits.replace(*phi, new);
    }
}
