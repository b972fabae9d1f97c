//! The places of the passes in LLVM's default pipelines. `docs/architecture.md` gives the reasons.

use std::ffi::CStr;

use super::entry::{self, Entry};
use crate::llvm::{Body, Level, Point};
use crate::pass::Declared;

/// The passes to add at a point, as pipeline text.
pub fn at(point: Point, level: Level) -> &'static [&'static str] {
    let may_grow = level.speed >= 2 && level.size == 0;
    match point {
        _ if level.speed == 0 => &[],
        Point::Peephole if may_grow => &["rust-slsr-widen"],
        Point::ScalarOptimizerLate if may_grow => {
            &["rust-sroa<no-expand-copies>", "rust-scalarrepl<early>"]
        }
        Point::ScalarOptimizerLate => &["rust-sroa<no-expand-copies>"],
        Point::VectorizerStart if may_grow => &[
            "rust-sroa",
            "rust-scalarrepl",
            "rust-polyopt-unswap",
            "rust-clean-up",
            "rust-polyopt<outline>",
            "rust-indvars<split;late>",
            "rust-clean-up",
        ],
        Point::VectorizerStart => &["rust-indvars<late>", "rust-clean-up"],
        Point::Last if may_grow => &["rust-slsr<min-saving=3>"],
        Point::Last => &["rust-slsr<no-divides;min-saving=3>"],
        _ => &[],
    }
}

/// LLVM runs no clean-up between our loop passes and its vectoriser, so this one does, in the
/// functions where a pass has asked for it.
#[derive(Default)]
struct CleanUp;

impl Declared for CleanUp {
    const NAME: &CStr = c"rust-clean-up";
    const CLASS: &str = "RustCleanUpPass";
}

pub fn clean_up() -> Entry {
    const PASSES: &str =
        "early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm,loop-deletion)";
    Entry::of::<CleanUp>(|text| entry::build(text, |CleanUp| Body::CleanUp(PASSES)))
}
