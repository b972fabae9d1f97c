//! Small rewrites that clear away what would keep an object in memory.
//!
//! Each leaves valid IR, and may make stale what is known of any object. So all of them are walked
//! anew afterwards, and until then each step ignores the touches that are gone.

mod choices;
mod early_loads;
mod order;
mod own_address;
mod reshape;
mod short_copies;

use std::cmp::Ordering;

use self::choices::Choice;
use self::order::Order;
use self::short_copies::ShortCopy;
use super::declined::describe;
use super::plan::is_loose;
use super::{Sroa, merges};
use crate::address::{self, Step};
use crate::llvm::{Alloca, Context, Flags, Inst, Op, Value};
use crate::slots::{Kind, Slot, Touch};

/// A rewrite that may add branches. These wait until nothing more is asked of the dominators.
enum Job {
    Choice(Choice),
    ShortCopy(ShortCopy),
}

/// Says whether the IR changed. With `is_thorough`, indices and lengths get a close look.
pub fn all(cx: &Context, options: &Sroa, is_thorough: bool, slots: &[Slot]) -> bool {
    let (mut changed, mut jobs, order) = (false, vec![], Order::new(cx));
    for slot in slots {
        if !(changed && slot.is_stale()) {
            changed |= one(cx, &order, options, is_thorough, slot, &mut jobs);
        }
    }
    // A job holds values that other rewrites may have replaced. The next round finds it again.
    if changed || jobs.is_empty() {
        return changed;
    }
    // Splitting a block moves all below that place, so the lowest goes first.
    let place = |job: &Job| match job {
        Job::Choice(choice) => *choice.access,
        Job::ShortCopy(copy) => copy.call,
    };
    jobs.sort_by(|one, other| match [one, other].map(place) {
        [one, other] if one == other => Ordering::Equal,
        [one, other] if one.block() != other.block() => {
            one.block().number().cmp(&other.block().number())
        }
        [one, other] if one.comes_before(other) => Ordering::Greater,
        _ => Ordering::Less,
    });
    let (blocks, mut spare) = (cx.function().block_number_limit(), vec![]);
    for job in jobs {
        match job {
            Job::Choice(choice) => choice.apply(cx, &mut spare),
            Job::ShortCopy(copy) => copy.expand(cx),
        }
    }
    cx.erase_if_dead(spare);
    if blocks != cx.function().block_number_limit() {
        cx.dominators().recalculate(cx.function());
    }
    true
}

fn one(
    cx: &Context,
    order: &Order,
    options: &Sroa,
    is_thorough: bool,
    slot: &Slot,
    jobs: &mut Vec<Job>,
) -> bool {
    if (options.strict_inbounds && remove_strays(cx, slot)) || remove_dead(cx, slot) {
        return true;
    }
    let is_hard =
        |touch: &Touch| is_loose(touch) || !(touch.reads() || touch.writes() || touch.is_marker());
    if !slot.touches.iter().any(is_hard) {
        return false;
    }
    if slot.touches.iter().any(|touch| touch.kind == Kind::Observe) {
        return reshape::split_aggregates(cx, slot);
    }
    if simplify_addresses(cx, slot) || reshape::fix_vectors(cx, slot) {
        return true;
    }
    jobs.extend(choices::find(cx, slot, options.modify_cfg).into_iter().map(Job::Choice));
    if is_thorough && options.modify_cfg && options.expand_copies {
        jobs.extend(short_copies::find(cx, slot).into_iter().map(Job::ShortCopy));
    }
    is_thorough && (own_address::forward(cx, order, slot) || early_loads::hoist(cx, order, slot))
}

fn report(cx: &Context, name: &str, alloca: Alloca, place: Inst, what: &str) {
    cx.remark(name, place, || format!("{}: {what}", describe(cx, alloca)));
}

fn discard(cx: &Context, inst: Inst) {
    if !inst.is_unused() {
        inst.replace_all_uses_with(inst.ty().poison());
    }
    cx.erase(inst);
}

/// Removes accesses that are empty or undefined, copies of bytes onto themselves, and unused merges.
fn remove_dead(cx: &Context, slot: &Slot) -> bool {
    let size = slot.size.unwrap_or(u64::MAX);
    let mut changed = false;
    for touch in slot.touches.iter().filter(|touch| !touch.inst.is_erased()) {
        let is_idle = match touch.kind {
            Kind::CopyIn => !touch.is_volatile && touch.inst.operand(0) == touch.inst.operand(1),
            Kind::Merge => {
                merges::beyond(slot, cx.layout(), touch.inst).is_some_and(|all| !all.is_used)
            }
            Kind::Compare => touch.inst.is_unused(),
            _ => false,
        };
        if is_idle || touch.is_dead(size) {
            report(cx, "DeadAccess", slot.alloca, touch.inst, "this does nothing, or is undefined");
            discard(cx, touch.inst);
            changed = true;
        }
    }
    changed
}

/// The `inbounds` GEPs whose offsets leave the object part way through their indices.
pub fn strays(cx: &Context, slot: &Slot) -> impl Iterator<Item = Inst> {
    let inside = 0..=slot.size.map_or(i64::MAX, |size| size as i64);
    let strays = move |user: &Inst, base: i64| {
        let gep = user.as_gep().filter(|gep| gep.flags().contains(Flags::IN_BOUNDS));
        let steps = gep.and_then(|gep| address::steps(gep, cx.layout())).unwrap_or_default();
        let mut running = steps.into_iter().scan(base, |at, step| {
            let Step::Constant(bytes) = step else { return None };
            *at = at.saturating_add(bytes);
            Some((*at, bytes))
        });
        running.any(|(at, bytes)| bytes != 0 && !inside.contains(&at))
    };
    let users = slot
        .fixed_pointers()
        .flat_map(|(pointer, base)| pointer.users().map(move |user| (user, base)));
    users.filter(move |(user, base)| strays(user, *base)).map(|(user, _)| user)
}

fn remove_strays(cx: &Context, slot: &Slot) -> bool {
    let found: Vec<Inst> = strays(cx, slot).collect();
    for &gep in &found {
        report(cx, "StrayAddress", slot.alloca, gep, "this address leaves it, so it is undefined");
        discard(cx, gep);
    }
    !found.is_empty()
}

/// Replaces the comparisons and merges that have only one outcome.
fn simplify_addresses(cx: &Context, slot: &Slot) -> bool {
    let mut changed = false;
    for touch in slot.touches.iter().filter(|touch| !touch.inst.is_erased()) {
        let outcome = match touch.kind {
            Kind::Compare => cx.simplify(touch.inst).filter(|result| result.is_constant()),
            Kind::Merge => only_input(touch.inst),
            _ => None,
        };
        if let Some(outcome) = outcome {
            report(
                cx,
                "OneOutcome",
                slot.alloca,
                touch.inst,
                "this use of its address has one outcome",
            );
            cx.replace(touch.inst, outcome);
            changed = true;
        }
    }
    changed
}

/// The input that a merge always gives.
fn only_input(merge: Inst) -> Option<Value> {
    let only = match merge.op() {
        Op::Select(_, one, other) if one == other => one,
        Op::Select(condition, one, other) => [other, one][condition.as_u64()? as usize],
        _ => {
            let mut inputs = merge.operands().filter(|&input| input != *merge);
            inputs.next().filter(|&first| inputs.all(|input| input == first))?
        }
    };
    // In unreachable code a value may use itself.
    Some(only).filter(|&only| only != *merge)
}
