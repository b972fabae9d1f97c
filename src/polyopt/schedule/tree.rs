//! A schedule while it is being weighed. Unlike a plan it shares its subtrees, and it names axes
//! rather than depths, so that the same body can be tried inside many loops.

use std::rc::Rc;

use itertools::Itertools;

use super::piece::{Axis, Piece};
use crate::polyopt::plan::{self, Kind, Pack, Step, TILE};
use crate::polyopt::solver::replace;
use crate::scop::{Affine, ArrayId, Scop, Storage, Var};

pub type Body = Vec<Node>;

#[derive(Clone)]
pub enum Node {
    Loop(Head, Rc<Body>),
    Leaf(Rc<Leaf>),
}

/// A loop without its body.
#[derive(Clone)]
pub struct Head {
    pub kind: Kind,
    pub axis: Axis,
    /// The arrays through which one iteration feeds a later one.
    pub carries: Vec<ArrayId>,
    /// Whether LLVM's vectoriser could not take it.
    pub is_ordered: bool,
    pub packs: Vec<Pack>,
}

impl Head {
    pub fn new(kind: Kind, axis: Axis) -> Head {
        Head { kind, axis, carries: Vec::new(), is_ordered: false, packs: Vec::new() }
    }

    pub fn around(self, body: Body) -> Body {
        vec![Node::Loop(self, Rc::new(body))]
    }

    pub fn is_lockstep(&self) -> bool {
        self.kind.is_lockstep()
    }
}

/// A piece with no free counter.
pub struct Leaf {
    pub piece: Piece,
    /// The subscripts of each read and then of the write, in terms of the axes.
    pub subscripts: Vec<Vec<Affine>>,
}

impl Node {
    pub fn leaf(scop: &Scop, piece: &Piece) -> Node {
        let statement = &scop.statements[piece.statement];
        let all = statement.accesses();
        let subscripts =
            all.map(|each| each.subscripts.iter().map(|form| piece.at(form)).collect());
        Node::Leaf(Rc::new(Leaf { piece: piece.clone(), subscripts: subscripts.collect() }))
    }

    pub fn as_leaf(&self) -> Option<&Leaf> {
        if let Node::Leaf(leaf) = self { Some(leaf) } else { None }
    }
}

/// Calls `visit` with each leaf and the loops around it, which start with `around`.
pub fn each_leaf<'a>(
    body: &'a [Node],
    around: &mut Vec<&'a Head>,
    visit: &mut impl FnMut(&'a Leaf, &[&'a Head]),
) {
    for node in body {
        match node {
            Node::Leaf(leaf) => visit(leaf, around),
            Node::Loop(head, inner) => {
                around.push(head);
                each_leaf(inner, around, visit);
                around.pop();
            }
        }
    }
}

/// The plan for a body that lies within loops along these axes.
pub fn steps(scop: &Scop, body: &[Node], around: &[Axis]) -> Vec<Step> {
    let step = |node: &Node| match node {
        Node::Leaf(leaf) => {
            let piece = &leaf.piece;
            let tile = |var: Var| {
                let depth = around.iter().position(|axis| axis.var() == var)?;
                Some(Var::Counter(TILE + depth).into())
            };
            Step::Run(plan::Piece {
                statement: piece.statement,
                within: piece.within.iter().map(|each| replace(each, tile)).collect(),
                at: around.iter().map(|&axis| piece.place(axis).position.clone()).collect(),
            })
        }
        Node::Loop(head, inner) => Step::Loop(plan::Loop {
            kind: head.kind,
            body: steps(scop, inner, &[around, &[head.axis]].concat()),
            private: if head.is_lockstep() { written_scalars(scop, inner) } else { Vec::new() },
            packs: head.packs.clone(),
        }),
    };
    body.iter().map(step).collect()
}

fn written_scalars(scop: &Scop, body: &[Node]) -> Vec<ArrayId> {
    let mut scalars = Vec::new();
    each_leaf(body, &mut Vec::new(), &mut |leaf, _| {
        let array = scop.statements[leaf.piece.statement].write.array;
        if matches!(scop.arrays[array].storage, Storage::Scalar { .. }) && !scalars.contains(&array)
        {
            scalars.push(array);
        }
    });
    scalars
}

/// A line for the log.
pub fn outline(body: &[Node]) -> String {
    let of = |node: &Node| match node {
        Node::Leaf(leaf) => format!("S{}", leaf.piece.statement),
        Node::Loop(head, inner) => format!("{:?}@{}[{}]", head.kind, head.axis.0, outline(inner)),
    };
    body.iter().map(of).join(" ")
}

/// Whether two pieces of one statement lie directly in one loop, which then has to test for each.
pub fn rejoins_pieces(body: &[Node]) -> bool {
    let inner = |node: &Node| matches!(node, Node::Loop(_, inner) if rejoins_pieces(inner));
    let leaves = body.iter().filter_map(Node::as_leaf);
    !leaves.map(|leaf| leaf.piece.statement).all_unique() || body.iter().any(inner)
}

pub fn has_copies(body: &[Node]) -> bool {
    body.iter().any(|node| {
        matches!(node, Node::Loop(head, inner)
            if matches!(head.kind, Kind::Jam(_) | Kind::Lanes { vectors: 2.., .. }) || has_copies(inner))
    })
}
