//! Foresees which loops the vectoriser will take once an object is a few scalars.

use rustc_hash::{FxHashMap, FxHashSet};

use super::object::{Action, Object};
use crate::llvm::{Block, Context, Inst, Loop, Op, Opcode, ScevOp, Value};

/// A longer loop is not searched for what would keep it from vectorising.
const MAX_LOOP_SIZE: usize = 128;

/// The one-block loops where the object only accumulates, or lives for just one iteration, and
/// nothing else is in the way.
pub fn loops(cx: &Context, object: &Object) -> FxHashSet<Block> {
    let mut sums: FxHashMap<Inst, Opcode> = FxHashMap::default();
    for access in &object.accesses {
        if let Action::Store(_, Some(update)) = access.action
            && update.ignores_zero()
        {
            sums.extend([access.inst, update.load].map(|inst| (inst, update.op.opcode())));
        }
    }
    let touches: FxHashSet<Inst> = object.slot.touches.iter().map(|touch| touch.inst).collect();
    let mut seen = FxHashSet::default();
    let mut blocks: Vec<Block> = object.accesses.iter().map(|each| each.inst.block()).collect();
    blocks.retain(|&block| seen.insert(block));
    let is_local = blocks.len() == 1
        && object.accesses.iter().any(|access| matches!(access.action, Action::Reset));
    let only_accumulates = |block: Block| {
        let mut ops = block.instructions().filter(|inst| touches.contains(inst));
        let first = ops.next().and_then(|inst| sums.get(&inst));
        first.is_some() && ops.all(|inst| sums.get(&inst) == first)
    };
    let suits = |&block: &Block| {
        short_loop(cx, block).is_some_and(|l| {
            (is_local || only_accumulates(block))
                && l.hint("llvm.loop.vectorize.width") != Some(1)
                && cx.evolution().back_edges(l).is_some()
                && block.instructions().all(|inst| touches.contains(&inst) || widens(cx, l, inst))
        })
    };
    blocks.into_iter().filter(suits).collect()
}

fn short_loop(cx: &Context, block: Block) -> Option<Loop> {
    let repeats = block.successors().any(|next| next == block);
    (repeats && block.instructions().nth(MAX_LOOP_SIZE).is_none()).then_some(())?;
    cx.loops().around(block).filter(|l| l.header() == block && l.latch() == Some(block))
}

fn widens(cx: &Context, l: Loop, inst: Inst) -> bool {
    let strides = |value: Value| {
        let scev = cx.evolution().of(value).map(|scev| scev.op());
        matches!(scev, Some(ScevOp::Recurrence(over, [_, _])) if over == l)
    };
    match inst.op() {
        Op::Phi(phi) => strides(phi.value()),
        Op::Load(access) | Op::Store(access) => access.is_simple() && strides(access.pointer()),
        _ => inst.opcode().is_terminator() || inst.is_speculatable() && !inst.ty().is_vector(),
    }
}
