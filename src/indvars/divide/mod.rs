//! Takes divisions by an invariant `d` out of a loop.
//!
//! | Dividend | Becomes | In |
//! |---|---|---|
//! | a counter, `start + i * step` | `r += step % d; if (r >= d) r -= d, q++` | `wrapping` |
//! | a cursor, `at = (at + step) % d` | `at += step; if (at >= d) at -= d` | `cursor` |
//! | anything else | a multiplication by `UMAX / d`, and one correction | `reciprocal` |
//!
//! Each form is exact for every dividend: the first two keep a real division on a rare path, for
//! a counter that overflows or a cursor that is out of range. Whatever is computed ahead of the
//! original division uses a frozen, non-zero divisor and unsigned operations, so it cannot trap.
//!
//! Constant divisors are left to the back end, which multiplies already.

mod cursor;
mod division;
mod reciprocal;
mod wrapping;

use super::growth::Role;
use super::shape::MAX_COUNTED_EXITS;
use crate::llvm::{Context, Loop};
pub use division::Division;

/// Each rewritten division takes registers and adds blocks, so only this many in a loop are.
const MOST_DIVISIONS: usize = 16;

/// Says whether it changed anything.
pub fn run(cx: &Context, l: Loop) -> bool {
    let mut divisions = divisions_of(cx, l);
    if divisions.is_empty() || !l.is_simplified() || Role::of(l) == Some(Role::Short) {
        return false;
    }
    if divisions.len() > MOST_DIVISIONS {
        cx.missed("TooManyDivisions", l, || {
            format!("divisions stay in the loop: it has more than {MOST_DIVISIONS}")
        });
        return false;
    }
    if l.exit_edges().len() > MAX_COUNTED_EXITS {
        return false;
    }
    let found = divisions.len();
    wrapping::replace(cx, l, &mut divisions);
    divisions.retain(|division| !cursor::replace(cx, l, division));
    let multiplied = !divisions.is_empty() && reciprocal::replace(cx, l, &divisions);
    let changed = multiplied || divisions.len() < found;
    if changed {
        cx.evolution().forget_loop(l);
        cx.evolution().forget_places();
        cx.request_clean_up();
    }
    changed
}

/// The divisions of a varying value by a run-time invariant, outside any inner loop.
fn divisions_of(cx: &Context, l: Loop) -> Vec<Division> {
    let loops = cx.loops();
    let own_blocks = l.blocks().into_iter().filter(|&block| loops.around(block) == Some(l));
    let divisions = own_blocks.flat_map(|block| block.instructions().filter_map(Division::of));
    let is_wanted = |each: &Division| {
        let divisor = each.divisor();
        !divisor.is_constant() && l.is_invariant(divisor) && !l.is_invariant(each.dividend())
    };
    divisions.filter(|each| is_wanted(each) && !cursor::is_rare_path(each)).collect()
}
