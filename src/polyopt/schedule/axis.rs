//! Finding axes: directions that run through all the pieces of a graph, and could become one loop.

use super::Search;
use super::graph::Graph;
use crate::polyopt::conflict::counter;
use crate::scop::{Affine, Var};

/// How the dependences must lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slope {
    /// None goes backwards, so the axis may be the next loop, or be cut into tiles.
    Forward,
    /// Likewise, once this multiple of the counter at this depth is added to each position.
    Skewed { factor: i64, by: usize },
    /// All stay at one position, so the positions may run at once.
    Level,
}

/// How many candidates one search for an axis may try, for each piece.
const TRIES: usize = 6;
/// How far one piece may be shifted against another.
const MAX_SHIFT: i64 = 16;

/// The second piece must be shifted at least this much more than the first.
type Gap = (usize, usize, i64);

impl Search<'_> {
    /// The position of each piece along an axis that runs through a counter of the graph's lead.
    pub(super) fn positions(
        &self,
        graph: &Graph,
        depth: usize,
        slope: Slope,
    ) -> Option<Vec<Affine>> {
        let order = outwards_from(graph, graph.lead());
        let choices: Vec<_> =
            order.iter().map(|&piece| self.candidates(graph, piece, depth, slope)).collect();
        let mut positions: Vec<Option<Affine>> = vec![None; order.len()];
        let mut next = vec![0; order.len()];
        let mut gaps: Vec<Vec<Gap>> = Vec::new();
        for _ in 0..TRIES * order.len() {
            let (placed, piece) = (gaps.len(), order[gaps.len()]);
            positions[piece] = choices[placed].get(next[placed]).cloned();
            next[placed] += 1;
            if positions[piece].is_none() {
                next[placed] = 0;
                gaps.pop()?;
            } else if let Some(new) = self.gaps(graph, &positions, piece, slope) {
                gaps.push(new);
                match shifts(order.len(), &gaps.concat()) {
                    None => drop(gaps.pop()),
                    Some(shifts) if gaps.len() == order.len() => {
                        return Some(
                            positions
                                .iter()
                                .flatten()
                                .zip(shifts)
                                .map(|(at, by)| at + by)
                                .collect(),
                        );
                    }
                    Some(_) => {}
                }
            }
        }
        None
    }

    /// What the edges between one piece and those with a position demand, if they can be met.
    fn gaps(
        &self,
        graph: &Graph,
        positions: &[Option<Affine>],
        piece: usize,
        slope: Slope,
    ) -> Option<Vec<Gap>> {
        let mut gaps = Vec::new();
        for edge in graph.edges.iter().filter(|edge| edge.source == piece || edge.sink == piece) {
            let (Some(source), Some(sink)) = (&positions[edge.source], &positions[edge.sink])
            else {
                continue;
            };
            let distance = edge.distance(source, sink);
            if slope == Slope::Level || graph.is_tied(edge) {
                edge.is_always_zero(&distance, &self.solver).then_some(())?;
                gaps.extend([(edge.source, edge.sink, 0), (edge.sink, edge.source, 0)]);
            } else if !edge.commutes {
                let backwards = edge.maximum(&-&distance, &self.solver);
                gaps.push((edge.source, edge.sink, backwards.filter(|&by| by <= MAX_SHIFT)?));
            }
        }
        Some(gaps)
    }

    /// The positions to try for a piece, likeliest first. One that lacks the loop, such as the
    /// division that ends an inner product, lies where another of its counters or a subscript says.
    fn candidates(&self, graph: &Graph, index: usize, depth: usize, slope: Slope) -> Vec<Affine> {
        let (piece, lead) = (&graph.pieces[index], &graph.pieces[graph.lead()]);
        let mut depths: Vec<usize> = piece.free().rev().collect();
        if slope != Slope::Level {
            depths.extend(
                (0..piece.counters.len())
                    .rev()
                    .filter(|&each| !piece.free().any(|free| free == each)),
            );
        }
        let is_in_loop = self.source.shared_loops(piece.statement, lead.statement) > depth;
        let is_alike = is_in_loop || piece.counters.len() >= lead.counters.len();
        depths.sort_by_key(|&each| !(is_alike && each == depth));
        let mut found: Vec<Affine> = depths.into_iter().map(counter).collect();
        if slope != Slope::Level {
            let subscripts = self.source.scop.statements[piece.statement].write.subscripts.iter();
            let is_edge = |form: &&Affine| self.source.is_exact(form) && piece.at(form) == **form;
            let edges = subscripts
                .filter(is_edge)
                .filter(|form| piece.free().all(|each| form.factor(Var::Counter(each)) == 0));
            found.extend(edges.cloned());
        }
        if index == graph.lead() {
            found.truncate(1);
        }
        if let Slope::Skewed { factor, by } = slope {
            found.retain(|form| *form != counter(by) && by < piece.counters.len());
            found.iter_mut().for_each(|form| *form = &*form + &(&counter(by) * factor));
        }
        found
    }
}

/// The least shifts that leave all the gaps.
fn shifts(count: usize, gaps: &[Gap]) -> Option<Vec<i64>> {
    let mut shifts = vec![0; count];
    for _ in 0..=count {
        let before = shifts.clone();
        for &(first, second, gap) in gaps {
            shifts[second] = shifts[second].max(shifts[first] + gap);
        }
        if shifts == before {
            return Some(shifts);
        }
    }
    None
}

/// All pieces, each as far as possible after one that it shares a dependence with.
fn outwards_from(graph: &Graph, lead: usize) -> Vec<usize> {
    let mut order = vec![lead];
    while order.len() < graph.pieces.len() {
        let ends = graph.edges.iter().flat_map(|e| [(e.source, e.sink), (e.sink, e.source)]);
        let neighbours = ends.filter(|(near, _)| order.contains(near)).map(|(_, far)| far);
        let next = neighbours.chain(0..graph.pieces.len()).find(|each| !order.contains(each));
        order.extend(next);
    }
    order
}
