//! Settles before the loop which exit is taken.

use rustc_hash::FxHashSet;

use super::{Effects, can_expand, effects, live_values, looks_counted};
use crate::indvars::edits::Edits;
use crate::indvars::shape::{Exit, Shape};
use crate::llvm::{Block, Builder, Expander, Opcode, Predicate, Scev, Value};

fn is_never_taken(exit: &Exit) -> bool {
    exit.branch.operand(0).as_u64() == Some(exit.stays_if.into())
}

/// The condition with which an exit `leaves` or stays.
fn constant(exit: &Exit, leaves: bool) -> Value {
    exit.branch.operand(0).ty().int(leaves != exit.stays_if)
}

/// Closes each exit that would be taken only after another one, or together with an earlier one.
pub fn fold_by_counts(shape: &Shape, exits: &[Exit], edits: &mut Edits) -> Option<()> {
    let (cx, l) = (edits.cx, shape.l);
    let counted: Vec<_> = exits.iter().filter(|exit| looks_counted(cx, shape, exit)).collect();
    // Tests of narrow counters have been before the prover.
    let is_proved = |exit: &&Exit| shape.test(exit).is_some_and(|test| test.is_for_prover());
    if counted.len() < 2 || counted.iter().all(is_proved) {
        return None;
    }
    edits.refresh_evolution();
    let evolution = cx.evolution();
    let (most, mut earlier) = (evolution.most_back_edges(l)?, FxHashSet::default());
    let counts =
        counted.iter().filter_map(|exit| Some((exit, evolution.exit_count(l, exit.block)?)));
    for (exit, count) in counts.collect::<Vec<_>>() {
        let [most, count] = widened(edits, [most, count]);
        if evolution.holds_on_entry(Predicate::Ult, most, count, l) || !earlier.insert(count) {
            edits.report("ExitNeverTaken", exit.branch, "another exit is always taken first");
            edits.set_condition(exit.branch, constant(exit, false));
        }
    }
    Some(())
}

fn widened(edits: &Edits, counts: [Scev; 2]) -> [Scev; 2] {
    let [one, other] = counts.map(Scev::ty);
    let ty = if one.int_bits() < other.int_bits() { other } else { one };
    counts.map(|count| edits.cx.evolution().resize(Opcode::ZExt, count, ty))
}

/// In a loop without effects, only the choice of exit matters, so the exit that would be taken
/// in the end is taken at once. Before a trap, plain stores are no effects: nothing can read them.
pub fn predicate(shape: &Shape, exits: &[Exit], edits: &mut Edits) -> Option<()> {
    let (cx, l, place) = (edits.cx, shape.l, shape.preheader.terminator());
    let open: Vec<&Exit> = exits.iter().filter(|exit| !is_never_taken(exit)).collect();
    // Of two exits with the same count the earlier one wins, so none can be left out.
    let mut chosen =
        open.iter().take_while(|exit| live_values(shape, exit).next().is_none()).count();
    let traps = open[..chosen].iter().take_while(|exit| is_trap(exit.outside)).count();
    if chosen == 0 || !open.iter().all(|exit| looks_counted(cx, shape, exit)) {
        return None;
    }
    match effects(cx, l, if traps > 0 { Effects::Stores } else { Effects::None }) {
        Effects::None => {}
        Effects::Stores => chosen = traps,
        Effects::Any => return None,
    }
    edits.refresh_evolution();
    let evolution = cx.evolution();
    let total = evolution.back_edges(l)?;
    let counts = open[..chosen].iter().map(|exit| evolution.exit_count(l, exit.block));
    let counts: Vec<Scev> = counts.collect::<Option<_>>()?;
    let mut expander = Expander::new(evolution);
    for (exit, count) in open.iter().zip(counts) {
        let pair = widened(edits, [count, total]);
        let condition = if pair[0] == pair[1] {
            constant(exit, true)
        } else if pair.iter().all(|&each| can_expand(&expander, each, place)) {
            let [own, total] = pair.map(|each| expander.expand(each, place));
            let builder = Builder::before(place);
            builder.compare(if exit.stays_if { Predicate::Ne } else { Predicate::Eq }, own, total)
        } else {
            break;
        };
        edits.report("ExitPredicated", exit.branch, "the loop's exit is chosen before it starts");
        edits.set_condition(exit.branch, condition);
    }
    Some(())
}

fn is_trap(block: Block) -> bool {
    let mut code = block.instructions();
    let name = code.next().and_then(|first| first.as_call()?.intrinsic());
    matches!(name, Some("llvm.trap" | "llvm.ubsantrap"))
        && code.next().is_some_and(|last| last.opcode() == Opcode::Unreachable)
}
