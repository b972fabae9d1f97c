//! Small rewrites that clear away what would keep an object in memory.
//!
//! Each leaves valid IR, and may make stale what is known of any object. So all of them are walked
//! anew afterwards, and until then each step ignores the touches that are gone.

mod choices;
mod early_loads;
mod own_address;
mod reshape;
mod short_copies;

use super::plan::{describe, is_loose};
use super::{Sroa, merges};
use crate::address::{self, Step};
use crate::llvm::{Context, Flags, Inst};
use crate::slots::{Kind, Slot, Touch};

/// Says whether the IR changed. With `is_thorough`, indices and lengths get a close look.
pub fn all(cx: &Context, options: &Sroa, is_thorough: bool, slots: &[Slot]) -> bool {
    let mut changed = false;
    for slot in slots {
        let is_stale = || {
            let touches = slot.touches.iter().map(|touch| touch.inst);
            touches.chain(slot.pointers.iter().copied()).any(Inst::is_erased)
        };
        if slot.size.is_some() && !(changed && is_stale()) {
            changed |= one(cx, options, is_thorough, slot);
        }
    }
    changed
}

fn one(cx: &Context, options: &Sroa, is_thorough: bool, slot: &Slot) -> bool {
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
    let may_expand = options.modify_cfg && options.expand_copies;
    fold_comparisons(cx, slot)
        || reshape::fix_vectors(cx, slot)
        || choices::resolve(cx, slot, options.modify_cfg)
        || is_thorough
            && (own_address::forward(cx, slot)
                || early_loads::hoist(cx, slot)
                || may_expand && short_copies::expand(cx, slot))
}

fn report(cx: &Context, name: &str, slot: &Slot, place: Inst, what: &str) {
    cx.remark(name, place, || format!("{}: {what}", describe(cx, slot.alloca)));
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
            report(cx, "DeadAccess", slot, touch.inst, "this does nothing, or is undefined");
            discard(cx, touch.inst);
            changed = true;
        }
    }
    changed
}

/// Removes each `inbounds` GEP whose offset leaves the object part way through its indices.
fn remove_strays(cx: &Context, slot: &Slot) -> bool {
    let inside = 0..=slot.size.unwrap_or(0) as i64;
    let strays = |user: &Inst, base: i64| {
        let gep = user.as_gep().filter(|gep| gep.flags().contains(Flags::IN_BOUNDS));
        let steps = gep.and_then(|gep| address::steps(gep, cx.layout())).unwrap_or_default();
        let mut running = steps.into_iter().scan(base, |at, step| {
            let Step::Constant(bytes) = step else { return None };
            *at = at.saturating_add(bytes);
            Some((*at, bytes))
        });
        running.any(|(at, bytes)| bytes != 0 && !inside.contains(&at))
    };
    let found: Vec<Inst> = (slot.fixed_pointers())
        .flat_map(|(pointer, base)| pointer.users().filter(move |user| strays(user, base)))
        .collect();
    for &gep in &found {
        report(cx, "StrayAddress", slot, gep, "this address leaves it, so it is undefined");
        discard(cx, gep);
    }
    !found.is_empty()
}

fn fold_comparisons(cx: &Context, slot: &Slot) -> bool {
    let mut changed = false;
    for touch in slot.touches.iter().filter(|t| t.kind == Kind::Compare && !t.inst.is_erased()) {
        if let Some(result) = cx.simplify(touch.inst).filter(|result| result.is_constant()) {
            report(cx, "ComparedAddress", slot, touch.inst, "this comparison has one outcome");
            cx.replace(touch.inst, result);
            changed = true;
        }
    }
    changed
}
