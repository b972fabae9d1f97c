//! The model of one region: plain data, from which its code can be generated again without a look
//! at its old control flow.
//!
//! If every [`Check`] passes, then running the statements in the order of [`Scop::body`], and
//! going on from [`Region::exit`], does exactly what the region does. All numbers are exact
//! integers; the checks ensure that the program's own arithmetic does not wrap.

use super::affine::{Affine, Conjunction, Polynomial, Set};
use crate::llvm::{Block, Inst, Location, Loop, Type, Value};

pub type InvariantId = usize;
pub type ArrayId = usize;
pub type StatementId = usize;
pub type ExprId = usize;

#[derive(Clone)]
pub struct Scop {
    pub region: Region,
    pub invariants: Vec<Invariant>,
    pub params: Vec<Param>,
    pub quotients: Vec<Quotient>,
    pub arrays: Vec<Array>,
    /// In the order of the schedule.
    pub statements: Vec<Statement>,
    /// The original schedule.
    pub body: Vec<Node>,
    /// The run-time test, in the order in which it must be made.
    pub checks: Vec<Check>,
    /// What is known of the parameters once the checks have passed.
    pub context: Conjunction,
}

/// Where new code joins the function.
#[derive(Clone)]
pub struct Region {
    /// The terminator before which the test goes. Other ways into later loops keep the old code.
    pub entry: Inst,
    /// The edge by which the modelled code leaves. New code joins in the middle of it.
    pub exit: (Block, Block),
    /// The outermost loops that are modelled, in order.
    pub loops: Vec<Loop>,
    /// The instructions of the region whose results are used after the exit, by the phis of its
    /// target or later, each with its value there.
    pub live_outs: Vec<(Inst, LiveOut)>,
}

#[derive(Clone, Copy, Debug)]
pub enum LiveOut {
    Invariant(InvariantId),
    /// The last value written to this scalar.
    Scalar(ArrayId),
}

/// A value that the region does not change. It refers only to earlier ones.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Invariant {
    /// A constant, or a value that is available at the entry.
    Value(Value),
    /// A copy of an instruction of the region, with these operands in place of its leading ones.
    /// If it is a load or may trap, it may only run at its [`Check::Evaluate`].
    Copy(Inst, Vec<InvariantId>),
}

/// An integer invariant of at most 64 bits, read as signed. It may be poison where the program
/// would not have used it, so freeze it.
#[derive(Clone, Debug)]
pub struct Param {
    /// Unique, and fit for isl.
    pub name: String,
    pub value: InvariantId,
}

/// `floor(dividend / divisor)`. The dividend refers only to earlier quotients.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quotient {
    pub dividend: Affine,
    /// At least 2.
    pub divisor: i64,
}

/// One step of the run-time test. A step may rely on all earlier ones having passed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Check {
    /// The parameter lies in this closed range. Its range comes before any other use of it, and
    /// keeps every [`Check::NonNegative`], stride, bound and subscript within 64 signed bits.
    Range(usize, i64, i64),
    /// At least one of these polynomials in the parameters is at least 0. Mostly there is one.
    NonNegative(Vec<Polynomial>),
    /// From here on, this invariant load or division is safe. Branch on the earlier steps first.
    Evaluate(InvariantId),
    /// The bytes within the extents of two arrays do not overlap. For an array of rows that means
    /// each row in its extent; named twice, its rows must not overlap one another.
    Disjoint(ArrayId, ArrayId),
    /// The same for an array of rows and several without rows, of which some say how many rows
    /// there are. A row's pointer may be loaded only once all lower rows have passed.
    DisjointInOrder(ArrayId, Vec<ArrayId>),
}

/// Cells of one type. Different subscripts, or different arrays of which one is written, mean
/// different cells.
#[derive(Clone, Debug)]
pub struct Array {
    /// Unique, and fit for isl.
    pub name: String,
    pub storage: Storage,
    pub element: Type,
    /// The least alignment of any access, or 0 if only the run-time test names it.
    pub alignment: u64,
    /// Outermost first. A scalar has none.
    pub dimensions: Vec<Dimension>,
    pub is_written: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// A cell is at `base + offset + Σ subscript * stride` bytes.
    Memory { base: InvariantId, offset: i64 },
    /// The first subscript picks a pointer, at `table + offset + subscript * stride`, and the
    /// others count from where that points. The table is also an array of its own, never written.
    Rows { table: InvariantId, offset: i64 },
    /// A register of the old code. No value passes from one iteration to another of the
    /// `private_depth` outermost loops around its accesses, so each may have its own copy.
    Scalar { private_depth: usize },
    /// Memory on the stack, which a transformation has added.
    Buffer { bytes: i64 },
    /// `errno`, which exists only where the order of the calls that set it matters.
    Errno,
}

#[derive(Clone, Debug)]
pub struct Dimension {
    /// In bytes: a positive polynomial in the parameters.
    pub stride: Polynomial,
    /// Every subscript is at least the least of these forms in the parameters,
    pub lowest: Vec<Affine>,
    /// and at most the greatest of these. Both are empty if a subscript is not affine.
    pub highest: Vec<Affine>,
}

#[derive(Clone, Debug)]
pub enum Node {
    Loop(Band),
    Statement(StatementId),
}

