//! Moves what is computed before a loop, but needed only after it, to there. That frees a register.

use crate::indvars::edits::Edits;
use crate::indvars::shape::{Exit, Shape};
use crate::llvm::{Inst, Op, Opcode};

/// How far up the preheader it looks, so that a chain of loops does not move everything each time.
const MAX_LOOK: usize = 64;

/// `exits` are all the edges that leave the loop.
pub fn sink_unused(shape: &Shape, exits: &[Exit], edits: &mut Edits) -> Option<()> {
    let after = exits.first()?.outside;
    if exits.iter().any(|exit| exit.outside != after) {
        return None;
    }
    let mut place = after.first_insertion_point()?;
    let upwards = std::iter::successors(shape.preheader.terminator().previous(), |i| i.previous());
    for inst in upwards.take(MAX_LOOK) {
        let mut blocks = inst.uses().map(|each| each.block());
        let is_late = blocks.all(|block| block != shape.preheader && !shape.l.contains(block));
        if is_late && !inst.is_unused() && can_move(inst) {
            edits.report("ValueSunk", inst, "a value is computed after the loop, where it is used");
            inst.move_before(place);
            edits.cx.evolution().forget_value(*inst);
            place = inst;
        }
    }
    Some(())
}

fn can_move(inst: Inst) -> bool {
    match inst.op() {
        Op::Binary(..)
        | Op::Cast(..)
        | Op::ICmp(..)
        | Op::FCmp(..)
        | Op::Select(..)
        | Op::Gep(_) => true,
        Op::Call(call) => {
            call.intrinsic().is_some()
                && inst.is_speculatable()
                && !inst.may_read_memory()
                && !call.has_attribute("convergent")
        }
        _ => matches!(inst.opcode(), Opcode::Freeze | Opcode::FNeg),
    }
}
