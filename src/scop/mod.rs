//! Polyhedral models of loop nests, read from the IR that the optimiser has made of them.
//!
//! [`regions`] picks runs of loops that [`survey`] has not ruled out. For each, [`build`] goes
//! through these steps:
//!
//! 1. [`shape`] leaves out the edges to failed checks and round empty loops;
//! 2. [`walk`] finds the domain of each block, reading integers as polynomials ([`numbers`]);
//! 3. [`uses`] finds the accesses, and [`arrays`] their arrays and [`subscripts`];
//! 4. [`memory`] turns phis and forwarded values into reads again, and [`scalars`] takes the rest;
//! 5. [`statements`] makes one statement of each write, which [`twins`], [`align`] and [`tidy`]
//!    bring closer to the source;
//! 6. [`checks`] turns all that has been [`assume`]d on the way into a run-time test, in which
//!    [`early`] loads are safe.
//!
//! Nothing is taken on trust from `nsw` or `inbounds`: what the [`prover`] cannot prove is tested.

mod affine;
mod align;
mod arrays;
mod assume;
mod build;
mod checks;
mod conditions;
mod counters;
mod decline;
mod demand;
mod early;
mod effects;
mod fills;
mod flow;
mod form;
mod invariants;
mod limits;
mod memory;
mod model;
mod names;
mod notation;
mod numbers;
mod polynomial;
mod print;
mod prover;
mod ranges;
mod reach;
mod regions;
mod renumber;
mod scalars;
mod shape;
pub mod solver;
mod statements;
mod subscripts;
mod survey;
mod text;
mod tidy;
mod tree;
mod twins;
mod uses;
mod walk;

use std::ffi::CStr;

pub use affine::{Affine, Conjunction, Polynomial, Set, Var};
pub use model::*;
pub use print::{PrintJson, PrintText, Require};
pub use regions::{Unmodelled, entry_of};
pub use text::Names;

use crate::llvm::{Analysis, Context};

/// The models of a function in program order, whose regions do not overlap, and the nests that
/// have none.
#[derive(Default)]
pub struct Scops(pub Vec<Scop>, pub Vec<Unmodelled>);

impl Analysis for Scops {
    const NAME: &CStr = c"rust-scops";
    const CLASS: &str = "RustScopsAnalysis";

    fn run(cx: &Context) -> Self {
        regions::find(cx)
    }
}
