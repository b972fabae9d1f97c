//! Which instances of two statements may touch one cell, as constraints on their counters.

use super::solver::{below, equal};
use crate::llvm::Opcode;
use crate::scop::{
    Access, Affine, ArrayId, Conjunction, Expr, LiveOut, Node, Scop, Statement, StatementId,
    Storage, Var,
};

/// The counters of the second of two instances, the *sink*, are numbered from here,
pub const SINK: usize = 64;
/// and from here there are variables that the two share.
pub const SHARED: usize = 128;

pub fn counter(depth: usize) -> Affine {
    Var::Counter(depth).into()
}

/// The same form in the counters of the sink.
pub fn at_sink(form: &Affine) -> Affine {
    let mut form = form.clone();
    for (var, _) in &mut form.terms {
        if let Var::Counter(number @ ..SINK) = var {
            *number += SINK;
        }
    }
    form
}

/// Two accesses of which at least one writes.
#[derive(PartialEq)]
pub struct Conflict {
    pub array: ArrayId,
    /// They meet where all of these are 0.
    pub differences: Vec<Affine>,
    /// Whether the sink reads what the source writes.
    pub is_flow: bool,
    /// Whether both are steps of a reduction that gives the same bits in any order.
    pub commutes: bool,
}

/// A model, with what is asked of it again and again.
pub struct Source<'a> {
    pub scop: &'a Scop,
    /// For each statement, a number for each loop around it, outermost first.
    pub loops: Vec<Vec<usize>>,
    /// For each quotient, whether it depends on a counter. What names such a one is taken to be
    /// unknown.
    varies: Vec<bool>,
}

impl<'a> Source<'a> {
    pub fn new(scop: &'a Scop) -> Self {
        let mut source =
            Source { scop, loops: vec![Vec::new(); scop.statements.len()], varies: Vec::new() };
        for quotient in &scop.quotients {
            let counts = quotient.dividend.vars().any(|var| matches!(var, Var::Counter(_)));
            source.varies.push(counts || !source.is_exact(&quotient.dividend));
        }
        let mut pending = vec![(&scop.body, Vec::new())];
        let mut numbers = 0..;
        while let Some((body, around)) = pending.pop() {
            for node in body {
                match node {
                    Node::Statement(id) => source.loops[*id].clone_from(&around),
                    Node::Loop(band) => {
                        let inside = around.iter().copied().chain(numbers.next()).collect();
                        pending.push((&band.body, inside));
                    }
                }
            }
        }
        source
    }

    pub fn is_exact(&self, form: &Affine) -> bool {
        !form.vars().any(|var| matches!(var, Var::Quotient(index) if self.varies[index]))
    }

    /// Convex sets that cover a statement's instances.
    pub fn domain(&self, statement: StatementId) -> Vec<Conjunction> {
        let exact =
            |part: &Conjunction| part.iter().filter(|each| self.is_exact(each)).cloned().collect();
        self.scop.statements[statement].domain.0.iter().map(exact).collect()
    }

    /// How many loops surround both statements.
    pub fn shared_loops(&self, a: StatementId, b: StatementId) -> usize {
        self.loops[a].iter().zip(&self.loops[b]).take_while(|(a, b)| a == b).count()
    }

    /// How many outer loops may each have their own copy of an array. One iteration of them is a
    /// *life* of the scalar.
    pub fn private_depth(&self, array: ArrayId) -> usize {
        let mut results = self.scop.region.live_outs.iter().map(|each| each.1);
        match self.scop.arrays[array].storage {
            _ if results.any(|each| matches!(each, LiveOut::Scalar(id) if id == array)) => 0,
            Storage::Scalar { private_depth } => private_depth,
            _ => 0,
        }
    }

    /// The cases in which the source runs before the sink, and in the same life of the array: each
    /// as forms that are 0, and constraints.
    pub fn orders(
        &self,
        source: StatementId,
        sink: StatementId,
        array: ArrayId,
    ) -> impl Iterator<Item = (Vec<Affine>, Conjunction)> {
        let shared = self.shared_loops(source, sink);
        let levels = self.private_depth(array).min(shared)..shared + usize::from(source < sink);
        levels.map(move |level| {
            let same = (0..level).map(|depth| &counter(SINK + depth) - &counter(depth)).collect();
            let later = (level < shared).then(|| below(&counter(level), &counter(SINK + level)));
            (same, later.into_iter().collect())
        })
    }

    /// Forms that are 0 where two accesses to one array meet, the second being the sink's.
    pub fn differences(&self, a: &Access, b: &Access) -> Vec<Affine> {
        let is_affine = a.indirect.is_none() && b.indirect.is_none();
        let pairs = a.subscripts.iter().zip(&b.subscripts);
        let known = pairs.filter(|(a, b)| is_affine && self.is_exact(a) && self.is_exact(b));
        known.map(|(a, b)| &at_sink(b) - a).collect()
    }

    pub fn conflicts(&self, source: StatementId, sink: StatementId) -> Vec<Conflict> {
        let (source, sink) = (&self.scop.statements[source], &self.scop.statements[sink]);
        let commute = operator(source).is_some() && operator(source) == operator(sink);
        let mut found: Vec<Conflict> = Vec::new();
        for (a, a_writes, a_reduces) in effects(source) {
            for (b, b_writes, b_reduces) in effects(sink).filter(|b| b.0.array == a.array) {
                if !a_writes && !b_writes {
                    continue;
                }
                let differences = self.differences(a, b);
                let is_affine = differences.len() == a.subscripts.len();
                let commutes = commute && a_reduces && b_reduces && is_affine;
                let mut all = found.iter_mut().filter(|old| old.array == a.array);
                match all.find(|old| old.differences == differences) {
                    Some(old) => {
                        old.is_flow |= !b_writes;
                        old.commutes &= commutes;
                    }
                    None => found.push(Conflict {
                        array: a.array,
                        differences,
                        is_flow: !b_writes,
                        commutes,
                    }),
                }
            }
        }
        found
    }
}

/// The constraints that all of these are 0.
pub fn all_zero(forms: &[Affine]) -> Conjunction {
    forms.iter().flat_map(|form| equal(form, &Affine::default())).collect()
}

/// Each access and each clobber, whether it writes, and whether it is to the cell of a reduction.
pub fn effects(statement: &Statement) -> impl Iterator<Item = (&Access, bool, bool)> {
    let cell = statement.reduction.map(|reduction| reduction.read);
    let reads = statement.reads.iter().enumerate();
    let reads = reads.map(move |(index, read)| (read, false, Some(index) == cell));
    let clobbers = statement.clobbers.iter().map(|each| (each, true, false));
    reads.chain(clobbers).chain([(&statement.write, true, true)])
}

pub fn touches(statement: &Statement, array: ArrayId) -> bool {
    effects(statement).any(|each| each.0.array == array)
}

/// The operator of a reduction that may be reordered.
fn operator(statement: &Statement) -> Option<(Opcode, Option<&'static str>)> {
    statement.reduction.filter(|reduction| reduction.may_reorder)?;
    let Expr::Copy(inst, _) = statement.exprs[statement.value] else { return None };
    let intrinsic = inst.as_call().and_then(|call| call.intrinsic());
    (inst.opcode().is_binary() || intrinsic.is_some()).then(|| (inst.opcode(), intrinsic))
}
