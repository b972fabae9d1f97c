//! The budget for copying a loop, and the marks that keep a copy from being copied again.

use crate::llvm::{Block, Builder, Context, Expander, Loop, Predicate, Scev, Value};

/// The most instructions that a loop may have and still be copied.
const MOST_IN_A_LOOP: usize = 150;
/// The most instructions that may be copied in one function, by all runs of the pass together.
const MOST_IN_A_FUNCTION: usize = 1500;

const SPENT_ATTRIBUTE: &str = "geppasses-indvars-copied";
const ROLE_HINT: &str = "geppasses.indvars.role";

/// What a loop is for, once it has several versions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It runs long enough to repay work that is done before it.
    Long = 1,
    /// It runs only a few iterations, so it stays as it is.
    Short,
    /// It takes whatever the other versions cannot help, and LLVM optimises it as usual.
    Fallback,
}

impl Role {
    pub fn of(l: Loop) -> Option<Role> {
        let hint = l.hint(ROLE_HINT)?;
        [Role::Long, Role::Short, Role::Fallback].into_iter().find(|&role| role as i64 == hint)
    }

    pub fn give_to(self, l: Loop) {
        l.set_hint(ROLE_HINT, self as u32);
        if self == Role::Short {
            l.set_hint("llvm.loop.isvectorized", 1);
            l.set_hint("llvm.loop.unroll.disable", 1);
        }
    }
}

/// Its instructions, counted up to just over the limit.
fn size(l: Loop) -> usize {
    l.blocks().into_iter().flat_map(Block::instructions).take(MOST_IN_A_LOOP + 1).count()
}

pub fn is_small(l: Loop) -> bool {
    size(l) <= MOST_IN_A_LOOP
}

/// Takes the copies out of the function's budget, if they can be made and it has room for them.
pub fn pay_for_copies(cx: &Context, l: Loop, copies: usize) -> bool {
    let function = cx.function();
    let spent: usize = function.attribute(SPENT_ATTRIBUTE).parse().unwrap_or(0);
    let spent = spent.saturating_add(copies * size(l));
    let is_allowed = spent <= MOST_IN_A_FUNCTION
        && is_small(l)
        && !function.has_attribute("cold")
        && l.can_be_copied();
    if is_allowed {
        function.set_attribute(SPENT_ATTRIBUTE, &spent.to_string());
    }
    is_allowed
}

/// Whether a loop takes its back edge often enough to repay work that is done before it.
#[derive(Clone, Copy)]
pub enum Length {
    Short,
    Long,
    /// It is long if this count reaches this number.
    Tested(Scev, u64),
    Unknown,
}

impl Length {
    pub fn of(cx: &Context, l: Loop, back_edges: Option<Scev>, fewest: u64) -> Length {
        /// What the count may cost to compute, in simple instructions.
        const DEAREST_COUNT: u32 = 16;
        let evolution = cx.evolution();
        let (Some(count), Some(preheader)) = (back_edges, l.preheader()) else {
            return Length::Unknown;
        };
        let (mut expander, entry) = (Expander::new(evolution), preheader.terminator());
        match evolution.bounds(count) {
            Some(bounds) if bounds.unsigned_max < fewest => Length::Short,
            Some(bounds) if bounds.unsigned_min >= fewest => Length::Long,
            Some(_)
                if expander.is_safe(count, entry)
                    && !expander.is_costly(count, l, DEAREST_COUNT, cx.target(), entry) =>
            {
                Length::Tested(count, fewest)
            }
            _ => Length::Unknown,
        }
    }

    /// If the length takes a test, sends the short runs to a copy that has this role.
    pub fn divert_short_runs(self, cx: &Context, l: Loop, role: Role) {
        let guard = l.preheader().expect("the loop is simplified");
        let Some(is_long) = self.test(cx, guard) else { return };
        let is_short = Builder::before(guard.terminator()).not(is_long);
        cx.split_block(guard.terminator());

        let short = cx.copy_loop(l, l.parent(), "short");
        for (inside, outside) in l.exit_edges() {
            short.join_exit(inside, outside);
        }
        role.give_to(short.l);
        Role::Long.give_to(l);
        cx.enter_version(l, guard, is_short, short.preheader, short.l);
    }

    /// Computes, in the loop's preheader, whether this run is long, if that takes a test.
    pub fn test(self, cx: &Context, preheader: Block) -> Option<Value> {
        let Length::Tested(count, fewest) = self else { return None };
        let entry = preheader.terminator();
        let count = Expander::new(cx.evolution()).expand(count, entry);
        let count = cx.frozen(count, entry);
        Some(Builder::before(entry).compare(Predicate::Uge, count, count.ty().int(fewest)))
    }
}
