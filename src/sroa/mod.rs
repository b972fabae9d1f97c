//! Scalar replacement of aggregates: cuts stack objects into pieces, and holds those in registers.
//!
//! ```text
//! %pair = alloca { i32, float }
//! memcpy(%pair, %from, 8)                   %a = load i32, %from
//! store float %y, %pair + 4          =>
//! %x = load i32, %pair                      ; %x is %a
//! memcpy(%to, %pair, 8)                     store i32 %a, %to; store float %y, %to + 4
//! ```
//!
//! Each *round* finds what touches each object (`slots`), and removes what would keep it in memory
//! (`prepare`). Every touch then *claims* some bytes (`claims`), and the claims cut the object into
//! *pieces*, each a register or a smaller object (`pieces`). Objects that are copied to each other
//! agree on their cuts (`links`). One walk down the dominator tree rewrites all objects at once,
//! straight into SSA form (`rewrite`). That may free objects whose address these held, so rounds
//! repeat.
//!
//! # Why it is sound
//!
//! - The address does not escape, so the touches are all that reads or writes the object, and no
//!   other thread can tell whether they happen. Volatile ones stay as they are.
//! - A touch that has no fixed bytes *pins* all that it may reach, which stay together in memory.
//! - Where others may only read the object, it *stays*, with all its writes. Registers then merely
//!   mirror its pieces.
//! - A write covers whole integer pieces, so it spreads no poison. Where it covers a part of
//!   another piece, both sides are frozen.
//!
//! As elsewhere in LLVM, a load and a store of one scalar are taken to copy its bytes, unless the
//! copy can go straight from its source (`rewrite::relay`), or `exact-copies` is set.

mod claims;
mod declined;
mod leaves;
mod links;
mod merges;
mod pieces;
mod plan;
mod prepare;
mod ranges;
mod rewrite;
mod temporaries;

use std::cell::LazyCell;
use std::ffi::CStr;

use rustc_hash::FxHashSet;

use self::declined::{Decline, Until, Waiting};
use self::plan::{Hold, Plan};
use crate::llvm::{Alloca, Context, Preserved};
use crate::pass::{Declared, FunctionPass, Param};
use crate::slots::{self, Escape, Slot};
use crate::ssa::Ssa;

/// Each round resolves one more level of pointers to pointers to objects.
const MAX_ROUNDS: usize = 40;

pub struct Sroa {
    modify_cfg: bool,
    strict_inbounds: bool,
    expand_copies: bool,
    exact_copies: bool,
}

impl Default for Sroa {
    fn default() -> Self {
        Self { modify_cfg: true, strict_inbounds: false, expand_copies: true, exact_copies: false }
    }
}

impl Declared for Sroa {
    const NAME: &CStr = c"rust-sroa";
    const CLASS: &str = "RustSroaPass";

    fn params(&mut self) -> Vec<Param<'_>> {
        vec![
            Param::either("modify-cfg", "preserve-cfg", &mut self.modify_cfg),
            Param::flag("strict-inbounds", &mut self.strict_inbounds)
                .with_option("Treat an inbounds address that ever leaves its stack object as dead"),
            Param::flag("expand-copies", &mut self.expand_copies),
            slots::exact_copies(&mut self.exact_copies),
        ]
    }
}

impl FunctionPass for Sroa {
    fn run(&self, cx: &Context) -> Preserved {
        let mut pending: Vec<Alloca> = slots::allocas(cx.function()).collect();
        if pending.is_empty() {
            return Preserved::ALL;
        }
        let blocks = cx.function().block_number_limit();
        let mut run = Run { cx, options: self, ssa: None, waiting: vec![] };
        let rounds = (0..MAX_ROUNDS).take_while(|_| run.round(&mut pending)).count();
        let too_deep = pending.iter().map(|&alloca| (alloca, Decline::TooDeep));
        let declined = run.waiting.iter().map(|each| (each.alloca, each.reason)).chain(too_deep);
        for (alloca, reason) in declined.filter(|(alloca, _)| !alloca.is_erased()) {
            reason.report(cx, alloca);
        }
        match rounds {
            0 => Preserved::ALL,
            _ if blocks == cx.function().block_number_limit() => Preserved::CONTROL_FLOW,
            _ => Preserved::DOMINATORS,
        }
    }
}

struct Run<'a> {
    cx: &'a Context,
    options: &'a Sroa,
    /// With the number of blocks that it was made for.
    ssa: Option<(Ssa, usize)>,
    waiting: Vec<Waiting>,
}

impl Run<'_> {
    /// Leaves in `pending` the objects that deserve another round. Says whether the IR changed.
    fn round(&mut self, pending: &mut Vec<Alloca>) -> bool {
        let (cx, layout) = (self.cx, self.cx.layout());
        let (mut plans, mut slots) = (Vec::with_capacity(pending.len()), vec![]);
        for alloca in pending.drain(..).filter(|alloca| !alloca.is_erased()) {
            let may_stray = |slot: &Slot| {
                self.options.strict_inbounds && prepare::strays(cx, slot).next().is_some()
            };
            match Slot::of(alloca, layout)
                .map(|slot| if may_stray(&slot) { Err(slot) } else { Plan::scalar(slot) })
            {
                Ok(Ok(plan)) => plans.push(plan),
                Ok(Err(slot)) => slots.push(slot),
                Err(Escape(inst)) => {
                    self.waiting.push(Waiting {
                        alloca,
                        reason: Decline::escape(inst),
                        until: Until::Gone(inst),
                    });
                }
            }
        }
        // Indices and lengths are not worth a close look while they are loaded from scalars.
        let is_thorough = plans.is_empty();
        if prepare::all(cx, self.options, is_thorough, &slots) {
            // Any touch may have gone, even a scalar's.
            let all = plans.into_iter().map(|plan| plan.slot).chain(slots);
            pending.extend(all.map(|slot| slot.alloca));
        } else {
            if !slots.is_empty() {
                let hold = self.hold(&plans, &slots);
                let is_exact = self.options.exact_copies;
                plans.extend(plan::all(cx, slots, is_thorough, is_exact, hold, &mut self.waiting));
            }
            if plans.is_empty() {
                return false;
            }
            let blocks = cx.function().block_number_limit();
            self.ssa.take_if(|(_, made_for)| *made_for != blocks);
            let (ssa, _) = self.ssa.get_or_insert_with(|| (Ssa::new(cx), blocks));
            pending.extend(rewrite::all(cx, ssa, plans));
        }
        pending.extend(self.waiting.extract_if(.., |each| each.is_due()).map(|each| each.alloca));
        true
    }

    /// Objects that are only copied wait while others, which may give them a type, can come free.
    fn hold(&self, scalars: &[Plan], slots: &[Slot]) -> Hold {
        if !self.options.expand_copies || self.options.exact_copies {
            return Hold::Never;
        }
        let all = scalars.iter().map(|plan| &plan.slot).chain(slots);
        let holders =
            LazyCell::new(|| all.map(|slot| slot.alloca.value()).collect::<FxHashSet<_>>());
        let may_come_free = |each: &Waiting| match each.until {
            Until::Gone(inst) => inst
                .as_access()
                .is_some_and(|store| holders.contains(&store.pointer().underlying_object())),
            _ => false,
        };
        if self.waiting.iter().any(may_come_free) { Hold::Last } else { Hold::Now }
    }
}
