//! Takes two steps of time at once where each step swaps two buffers:
//!
//! ```text
//! for t: step(now, next); swap(now, next)   =>   for t by 2: step(a, b); step(b, a)
//! ```
//!
//! Then each access has one array, so the time loop can be modelled.
//!
//! Since it runs first, it also asks for the clean-up that gives a nest the preheader that it lacks.

use std::ffi::CStr;

use crate::llvm::{Context, Inst, Loop, Op, Phi, Preserved, Value};
use crate::pass::{Declared, FunctionPass};
use crate::scop::entry_of;

const MAX_INSTRUCTIONS: usize = 300;
/// Each unrolling takes LLVM through the outermost loop around it, and through the dominator tree.
const MAX_BLOCKS: usize = 400;
const MAX_UNROLLED: usize = 8;
/// In the function. ScalarEvolution takes the cube of the number of loops before the one it counts.
const MAX_LOOPS: usize = 80;
const TOO_LARGE: &str =
    "left a loop that swaps two buffers: the function has too many loops, or too large a one";

#[derive(Default)]
pub struct Unswap;

impl Declared for Unswap {
    const NAME: &CStr = c"rust-polyopt-unswap";
    const CLASS: &str = "RustPolyOptUnswapPass";
}

impl FunctionPass for Unswap {
    fn run(&self, cx: &Context) -> Preserved {
        if !super::has_nests(cx) {
            return Preserved::ALL;
        }
        let loops = cx.loops().outermost().into_iter().flat_map(super::nest_of).count();
        let (mut left, mut preserved) =
            (if loops <= MAX_LOOPS { MAX_UNROLLED } else { 0 }, Preserved::ALL);
        // In the order of the program, since earlier loops are the cheaper to count.
        for outermost in cx.loops().outermost().into_iter().rev() {
            let is_small = outermost.blocks().len() <= MAX_BLOCKS;
            let mut pending = vec![outermost];
            while let Some(l) = pending.pop() {
                if l.is_innermost() {
                    continue;
                }
                if is_small && entry_of(l, cx.loops()).is_none() && calls_nothing(l) {
                    cx.request_clean_up();
                }
                let swaps = l.header().phis().any(is_swapped);
                if swaps && !(is_small && left > 0) {
                    cx.missed("TooLarge", l, || TOO_LARGE.into());
                    break;
                } else if swaps && is_time_loop(cx, l) {
                    cx.remark("Unswapped", l, || "unrolled a loop that swaps two buffers".into());
                    cx.unroll(l, 2);
                    cx.request_clean_up();
                    (left, preserved) = (left - 1, Preserved::NOTHING);
                } else {
                    pending.extend(l.children().into_iter().rev());
                }
            }
        }
        preserved
    }
}

fn calls_nothing(l: Loop) -> bool {
    let code = l.blocks().into_iter().flat_map(|block| block.instructions());
    code.filter_map(|inst| inst.as_call()).all(|call| {
        call.intrinsic().is_some() || !call.may_write_memory() || call.touches_only_errno()
    })
}

/// Whether it and another pointer of its block each take the other's value.
fn is_swapped(phi: Phi) -> bool {
    let takes_back = |(other, from)| {
        let other = Value::as_phi(other).filter(|other| other.block() == phi.block());
        other.is_some_and(|other| *other != *phi && other.value_from(from) == Some(phi.value()))
    };
    phi.ty().is_pointer() && phi.incoming().any(takes_back)
}

/// Whether it holds only counted loops of plain arithmetic.
fn is_time_loop(cx: &Context, l: Loop) -> bool {
    let is_plain = |inst: Inst| match inst.op() {
        Op::Call(call) => {
            call.intrinsic().is_some()
                && !call.has_attribute("convergent")
                && inst.is_speculatable()
        }
        Op::Load(access) | Op::Store(access) => access.is_simple(),
        Op::Other | Op::Alloca => !inst.has_side_effects() && !inst.opcode().is_terminator(),
        _ => true,
    };
    let is_counted = |each: Loop| {
        matches!(each.exit_edges()[..], [(from, _)] if Some(from) == each.latch()
            && cx.evolution().exit_count(each, from).is_some())
    };
    let blocks = l.blocks();
    let code = || blocks.iter().flat_map(|block| block.instructions());
    code().nth(MAX_INSTRUCTIONS).is_none()
        && code().all(is_plain)
        && super::pragma(l).is_none()
        && !super::stays_rolled(l)
        && !super::emit::is_done(l)
        && blocks.iter().filter_map(|&block| cx.loops().around(block)).all(is_counted)
}
