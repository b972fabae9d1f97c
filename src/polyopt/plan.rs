//! A new order for a model's statements: what scheduling decides and emission carries out.
//!
//! A plan is a tree of loops without bounds. Each statement says where its instances lie along the
//! loops around it, and the bounds follow from that. A product of matrices may be:
//!
//! ```text
//! Tiles(128) k
//!   Tiles(32) j, packing b[k][j]
//!     Jam(6) i
//!       Lanes(8 x 4) j
//!         Serial k
//!           c[i][j] += a[i][k] * b[k][j]        at [k, j, i, j, k]
//! ```
//!
//! `Jam` and `Lanes` loops run in *lockstep*: a block of consecutive iterations goes through the
//! body together, so that each statement, at each iteration of the loops inside, runs for the whole
//! block before the next one starts. Within the block the order is that of the `Jam` counters,
//! outermost first. A block may start anywhere and be cut short, and the plan must be right for
//! every such choice. Instances of one statement at the same iteration of all the other loops in
//! the body must not depend on each other if they differ along a `Lanes` loop.

use crate::scop::{Affine, ArrayId, Conjunction, Polynomial, StatementId};

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub body: Vec<Step>,
    /// The original loops run unless all of these, in the parameters, are at least 0. They are
    /// tested as early as can be and may wrap, so nothing but speed may depend on them.
    pub worthwhile: Vec<Polynomial>,
}

#[derive(Clone, Debug)]
pub enum Step {
    Loop(Loop),
    Run(Piece),
}

/// It runs upwards over every position that a piece inside it has. It is fast where all of them
/// have instances, not counting those that have a single position in it.
#[derive(Clone, Debug)]
pub struct Loop {
    pub kind: Kind,
    pub body: Vec<Step>,
    /// Scalars of which each iteration in a block has its own copy. Only for lockstep loops, which
    /// must hold every access to them.
    pub private: Vec<ArrayId>,
    /// Reads that are served from a copy on the stack, made at the start of each iteration. Only
    /// outside lockstep loops. Nothing in the iteration may write the cells that they read, and each
    /// loop further in along which they move must lie within a `Tiles` loop that is this one or
    /// further out. The copies of a plan that are alive together must fit in [`PACK_BYTES`].
    pub packs: Vec<Pack>,
}

pub const PACK_BYTES: u64 = 32 << 10;

/// In [`Piece::within`], `Var::Counter(TILE + d)` is the first position of the current iteration of
/// the `Tiles` loop at depth `d`.
pub const TILE: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Serial,
    /// One iteration for each value of `floor(position / size)`.
    Tiles(u32),
    /// Blocks of this many iterations, unrolled and jammed.
    Jam(u32),
    /// Blocks of `lanes * vectors` iterations. `lanes` is a power of two. No such loop may be
    /// inside another.
    Lanes {
        lanes: u32,
        vectors: u32,
    },
}

/// Some or all of the instances of a statement. Its forms are in the statement's own counters.
#[derive(Clone, Debug)]
pub struct Piece {
    pub statement: StatementId,
    /// Which instances; empty for all.
    pub within: Conjunction,
    /// The position along each loop around it, outermost first. Those that are not along `Tiles`
    /// loops must determine the counters, as whole-number combinations.
    pub at: Vec<Affine>,
}

/// `reads[read]` of every piece of a statement within a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pack {
    pub statement: StatementId,
    pub read: usize,
}

impl Kind {
    pub fn is_lockstep(self) -> bool {
        matches!(self, Kind::Jam(_) | Kind::Lanes { .. })
    }

    /// How many iterations run in lockstep, at most.
    pub fn block(self) -> u32 {
        match self {
            Kind::Serial | Kind::Tiles(_) => 1,
            Kind::Jam(copies) => copies,
            Kind::Lanes { lanes, vectors } => lanes * vectors,
        }
    }
}

impl Plan {
    /// Each piece, with the loops around it.
    pub fn pieces(&self) -> Vec<(&Piece, Vec<&Loop>)> {
        fn within<'a>(body: &'a [Step], around: &[&'a Loop]) -> Vec<(&'a Piece, Vec<&'a Loop>)> {
            let of = |step: &'a Step| match step {
                Step::Loop(inner) => within(&inner.body, &[around, &[inner]].concat()),
                Step::Run(piece) => vec![(piece, around.to_vec())],
            };
            body.iter().flat_map(of).collect()
        }
        within(&self.body, &[])
    }
}
