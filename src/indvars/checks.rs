//! Removes the checks that follow from how a loop's variables stand to each other.
//!
//! ```text
//! for (r = 0, w = 0; r < n; r++) { check(w < n); ...; w += keep; }      w <= r < n
//! while (lo < hi) { mid = lo + (hi - lo) / 2; check(mid < n); ... }     lo <= mid < hi <= n
//! ```
//!
//! A check is an exit after which the program traps, aborts or throws. Only those are worth a
//! search for the loop's invariants, since other exits are meant to be taken.

use smallvec::SmallVec;

use super::edits::Edits;
use super::prove::{Prover, width};
use super::shape::{Exit, Shape};
use crate::llvm::{Block, Inst, Op, Opcode, Value};

/// How many blocks may lie between an exit and the `unreachable` that marks it as a failure.
const MAX_FAILURE_BLOCKS: usize = 4;
/// The deepest nest of `and` and `or` in which comparisons are looked for.
const MAX_NESTING: u32 = 2;

pub fn remove(shape: &Shape, exits: &[Exit], mut prover: Prover, edits: &mut Edits) {
    let mut compares = Vec::new();
    for exit in exits.iter().filter(|exit| is_failure(exit.outside)) {
        collect(shape, exit.branch.operand(0), MAX_NESTING, &mut compares);
    }
    compares.retain(|&compare| !decide(&mut prover, compare, edits));
    let operands =
        compares.iter().filter(|each| !each.is_erased()).flat_map(|each| each.operands());
    let mut limits: SmallVec<[Value; 4]> = SmallVec::new();
    for limit in operands.filter(|&each| shape.l.is_invariant(each)) {
        if limits.len() < limits.inline_size() && !limits.contains(&limit) {
            limits.push(limit);
        }
    }
    // The old prover has given up on values that the guesses may explain, and remembers that.
    if !compares.is_empty()
        && let Some(mut prover) = Prover::new(edits.cx, shape).by_induction(shape, &limits)
    {
        compares.retain(|&compare| !decide(&mut prover, compare, edits));
    }
}

fn is_failure(block: Block) -> bool {
    let next = |block: &Block| {
        let goes_on =
            block.successors().len() == 1 || block.terminator().opcode() == Opcode::Invoke;
        block.successors().next().filter(|_| goes_on)
    };
    let mut path = std::iter::successors(Some(block), next).take(MAX_FAILURE_BLOCKS);
    path.any(|block| block.terminator().opcode() == Opcode::Unreachable)
}

/// Finds the comparisons in a condition that depend on the loop's phis, and on no load.
fn collect(shape: &Shape, condition: Value, depth: u32, out: &mut Vec<Inst>) {
    let Some(inst) = condition.as_inst().filter(|_| !shape.l.is_invariant(condition)) else {
        return;
    };
    match inst.op() {
        Op::ICmp(_, left, right) if width(left).is_some() => {
            let is_loaded =
                |each: Value| each.opcode() == Opcode::Load && !shape.l.is_invariant(each);
            out.extend((!is_loaded(left) && !is_loaded(right)).then_some(inst));
        }
        Op::Binary(Opcode::And | Opcode::Or, ..) | Op::Select(..) if depth > 0 => {
            inst.operands().for_each(|part| collect(shape, part, depth - 1, out));
        }
        _ => {}
    }
}

/// Says whether the comparison is gone.
fn decide(prover: &mut Prover, compare: Inst, edits: &mut Edits) -> bool {
    if compare.is_erased() {
        return true;
    }
    let Op::ICmp(predicate, left, right) = compare.op() else { return false };
    let Some(truth) = prover.decide(predicate, left, right, compare.block()) else { return false };
    edits.report("CheckRemoved", compare, "a check follows from how the loop's variables relate");
    edits.replace(compare, compare.ty().int(truth));
    true
}
