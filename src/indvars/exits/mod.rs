//! Rewrites that rest on knowing when a loop ends.
//!
//! | In | What |
//! |---|---|
//! | `values` | what a counter is after the loop |
//! | `closed` | the same for toggles, shifts and wrapping counters |
//! | `square` | the same for linear generators, in a shorter loop |
//! | `fold` | exits that are never the first, or that can be chosen before the loop |
//! | `tests` | exit tests in the form `i != n` |
//! | `sink` | values that are computed before the loop but needed only after it |
//!
//! Trip counts come from ScalarEvolution, which is slow to find that there is none. So it is asked
//! only about exits that look counted, and only once a rewrite has passed its other conditions.

mod closed;
mod fold;
mod sink;
mod square;
mod tests;
mod values;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::prove::extreme;
use super::shape::{Exit, Shape};
use crate::llvm::{Block, Context, Expander, Inst, Loop, Op, Opcode, Phi, Scev, Value};
pub use closed::use_closed_forms;
pub use fold::{fold_by_counts, predicate};
pub use sink::sink_unused;
pub use square::square_steps;
pub use tests::canonicalise_tests;
pub use values::{replace_after_switches, replace_by_counts, replace_by_tests, spreads_poison_of};

/// About how many instructions an expression may take to count as cheap.
const CHEAP: u32 = 4;
/// The most nodes in an expression that is worth computing to be rid of a loop.
const MAX_EXPRESSION: usize = 256;
/// The most instructions that are read to see whether a value looks computable.
const MAX_LOOK: u32 = 32;
/// The most blocks in a loop that is searched for effects.
const MAX_QUIET_BLOCKS: usize = 256;

/// Code for an expression before `place`, unless that could divide by zero or is huge.
fn expand(cx: &Context, value: Scev, place: Inst) -> Option<Value> {
    let mut expander = Expander::new(cx.evolution());
    can_expand(&expander, value, place).then(|| expander.expand(value, place))
}

fn can_expand(expander: &Expander, value: Scev, place: Inst) -> bool {
    value.size() <= MAX_EXPRESSION && expander.is_safe(value, place)
}

pub fn expand_if_cheap(cx: &Context, l: Loop, value: Scev, place: Inst) -> Option<Value> {
    expand_within(cx, l, value, CHEAP, place)
}

fn expand_within(cx: &Context, l: Loop, value: Scev, budget: u32, place: Inst) -> Option<Value> {
    let mut expander = Expander::new(cx.evolution());
    let is_cheap = can_expand(&expander, value, place)
        && !expander.is_costly(value, l, budget, cx.target(), place);
    is_cheap.then(|| expander.expand(value, place))
}

/// Whether ScalarEvolution may know how often an exit is passed.
fn looks_counted(cx: &Context, shape: &Shape, exit: &Exit) -> bool {
    exit.is_regular
        && !shape.l.is_invariant(exit.condition)
        && looks_computable(cx, shape, exit.condition)
}

/// Whether a value is plain arithmetic on invariants and on phis that are such arithmetic too.
fn looks_computable(cx: &Context, shape: &Shape, value: Value) -> bool {
    let mut pending: SmallVec<[Value; 8]> = smallvec![value];
    let mut phis: SmallVec<[Phi; 4]> = SmallVec::new();
    for _ in 0..MAX_LOOK {
        pending.retain(|each| !shape.l.is_invariant(*each));
        let Some(inst) = pending.pop().and_then(Value::as_inst) else { return true };
        match inst.op() {
            Op::Phi(phi) if phis.contains(&phi) => {}
            Op::Phi(phi) if phi.block() == shape.header => {
                phis.push(phi);
                if shape.read_counter(phi, cx.layout()).is_none() {
                    pending.extend(phi.value_from(shape.latch));
                }
            }
            Op::Phi(phi) if phi.incoming().len() == 1 => pending.extend(phi.operands()),
            // The last value of an inner loop's counter.
            Op::Phi(phi)
                if cx.loops().around(phi.block()).is_some_and(|l| l.header() == phi.block()) =>
            {
                phis.push(phi);
                pending.extend(phi.operands());
            }
            Op::Binary(..)
            | Op::Cast(..)
            | Op::ICmp(..)
            | Op::FCmp(..)
            | Op::Select(..)
            | Op::Gep(_) => {
                pending.extend(inst.operands());
            }
            Op::Call(call) if call.intrinsic().is_some_and(is_arithmetic) => {
                pending.extend(call.arguments());
            }
            _ if inst.extracted_index().is_some() => pending.extend(inst.operands()),
            Op::Load(load) if load.pointer().underlying_object().is_constant_global() => {
                pending.push(load.pointer());
            }
            _ => return false,
        }
    }
    false
}

fn is_arithmetic(intrinsic: &str) -> bool {
    extreme(intrinsic).is_some() || intrinsic.ends_with(".with.overflow")
}

/// What running a loop does besides computing values, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effects {
    None,
    /// Plain stores, which no other thread may be watching.
    Stores,
    /// That includes an iteration that may never end.
    Any,
}

/// Stops looking once they exceed `tolerated`.
fn effects(cx: &Context, l: Loop, tolerated: Effects) -> Effects {
    let (blocks, mut found) = (l.blocks(), Effects::None);
    if blocks.len() > MAX_QUIET_BLOCKS {
        return Effects::Any;
    }
    for inst in blocks.iter().flat_map(|block| block.instructions()) {
        found = found.max(match inst.op() {
            Op::Store(store) if store.is_simple() => Effects::Stores,
            Op::Call(call) if call.has_attribute("convergent") => Effects::Any,
            _ if inst.has_side_effects() || inst.opcode() == Opcode::Alloca => Effects::Any,
            _ => Effects::None,
        });
        if found > tolerated {
            return Effects::Any;
        }
    }
    if l.must_progress() || iterations_end(cx, l) { found } else { Effects::Any }
}

/// Whether every cycle inside the loop is an inner loop that is known to end.
fn iterations_end(cx: &Context, l: Loop) -> bool {
    let (loops, dominators, blocks) = (cx.loops(), cx.dominators(), l.blocks());
    // Without the back edges of natural loops, only an irreducible cycle stops a topological walk.
    let is_forward = |from, to| !dominators.dominates(to, from);
    let entries = |&to: &Block| {
        let from = to.predecessors();
        (to, from.filter(|&from| l.contains(from) && is_forward(from, to)).count())
    };
    let mut waiting: FxHashMap<_, _> = blocks.iter().map(entries).collect();
    let (mut ready, mut reached) = (vec![l.header()], 0);
    while let Some(block) = ready.pop() {
        reached += 1;
        let inner = loops.around(block).filter(|&inner| inner != l && inner.header() == block);
        let may_spin = |l: Loop| !l.must_progress() && cx.evolution().most_back_edges(l).is_none();
        if inner.is_some_and(may_spin) {
            return false;
        }
        for to in block.successors().filter(|&to| is_forward(block, to)) {
            if let Some(count) = waiting.get_mut(&to) {
                *count -= 1;
                ready.extend((*count == 0).then_some(to));
            }
        }
    }
    reached == blocks.len()
}

/// The phis after an exit that take a value computed in the loop, each with that value.
fn live_values(shape: &Shape, exit: &Exit) -> impl Iterator<Item = (Phi, Inst)> {
    let (l, from) = (shape.l, exit.block);
    exit.outside.phis().filter_map(move |phi| {
        let value = phi.value_from(from).filter(|&value| !l.is_invariant(value))?;
        Some((phi, value.as_inst()?))
    })
}
