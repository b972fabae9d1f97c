//! A family's members, sorted into *rows*: those that differ only by a constant share one.

use rustc_hash::FxHashMap;

use super::bases::Neighbours;
use super::cone::Cone;
use super::graph::{Graph, NodeId};
use super::order::{Order, Position};
use super::polynomial::Polynomial;

pub struct Member {
    pub node: NodeId,
    pub row: usize,
}

/// Members and rows are in program order. All lists but `members` are indexed by row.
pub struct Rows {
    pub members: Vec<Member>,
    /// Without constants.
    pub sums: Vec<Polynomial>,
    pub least_constants: Vec<i128>,
    pub first_members: Vec<usize>,
    /// The last place that comes before all of a row's members.
    pub heads: Vec<Position>,
    pub neighbours: Neighbours,
}

impl Rows {
    pub fn new(graph: &Graph, order: &Order, cone: &Cone, nodes: &[NodeId]) -> Self {
        let (mut members, mut sums, mut first_members) = (Vec::new(), Vec::new(), Vec::new());
        let (mut least_constants, mut heads) = (Vec::new(), Vec::new());
        let mut rows = FxHashMap::default();
        for (index, &node) in nodes.iter().enumerate() {
            let (polynomial, position) = (graph.polynomial(node), graph.position(node));
            let row = *rows.entry(polynomial.terms()).or_insert_with(|| {
                sums.push(polynomial.with_constant(0));
                least_constants.push(polynomial.constant());
                first_members.push(index);
                heads.push(position);
                sums.len() - 1
            });
            least_constants[row] = least_constants[row].min(polynomial.constant());
            heads[row] = order.meet(heads[row], position);
            members.push(Member { node, row });
        }
        let neighbours = Neighbours::new(&sums, |sum| cone.find_value(sum).is_some());
        Self { members, sums, least_constants, first_members, heads, neighbours }
    }

    /// The first row with the fewest terms: the centre of a stencil.
    pub fn simplest(&self) -> usize {
        (0..self.sums.len()).min_by_key(|&row| self.sums[row].terms().len()).unwrap_or(0)
    }
}
