//! Integer and pointer arithmetic as a graph, which holds both the program's and proposed code.

use std::num::NonZeroU32;
use std::ops::Index;

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::order::Position;
use super::polynomial::Polynomial;
use crate::llvm::{Opcode, Type, Value};

/// A node's operands have lower numbers than it has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct NodeId(NonZeroU32);

impl NodeId {
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// In `Add`, `Sub` and `Plus` the first operand may be a pointer; the second then counts bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Expr {
    /// A value that is not looked into.
    Atom(Value),
    Number(i128),
    /// `SExt`, `ZExt` or `Trunc`.
    Cast(Opcode, NodeId),
    Add(NodeId, NodeId),
    Sub(NodeId, NodeId),
    Mul(NodeId, NodeId),
    Plus(NodeId, i128),
    Times(NodeId, i128),
}

pub type Operands = SmallVec<[NodeId; 2]>;

impl Expr {
    pub fn operands(self) -> Operands {
        match self {
            Expr::Atom(_) | Expr::Number(_) => Operands::new(),
            Expr::Cast(_, a) | Expr::Plus(a, _) | Expr::Times(a, _) => smallvec![a],
            Expr::Add(a, b) | Expr::Sub(a, b) | Expr::Mul(a, b) => smallvec![a, b],
        }
    }

    pub fn map_operands(self, mut map: impl FnMut(NodeId) -> NodeId) -> Self {
        match self {
            Expr::Atom(_) | Expr::Number(_) => self,
            Expr::Cast(cast, a) => Expr::Cast(cast, map(a)),
            Expr::Add(a, b) => Expr::Add(map(a), map(b)),
            Expr::Sub(a, b) => Expr::Sub(map(a), map(b)),
            Expr::Mul(a, b) => Expr::Mul(map(a), map(b)),
            Expr::Plus(a, number) => Expr::Plus(map(a), number),
            Expr::Times(a, number) => Expr::Times(map(a), number),
        }
    }
}

/// What a node computes. Nodes with equal operations are equal, unless one is poison.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Operation {
    pub expr: Expr,
    pub ty: Type,
}

impl Operation {
    /// Puts the operands of a commutative operation in order.
    pub fn new(expr: Expr, ty: Type) -> Self {
        let expr = match expr {
            Expr::Add(a, b) if b < a && !ty.is_pointer() => Expr::Add(b, a),
            Expr::Mul(a, b) if b < a => Expr::Mul(b, a),
            _ => expr,
        };
        Self { expr, ty }
    }
}

pub struct Node {
    pub expr: Expr,
    pub ty: Type,
    /// For a pointer, the width of its index.
    pub bits: u32,
    /// The instruction that computes it. Atoms, the steps within a GEP, and proposals have none.
    pub position: Option<Position>,
}

impl Node {
    pub fn operation(&self) -> Operation {
        Operation { expr: self.expr, ty: self.ty }
    }
}

/// What is known about a node of the program. It holds unless the node is poison.
pub struct Meaning {
    /// Every atom that the node depends on is in it: none has cancelled out.
    pub polynomial: Polynomial,
    /// For a cast, the same value with the cast applied to the atoms instead.
    pub distributed: Option<NodeId>,
    /// How many nodes it has, written out as a tree.
    pub size: u32,
}

/// The program's nodes come first, and only they have meanings.
#[derive(Default)]
pub struct Graph {
    nodes: Vec<Node>,
    meanings: Vec<Meaning>,
}

impl Graph {
    pub fn next_id(&self) -> NodeId {
        NodeId(NonZeroU32::MIN.saturating_add(self.nodes.len() as u32))
    }

    pub fn add_known(&mut self, node: Node, meaning: Meaning) -> NodeId {
        debug_assert_eq!(self.nodes.len(), self.meanings.len());
        self.meanings.push(meaning);
        self.add(node)
    }

    pub fn add(&mut self, node: Node) -> NodeId {
        let id = self.next_id();
        self.nodes.push(node);
        id
    }

    /// Forgets the proposals from `first` on.
    pub fn truncate(&mut self, first: NodeId) {
        self.nodes.truncate(first.index());
    }

    pub fn meaning(&self, id: NodeId) -> &Meaning {
        &self.meanings[id.index()]
    }

    pub fn polynomial(&self, id: NodeId) -> &Polynomial {
        &self.meaning(id).polynomial
    }

    /// The position of a node that is an instruction.
    pub fn position(&self, id: NodeId) -> Position {
        self[id].position.expect("the node is an instruction")
    }

    /// `starts`, and the operands of each node found for which `descend` holds.
    pub fn reachable(
        &self,
        starts: impl IntoIterator<Item = NodeId>,
        descend: impl Fn(NodeId) -> bool,
    ) -> Vec<NodeId> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending: Vec<NodeId> = starts.into_iter().collect();
        while let Some(node) = pending.pop() {
            if seen.insert(node) {
                found.push(node);
                pending.extend(self[node].expr.operands().into_iter().filter(|_| descend(node)));
            }
        }
        found
    }

    /// Splits a node into another and the constant that it adds to that one.
    pub fn peel_constant(&self, mut id: NodeId) -> (NodeId, i128) {
        let mut constant = 0i128;
        while let Expr::Plus(inner, number) = self[id].expr {
            (id, constant) = (inner, constant.wrapping_add(number));
        }
        (id, constant)
    }

    pub fn peel_casts(&self, mut id: NodeId) -> NodeId {
        while let Expr::Cast(_, inner) = self[id].expr {
            id = inner;
        }
        id
    }

    /// Splits a node into another and the constant that it multiplies that one by. A shift of a
    /// multiply is not split further: the shift may be free, and the product may have other uses.
    pub fn peel_factor(&self, mut id: NodeId) -> (NodeId, i128) {
        let is_shift = |number: i128| number.count_ones() == 1;
        let mut factor = 1i128;
        // A truncation costs nothing, and a back end multiplies its operand's factor in.
        let untruncated = |id: NodeId| match self[id].expr {
            Expr::Cast(Opcode::Trunc, wide) => self[wide].expr,
            expr => expr,
        };
        while let Expr::Times(inner, number) = untruncated(id)
            && (factor == 1 || is_shift(number) || !is_shift(factor))
        {
            (id, factor) = (inner, factor.wrapping_mul(number));
        }
        (id, factor)
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}
