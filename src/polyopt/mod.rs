//! Reorders, tiles and vectorises loop nests, without changing any value's order of operations.
//!
//! For each model of a nest:
//!
//! 1. [`expand`] moves accumulators into the array elements that they end up in, and [`buffers`]
//!    makes copies of a temporary row;
//! 2. [`schedule`] searches for the [`plan`] that its cost model likes best;
//! 3. [`check`] proves, independently, that the plan respects every dependence;
//! 4. [`emit`] writes the new loops, behind a run-time test that falls back on the old ones.
//!
//! A nest that would not gain, or that a pragma protects, is left exactly as it is.

mod buffers;
mod check;
mod conflict;
mod emit;
mod expand;
mod machine;
mod neighbours;
mod plan;
mod report;
mod schedule;
mod skips;
mod unswap;
mod verdict;

use std::ffi::CStr;

use conflict::Source;
use machine::Machine;
use report::{Outcome, Report};
pub use unswap::Unswap;
use verdict::{Accepted, Declined};

use crate::llvm::{Context, Loop, Preserved};
use crate::pass::{Declared, FunctionPass, Param};
use crate::scop::{Affine, Scop, Scops, Statement, solver};

/// How many times faster a plan must be expected to run.
const LEAST_GAIN: f64 = 1.5;
/// The cycles that a nest of known size must take.
const LEAST_CYCLES: f64 = 1000.0;
/// In one function. To join or outline each, LLVM walks much of the function.
const MAX_NESTS: usize = 400;
const MAX_STATEMENTS: usize = 48;
const MAX_DEPTH: usize = 8;
/// Leaves room for sums, skews and tiles.
const MAX_BITS: u32 = 44;

const NO_UNROLL: &str = "llvm.loop.unroll.disable";
/// The `llvm.loop` settings that forbid a change, each with the value that does.
const PRAGMAS: &[(&str, i64)] = &[
    ("llvm.loop.disable_nonforced", 1),
    ("llvm.loop.vectorize.enable", 0),
    ("llvm.loop.vectorize.width", 1),
    ("llvm.loop.interleave.count", 1),
    (NO_UNROLL, 1),
    ("llvm.loop.unroll.count", 1),
    ("llvm.loop.unroll_and_jam.disable", 1),
    ("llvm.loop.distribute.enable", 0),
];

/// A number that is 0 is chosen for the target.
#[derive(Default)]
pub struct PolyOpt {
    always: bool,
    /// A call-graph pass manager around the pass could not follow this.
    outline: bool,
    tile: u32,
    vector_bits: u32,
    l1_kib: u32,
    l2_kib: u32,
    report: Report,
}

impl Declared for PolyOpt {
    const NAME: &CStr = c"rust-polyopt";
    const CLASS: &str = "RustPolyOptPass";

    fn params(&mut self) -> Vec<Param<'_>> {
        vec![
            Param::flag("always", &mut self.always)
                .with_option("Rewrite loop nests even where they are small or would not gain"),
            Param::flag("outline", &mut self.outline),
            Param::number("tile", &mut self.tile)
                .with_option("The size of every cache tile, in iterations"),
            Param::number("vector-bits", &mut self.vector_bits)
                .with_option("The width of the vectors in loop nests"),
            Param::number("l1-kib", &mut self.l1_kib)
                .with_option("The size of a core's first data cache"),
            Param::number("l2-kib", &mut self.l2_kib)
                .with_option("The size of a core's second cache"),
            Param::text("report", &mut self.report.folder)
                .with_option("A folder for HTML pages that show what became of each loop nest"),
        ]
    }
}

impl FunctionPass for PolyOpt {
    fn run(&self, cx: &Context) -> Preserved {
        let has_report = self.report.open(cx);
        if !has_nests(cx) {
            return Preserved::ALL;
        }
        let mut programs = Vec::new();
        let Scops(models, unmodelled) = &*cx.analysis::<Scops>();
        for each in unmodelled.iter().filter(|each| has_report && !emit::is_done(each.nest)) {
            self.report.add(cx, &Outcome::Unmodelled(each.nest, each.reason));
        }
        for scop in models.iter().filter(|scop| scop.depth() > 1) {
            let place = scop.region.loops[0];
            if emit::is_done(place) {
                continue;
            }
            let has_room = programs.len() < MAX_NESTS;
            match if has_room { self.decide(cx, scop) } else { Err(Declined::TooMany) } {
                Ok((accepted, program)) => {
                    accepted.remark(cx, place, &program);
                    if has_report {
                        self.report.add(cx, &Outcome::Rewritten(&accepted, &program));
                    }
                    programs.push(program);
                }
                Err(declined) => {
                    let text = || format!("left the loop nest as it is: {}", declined.text(scop));
                    cx.missed(declined.name(), place, text);
                    if has_report {
                        self.report.add(cx, &Outcome::Declined(scop, &declined.text(scop)));
                    }
                }
            }
        }
        if programs.is_empty() {
            return Preserved::ALL;
        }
        emit::emit(cx, programs, self.outline);
        Preserved::NOTHING
    }
}

