//! What was decided for a nest, as plain data, and how remarks put it.

use super::check::Flaw;
use super::emit::{Program, Unfit};
use super::plan::{Kind, Plan};
use crate::llvm::{Context, Loop};
use crate::scop::{Affine, ArrayId, Scop, StatementId, Storage, Var};

/// A new schedule that has passed the check.
pub struct Accepted {
    /// The model that the plan is for, and whether accumulators have moved into its arrays.
    pub scop: Scop,
    pub expanded: bool,
    pub plan: Plan,
    /// How many times faster the cost model expects it to be.
    pub gain: f64,
}

/// Why a nest stays as it is.
#[derive(Clone, Debug)]
pub enum Declined {
    /// The `llvm.loop` setting that forbids a change.
    Pragma(&'static str),
    Small,
    Skips,
    TooComplex,
    TooMany,
    NoGain {
        gain: f64,
        obstacle: Option<Dependence>,
    },
    Rejected(Flaw),
    Unfit(Unfit),
}

#[derive(Clone, Copy, Debug)]
pub struct Dependence {
    pub source: StatementId,
    pub sink: StatementId,
    pub array: ArrayId,
}

impl Declined {
    pub fn name(&self) -> &'static str {
        match self {
            Declined::Pragma(_) => "Pragma",
            Declined::Small => "Small",
            Declined::Skips => "Skips",
            Declined::TooComplex | Declined::TooMany | Declined::Rejected(Flaw::TooLarge) => {
                "TooComplex"
            }
            Declined::NoGain { obstacle: Some(_), .. } => "Dependence",
            Declined::NoGain { .. } => "NoGain",
            Declined::Rejected(_) => "CheckFailed",
            Declined::Unfit(_) => "Unfit",
        }
    }

    pub fn text(&self, scop: &Scop) -> String {
        match self {
            Declined::Pragma(setting) => format!("a pragma sets {setting}"),
            Declined::Skips => "a condition may skip most runs of an inner loop".into(),
            Declined::TooMany => "the function has too many nests".into(),
            Declined::Small => "it does too little work to gain".into(),
            Declined::TooComplex | Declined::Rejected(Flaw::TooLarge) => {
                "it has too many statements or dependences, or huge strides".into()
            }
            Declined::NoGain { obstacle: Some(Dependence { source, sink, array }), .. } => format!(
                "{} depends on an earlier iteration of {} through {}, and no other order is faster",
                statement(scop, *sink),
                if source == sink { "itself".into() } else { statement(scop, *source) },
                variable(scop, *array),
            ),
            Declined::NoGain { gain, .. } => {
                format!("the best order found would run only {gain:.1} times as fast")
            }
            Declined::Rejected(flaw) => {
                format!("the new order could not be proved right ({flaw:?})")
            }
            Declined::Unfit(reason) => reason.to_string(),
        }
    }
}

fn statement(scop: &Scop, id: StatementId) -> String {
    match scop.statements[id].location.filter(|location| location.line() > 0) {
        Some(location) => format!("the assignment on line {}", location.line()),
        None => format!("the assignment to {}", variable(scop, scop.statements[id].write.array)),
    }
}

fn variable(scop: &Scop, id: ArrayId) -> String {
    match scop.arrays[id].storage {
        Storage::Scalar { .. } => "a local variable".into(),
        Storage::Errno => "errno".into(),
        _ => format!("'{}'", scop.arrays[id].name),
    }
}

impl Accepted {
    pub fn remark(&self, cx: &Context, place: Loop, program: &Program) {
        if cx.wants_remarks() {
            for (name, text) in self.changes() {
                cx.remark(name, place, || text);
            }
            cx.note("Plan", place, || {
                format!("new loops, expected to run {:.1} times as fast:\n{program}", self.gain)
            });
        }
    }

    /// Each kind of change that the plan makes: the name of its remark, and its text.
    pub fn changes(&self) -> Vec<(&'static str, String)> {
        let mut changes = Vec::new();
        let mut add = |name: &'static str, text: String| {
            if changes.iter().all(|(known, _)| *known != name) {
                changes.push((name, text));
            }
        };
        if self.expanded {
            add(
                "Expanded",
                "kept each running total in the array element that it ends up in".into(),
            );
        }
        if self.scop.arrays.iter().any(|array| matches!(array.storage, Storage::Buffer { .. })) {
            add(
                "Privatised",
                "gave neighbouring iterations their own copies of a temporary row".into(),
            );
        }
        let mut pieces = self.plan.pieces();
        // The deepest first, so that the numbers are those of the loops that matter most.
        pieces.sort_by_key(|(_, loops)| std::cmp::Reverse(loops.len()));
        let source = super::conflict::Source::new(&self.scop);
        for (piece, loops) in &pieces {
            if !piece.within.is_empty() {
                add(
                    "Split",
                    "split a loop's range, so that the larger part is free of dependences".into(),
                );
            }
            let is_skewed =
                |at: &Affine| at.vars().filter(|var| matches!(var, Var::Counter(_))).count() > 1;
            for (each, at) in loops.iter().zip(&piece.at) {
                match each.kind {
                    Kind::Tiles(_) if is_skewed(at) => add(
                        "TimeSkewed",
                        "took each tile of the grid through all steps of time".into(),
                    ),
                    Kind::Tiles(size) => add(
                        "Tiled",
                        format!("tiled the nest for the cache, {size} iterations at a time"),
                    ),
                    Kind::Jam(copies) => add(
                        "Jammed",
                        format!("ran {copies} iterations of an outer loop together in registers"),
                    ),
                    Kind::Lanes { lanes, vectors } => add(
                        "Vectorised",
                        format!("vectorised independent iterations, in {vectors} x {lanes} lanes"),
                    ),
                    Kind::Serial if is_skewed(at) => {
                        add("Skewed", "skewed an inner loop into a wavefront".into())
                    }
                    Kind::Serial => {}
                }
                if let Some(pack) = each.packs.first() {
                    let array = self.scop.statements[pack.statement].reads[pack.read].array;
                    add(
                        "Packed",
                        format!(
                            "copied blocks of {} to a buffer on the stack",
                            variable(&self.scop, array)
                        ),
                    );
                }
            }
            let points =
                loops.iter().zip(&piece.at).filter(|each| !matches!(each.0.kind, Kind::Tiles(_)));
            if !points.filter_map(|each| each.1.vars().max()).is_sorted() {
                add("Interchanged", "changed the order of the loops".into());
            }
            for (other, around) in pieces.iter().filter(|other| other.0.statement < piece.statement)
            {
                let shared = loops.iter().zip(around).take_while(|(a, b)| std::ptr::eq(**a, **b));
                let now = shared.filter(|each| !matches!(each.0.kind, Kind::Tiles(_))).count();
                match now.cmp(&source.shared_loops(piece.statement, other.statement)) {
                    std::cmp::Ordering::Less => {
                        add("Distributed", "gave statements loops of their own".into())
                    }
                    std::cmp::Ordering::Greater => {
                        add("Fused", "merged loops that use the same data".into())
                    }
                    std::cmp::Ordering::Equal => {}
                }
            }
        }
        changes
    }
}