/// A loop whose counter goes up by 1. Where the source counts up by 1 it is the source's counter;
/// where the source counts down by 1, its negation; otherwise it counts from 0. It is then shifted
/// by a constant if that makes it the subscript of what the loop writes.
#[derive(Clone, Debug)]
pub struct Band {
    /// Its bounds: the constraints that name its counter, and otherwise only outer ones.
    pub bounds: Conjunction,
    pub body: Vec<Node>,
}

/// One assignment. All its reads come before its write.
#[derive(Clone)]
pub struct Statement {
    /// How many loops surround it.
    pub depth: usize,
    /// Its instances: the bounds of those loops, and the affine conditions around it.
    pub domain: Set,
    /// Each refers only to earlier ones.
    pub exprs: Vec<Expr>,
    pub reads: Vec<Access>,
    pub write: Access,
    pub value: ExprId,
    /// A condition on data. Where it is false nothing else is evaluated, and nothing is written.
    pub guard: Option<ExprId>,
    /// What its calls may write. These order statements, and need no code.
    pub clobbers: Vec<Access>,
    pub reduction: Option<Reduction>,
    pub location: Option<Location>,
}

/// `cell = cell ∘ rest`, with `∘` associative and commutative, and no other use of the cell.
#[derive(Clone, Copy, Debug)]
pub struct Reduction {
    /// The index in `reads` of the cell.
    pub read: usize,
    /// Whether any order gives the same bits or `reassoc` allows it. Drop `nsw` and `nuw` if so.
    pub may_reorder: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub array: ArrayId,
    /// One for each dimension.
    pub subscripts: Vec<Affine>,
    /// The pointer itself, where it is not affine. Then any cell may be meant, and the subscripts
    /// mean nothing.
    pub indirect: Option<ExprId>,
    /// A load or store of the old code, for its location and its `!tbaa`.
    pub source: Option<Inst>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// The value of `reads[index]`.
    Read(usize),
    Invariant(InvariantId),
    /// Wrapped to this integer type.
    Affine(Affine, Type),
    /// An `i1`: whether the instance lies in the set.
    Within(Set),
    /// A copy of an instruction with these operands in place of its leading ones, so that a call
    /// keeps its callee. It touches no memory, but that a call may set `errno`.
    Copy(Inst, Vec<ExprId>),
    /// A condition, then the values for true and for false. Unlike a copy of a `select`, it
    /// evaluates only the side that is chosen: the other may trap or be out of bounds.
    Choice(ExprId, ExprId, ExprId),
    /// The same bits as another type, where one array is accessed as both.
    Bitcast(ExprId, Type),
}

impl Invariant {
    /// A value of the old code that it stands for.
    pub fn value(&self) -> Value {
        match *self {
            Invariant::Value(value) => value,
            Invariant::Copy(inst, _) => *inst,
        }
    }
}

impl Storage {
    /// The pointer to its cells, or to its table.
    pub fn base(self) -> Option<InvariantId> {
        match self {
            Storage::Memory { base, .. } | Storage::Rows { table: base, .. } => Some(base),
            _ => None,
        }
    }

    /// Whether it holds the row pointers of one of the arrays.
    pub fn is_table_in(self, arrays: &[Array]) -> bool {
        let Storage::Memory { base, .. } = self else { return false };
        arrays
            .iter()
            .any(|each| matches!(each.storage, Storage::Rows { table, .. } if table == base))
    }
}

impl Statement {
    /// Its reads, then its write.
    pub fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.reads.iter().chain([&self.write])
    }

    /// Every affine form in it.
    pub fn forms_mut(&mut self) -> Vec<&mut Affine> {
        let mut forms: Vec<&mut Affine> = self.domain.0.iter_mut().flatten().collect();
        forms.extend(
            self.reads.iter_mut().chain([&mut self.write]).flat_map(|each| &mut each.subscripts),
        );
        for expr in &mut self.exprs {
            match expr {
                Expr::Affine(form, _) => forms.push(form),
                Expr::Within(set) => forms.extend(set.0.iter_mut().flatten()),
                _ => {}
            }
        }
        forms
    }
}

impl Access {
    /// Whether two accesses of one statement are written alike.
    pub fn is_same_cell(&self, other: &Access) -> bool {
        (self.array, &self.subscripts, self.indirect)
            == (other.array, &other.subscripts, other.indirect)
    }
}

impl Expr {
    /// Whether both have the same value, if their operands' numbers mean the same.
    pub fn is_like(&self, other: &Expr) -> bool {
        match (self, other) {
            (Expr::Copy(a, of_a), Expr::Copy(b, of_b)) => of_a == of_b && a.does_the_same_as(*b),
            _ => self == other,
        }
    }

    pub fn operands(&self) -> Vec<ExprId> {
        self.clone().operands_mut().into_iter().map(|id| *id).collect()
    }

    pub fn operands_mut(&mut self) -> Vec<&mut ExprId> {
        match self {
            Expr::Copy(_, operands) => operands.iter_mut().collect(),
            Expr::Choice(test, on_true, on_false) => vec![test, on_true, on_false],
            Expr::Bitcast(from, _) => vec![from],
            _ => Vec::new(),
        }
    }
}

impl Node {
    /// The loops on the longest path down from here.
    pub fn depth(&self) -> usize {
        match self {
            Node::Loop(band) => 1 + band.body.iter().map(Node::depth).max().unwrap_or(0),
            Node::Statement(_) => 0,
        }
    }
}

impl Scop {
    /// The depth of its deepest nest.
    pub fn depth(&self) -> usize {
        self.body.iter().map(Node::depth).max().unwrap_or(0)
    }
}
