//! `rust-indvars`: simplifies induction variables and their users.
//!
//! A *counter* is a phi of the loop's header that gains the same amount in every iteration
//! (`shape`). `prove` knows how counters stand to each other and to the loop's guards and tests.
//!
//! | Step | Example | In |
//! |---|---|---|
//! | count in integers | `x += 1.0` becomes `i++` | `floats` |
//! | simplify the counters' users | `i % n` becomes `i`, if `i < n` | `users` |
//! | remove checks that cannot fail | `w < n`, as `w <= r < n` | `checks` |
//! | widen | `a[sext(i)]` becomes `a[i]` | `widen` |
//! | merge phis | two equal counters become one | `congruent` |
//! | remove phis | a counter that nothing reads goes | `phis` |
//! | settle exits | `i` after the loop becomes `n` | `exits` |
//! | square linear steps | `n` steps of `s = s * a + b` take `log n` | `exits` |
//! | cut the range | the middle part needs no clamp | `split` |
//! | replace divisions | `i % n` becomes a wrapping counter | `divide` |
//!
//! Only the last three change the control flow. `simplify` puts the others in order.

mod checks;
mod congruent;
mod divide;
mod edits;
mod exits;
mod floats;
mod growth;
mod overflow;
mod phis;
mod prove;
mod shape;
mod simplify;
mod split;
mod users;
mod widen;

use std::ffi::CStr;
use std::iter::successors;

use crate::llvm::{Context, Loop, Preserved};
use crate::pass::{Declared, LoopPass, Param};

/// Each loop reads the blocks of all the loops inside it, so time grows with the square of this.
const MAX_NESTING: usize = 24;

#[derive(Default)]
pub struct IndVars {
    /// Whether loops may be cut into ranges, which grows code.
    split: bool,
    /// Whether LLVM's `indvars` has run, so that only what it leaves needs doing.
    late: bool,
    shortest: split::Shortest,
}

impl Declared for IndVars {
    const NAME: &CStr = c"rust-indvars";
    const CLASS: &str = "RustIndVarsPass";

    fn params(&mut self) -> Vec<Param<'_>> {
        vec![
            Param::flag("split", &mut self.split),
            Param::flag("late", &mut self.late),
            Param::number("min-stretch", &mut self.shortest.0),
        ]
    }
}

impl LoopPass for IndVars {
    fn run(&self, cx: &Context, l: Loop) -> Preserved {
        if l.hint("llvm.loop.isvectorized").is_some_and(|value| value != 0) {
            return Preserved::ALL;
        }
        if is_in_deep_nest(l) {
            cx.missed("NestTooDeep", l, || {
                format!("the loop is left alone: it is in or around more than {MAX_NESTING} others")
            });
            return Preserved::ALL;
        }
        let is_simpler = simplify::run(cx, l, self.late);
        if is_simpler && self.late {
            cx.request_clean_up();
        }
        match (self.restructure(cx, l), is_simpler) {
            (true, _) => Preserved::NOTHING,
            (false, true) => Preserved::CONTROL_FLOW,
            (false, false) => Preserved::ALL,
        }
    }
}

impl IndVars {
    /// The steps that change the control flow. Says whether it changed anything.
    fn restructure(&self, cx: &Context, l: Loop) -> bool {
        // The pipelines that must not grow code run late and without `split`.
        let may_grow = (self.split || !self.late) && !cx.function().optimises_for_size();
        may_grow
            && (exits::square_steps(cx, l)
                || (self.split && split::run(cx, l, self.shortest)) | divide::run(cx, l))
    }
}

fn is_in_deep_nest(l: Loop) -> bool {
    let inwards = |level: &Vec<Loop>| {
        Some(level.iter().flat_map(|each| each.children()).collect::<Vec<_>>())
            .filter(|inner| !inner.is_empty())
    };
    l.outwards().nth(MAX_NESTING + 1).is_some()
        || (!l.is_innermost() && successors(Some(vec![l]), inwards).nth(MAX_NESTING + 1).is_some())
}
