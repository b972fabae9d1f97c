//! The new loops as plain data: what lowering decides, and writing turns into IR.
//!
//! Forms are in the parameters and in three variables for each depth of the plan.

use std::rc::Rc;

use crate::llvm::Type;
use crate::polyopt::plan::TILE;
use crate::scop::{Access, Affine, Conjunction, Expr, InvariantId, Polynomial, Statement, Var};

/// Where an instance lies along the loop at this depth.
pub fn position(depth: usize) -> Var {
    Var::Counter(depth)
}

/// The first position of the current block, or the number of the current tile.
pub fn start(depth: usize) -> Var {
    Var::Counter(TILE + depth)
}

/// The first position of the current vector, where a block is taken a vector at a time.
pub fn cursor(depth: usize) -> Var {
    Var::Counter(2 * TILE + depth)
}

/// An array of the model, or one that the new code adds.
#[derive(Clone)]
pub struct Array {
    pub home: Home,
    pub element: Type,
    pub bytes: i64,
    /// Whether elements lie in memory as lanes do in a vector, with no padding.
    pub is_dense: bool,
    /// Whether all its accesses have the same `!tbaa`, so that one may stand for another.
    pub has_one_type: bool,
    pub alignment: u64,
    pub strides: Vec<Polynomial>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Memory {
        base: InvariantId,
        offset: i64,
    },
    Rows {
        table: InvariantId,
        offset: i64,
    },
    /// At this offset in the stack buffer for packed operands.
    Packed(i64),
    /// This many copies of a scalar. Any of them may be read or written back at any time.
    Copies(u32),
}

/// How the cells of an access lie as a variable goes up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Walk {
    Still,
    /// Next to each other, upwards for 1 and downwards for -1.
    Dense(i64),
    Strided,
}

impl Array {
    /// `steps` are what the variable adds to each subscript.
    pub fn walk(&self, steps: impl IntoIterator<Item = i64>) -> Walk {
        let mut moving = steps.into_iter().enumerate().filter(|&(_, step)| step != 0);
        let Some((dimension, step)) = moving.next() else { return Walk::Still };
        let picks_row = dimension == 0 && matches!(self.home, Home::Rows { .. });
        let is_dense = self.is_dense
            && step.abs() == 1
            && !picks_row
            && moving.next().is_none()
            && self.strides[dimension].as_constant() == Some(self.bytes);
        if is_dense { Walk::Dense(step) } else { Walk::Strided }
    }

    pub fn walk_of(&self, access: &Access, var: Var) -> Walk {
        match access.indirect {
            Some(_) => Walk::Strided,
            None => self.walk(access.subscripts.iter().map(|each| each.factor(var))),
        }
    }
}

pub enum Node {
    If(Conjunction, Vec<Node>),
    Loop(Box<Loop>),
    Run(Run),
}

/// The positions that meet `all`, and one of `any` unless that is empty; and any between those.
#[derive(Default)]
pub struct Range {
    pub all: Conjunction,
    pub any: Vec<Conjunction>,
}

pub struct Loop {
    /// What `range` and `steady` bound.
    pub position: Var,
    /// What holds the first position of each step.
    pub counter: Var,
    pub range: Range,
    /// `main` takes each step that lies wholly within this, and `edge` takes the others.
    pub steady: Conjunction,
    pub main: Version,
    pub edge: Option<Version>,
    /// Whether LLVM may vectorise and unroll it.
    pub is_open: bool,
}

pub struct Version {
    pub step: u32,
    /// Whether the body is for one position, and so is repeated to make up a step.
    pub is_unrolled: bool,
    pub body: Vec<Node>,
    /// What holds in the body.
    pub facts: Conjunction,
    pub kept: Vec<Kept>,
}

/// The positions `start + vector * lanes + lane` of a lockstep loop, for `count` vectors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Spread {
    pub position: Var,
    pub start: Var,
    pub count: u32,
    pub lanes: u32,
}

impl Spread {
    pub fn width(&self) -> i64 {
        i64::from(self.count * self.lanes)
    }

    /// That `form` is one of the positions.
    pub fn holds(&self, form: &Affine) -> [Affine; 2] {
        let offset = form - &self.start.into();
        [&-&offset + (self.width() - 1), offset]
    }
}

/// A statement, for each combination of the positions of some spreads.
pub struct Run {
    pub statement: Rc<Statement>,
    /// In the order of their copies, so one with lanes comes last.
    pub spreads: Vec<Spread>,
    /// The instances of its piece, in this block or any other.
    pub domain: Conjunction,
    /// Which combinations are instances.
    pub predicate: Conjunction,
    /// What holds at an instance.
    pub facts: Conjunction,
    /// One for each of [`Statement::accesses`].
    pub uses: Vec<Use>,
}

/// How a run makes one access.
pub struct Use {
    /// Where the cell is one that some instance touches. It holds wherever the predicate does.
    pub is_real: Conjunction,
    /// Whether each instance makes it, whatever the data.
    pub is_certain: bool,
    /// The [`Kept::id`] of the registers that stand in for it.
    pub kept: Option<usize>,
    /// Whether those must keep their values where the predicate fails.
    pub is_partial: bool,
}

/// Cells that stay in registers while a loop runs.
pub struct Kept {
    pub id: usize,
    pub access: Access,
    pub spreads: Vec<Spread>,
    /// Which of them are loaded before the loop, and stored after it if written.
    pub is_real: Conjunction,
    pub is_written: bool,
}

pub fn mentions(forms: &[Affine], var: Var) -> bool {
    forms.iter().any(|form| form.factor(var) != 0)
}

/// For each of [`Statement::accesses`], whether each instance makes it.
pub fn certain_accesses(statement: &Statement) -> Vec<bool> {
    let mut is_certain = vec![false; statement.reads.len()];
    let mut is_needed = vec![false; statement.exprs.len()];
    match statement.guard {
        Some(guard) => is_needed[guard] = true,
        None => is_needed[statement.value] = true,
    }
    for (id, expr) in statement.exprs.iter().enumerate().rev() {
        match expr {
            _ if !is_needed[id] => {}
            Expr::Read(read) => is_certain[*read] = true,
            Expr::Copy(_, operands) => operands.iter().for_each(|&each| is_needed[each] = true),
            Expr::Choice(first, ..) | Expr::Bitcast(first, _) => is_needed[*first] = true,
            Expr::Invariant(_) | Expr::Affine(..) | Expr::Within(_) => {}
        }
    }
    is_certain.push(statement.guard.is_none());
    is_certain
}
