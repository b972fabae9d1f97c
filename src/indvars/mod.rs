//! `rust-indvars`: simplifies induction variables and their users.

mod divide;
mod growth;
#[allow(dead_code, unused_imports)]
mod prove;
#[allow(dead_code)]
mod shape;
mod split;

use std::ffi::CStr;

use crate::llvm::{Context, Loop, Preserved};
use crate::pass::{Declared, LoopPass, Param};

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
        let changed = self.remove_divides(cx, l);
        if changed { Preserved::NOTHING } else { Preserved::ALL }
    }
}

impl IndVars {
    /// Splits the range and replaces divisions. Says whether it changed anything.
    fn remove_divides(&self, cx: &Context, l: Loop) -> bool {
        // The pipelines that must not grow code run late and without `split`.
        let may_grow = (self.split || !self.late) && !cx.function().optimises_for_size();
        may_grow && ((self.split && split::run(cx, l, self.shortest)) | divide::run(cx, l))
    }
}