impl PolyOpt {
    fn decide(&self, cx: &Context, scop: &Scop) -> Result<(Accepted, emit::Program), Declined> {
        if let Some(setting) = scop.region.loops.iter().find_map(|&each| pragma(each)) {
            return Err(Declined::Pragma(setting));
        }
        if scop.statements.len() > MAX_STATEMENTS || scop.depth() > MAX_DEPTH || may_overflow(scop)
        {
            return Err(Declined::TooComplex);
        }
        if !self.always && scop.statements.iter().any(|each| skips::may_skip_loops(scop, each)) {
            return Err(Declined::Skips);
        }
        let mut scop = scop.clone();
        let expanded = expand::expand_accumulators(&mut scop);
        let other =
            buffers::with_copies(&scop).and_then(|other| self.plan(cx, other, expanded).ok());
        match (self.plan(cx, scop, expanded), other) {
            (Ok(plain), Some(other)) if plain.0.gain >= other.0.gain => Ok(plain),
            (plain, other) => other.map_or(plain, Ok),
        }
    }

    fn plan(
        &self,
        cx: &Context,
        scop: Scop,
        expanded: bool,
    ) -> Result<(Accepted, emit::Program), Declined> {
        let (source, tile) = (Source::new(&scop), (self.tile > 0).then_some(self.tile));
        let may_unroll = !scop.region.loops.iter().any(|&each| stays_rolled(each));
        let machine = Machine { may_unroll, ..self.machine(cx) };
        let found = schedule::search(&source, cx.layout(), machine, tile)?;
        let (gain, mut plan) = (found.gain(), found.plan);
        if self.always {
            plan.worthwhile.clear();
        } else if found.cycles_before < LEAST_CYCLES {
            return Err(Declined::Small);
        } else if gain < LEAST_GAIN {
            return Err(Declined::NoGain { gain, obstacle: found.obstacle });
        }
        check::check(&source, &plan).map_err(Declined::Rejected)?;
        let program = emit::prepare(cx, &scop, &plan).map_err(Declined::Unfit)?;
        Ok((Accepted { scop, expanded, plan, gain }, program))
    }

    fn machine(&self, cx: &Context) -> Machine {
        let target = Machine::of(cx);
        let bytes = |kib: u32, usual| if kib == 0 { usual } else { kib.min(1 << 20) << 10 };
        Machine {
            vector_bytes: (self.vector_bits.min(2048) / 8)
                .checked_ilog2()
                .map_or(target.vector_bytes, |log| 1 << log),
            first_cache: bytes(self.l1_kib, target.first_cache),
            second_cache: bytes(self.l2_kib, target.second_cache),
            ..target
        }
    }
}

/// Whether the function has nests, and is one in which they may be rewritten.
fn has_nests(cx: &Context) -> bool {
    !cx.function().optimises_for_size()
        && !cx.function().has_attribute("noimplicitfloat")
        && cx.loops().outermost().iter().any(|each| !each.is_innermost())
        && !cx.target().is_gpu()
}

/// Whether its numbers are too large to plan with. Solving for the instances that meet may multiply
/// one number by a factor from each subscript of two accesses.
fn may_overflow(scop: &Scop) -> bool {
    let bits = |number: i64| number.unsigned_abs().next_power_of_two().ilog2();
    let of_factors = |form: &Affine| form.terms.iter().map(|term| bits(term.1)).max().unwrap_or(0);
    let accesses = || scop.statements.iter().flat_map(Statement::accesses);
    let growth = accesses().map(|access| access.subscripts.iter().map(of_factors).sum::<u32>());
    let bounds = scop.statements.iter().flat_map(|each| each.domain.0.iter().flatten());
    let forms = bounds.chain(accesses().flat_map(|access| &access.subscripts));
    let largest = forms.map(|form| of_factors(form).max(bits(form.constant))).max();
    2 * growth.max().unwrap_or(0) + largest.unwrap_or(0) > MAX_BITS
}

/// A setting, on this loop or one inside it, that forbids a change.
fn pragma(outer: Loop) -> Option<&'static str> {
    let (loops, is_rolled) = (nest_of(outer), stays_rolled(outer));
    let is_set = |&&(name, value): &&(&str, i64)| {
        !(is_rolled && name == NO_UNROLL) && loops.iter().any(|each| each.hint(name) == Some(value))
    };
    PRAGMAS.iter().find(is_set).map(|found| found.0)
}

/// Whether no loop of a nest may be unrolled. `-O1` and `-fno-unroll-loops` say that of all loops,
/// so it singles out none, and forbids only jamming and interleaving.
fn stays_rolled(outer: Loop) -> bool {
    nest_of(outer).iter().all(|each| each.hint(NO_UNROLL) == Some(1))
}

fn nest_of(outer: Loop) -> Vec<Loop> {
    let (mut pending, mut all) = (vec![outer], Vec::new());
    while let Some(each) = pending.pop() {
        pending.extend(each.children());
        all.push(each);
    }
    all
}
