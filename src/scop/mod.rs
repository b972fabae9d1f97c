//! Polyhedral models of loop nests.

mod affine;
mod model;

use std::ffi::CStr;

pub use affine::{Affine, Conjunction, Monomial, Polynomial, Set, Var};
pub use model::*;

use crate::llvm::{Analysis, Context};

/// The models of a function, in program order. Their regions do not overlap.
pub struct Scops(pub Vec<Scop>);

impl Analysis for Scops {
    const NAME: &CStr = c"rust-scops";
    const CLASS: &str = "RustScopsAnalysis";

    fn run(_: &Context) -> Self {
        Scops(Vec::new())
    }
}
