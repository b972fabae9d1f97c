//! Cache tiles that change what the rest of the search sees: tiles that split the index set, as in a
//! blocked factorisation, and tiles that slide with time.

use super::axis::Slope;
use super::graph::Graph;
use super::piece::Piece;
use super::tree::{Head, rejoins_pieces};
use super::{Best, Scope, Search};
use crate::polyopt::conflict::{counter, effects};
use crate::polyopt::plan::Kind;
use crate::polyopt::solver::{at_most, below, equal, negation};
use crate::scop::{Affine, ArrayId, Var};

const MAX_PIECES: usize = 24;
const MAX_SKEW: i64 = 4;
/// The bytes of a row in a tile of a stencil: long enough for its ends not to matter.
const ROW_BYTES: f64 = 4096.0;

impl Piece {
    /// The part that meets some constraints, in which a counter takes about `extent` values.
    fn part(&self, constraints: &[Affine], depth: usize, extent: f64) -> Piece {
        let mut part = self.clone();
        part.within.extend_from_slice(constraints);
        part.hull.extend_from_slice(constraints);
        part.extents[depth] = part.extents[depth].min(extent);
        part
    }
}

impl Search<'_> {
    /// Offers tiles along one counter. Where another counter is bounded by that one, its values in
    /// the tile are split from those outside, which make a rectangle with few dependences.
    pub(super) fn offer_blocks(
        &self,
        graph: &Graph,
        depth: usize,
        must_split: bool,
        best: &mut Best,
    ) -> Option<()> {
        let positions = self.positions(graph, depth, Slope::Forward)?;
        let lanes = self.lanes(graph).unwrap_or(2);
        let is_deep = graph.pieces[graph.lead()].rank() > 2;
        let size = self.tile_size(if is_deep { (4 * lanes).max(32) } else { (2 * lanes).max(8) });
        let axis = self.new_axis();
        let (first, end) = (Affine::from(axis.var()), &Affine::from(axis.var()) + i64::from(size));
        let mut parts: Vec<(usize, Piece)> = Vec::new();
        for (index, (whole, position)) in graph.pieces.iter().zip(&positions).enumerate() {
            let mut piece = whole.clone();
            let walks = piece.put(axis, position);
            piece.hull.extend([at_most(&first, position), below(position, &end)]);
            let mut pieces = vec![piece];
            for other in whole.free().filter(|&other| Some(other) != walks) {
                let (value, near) = (counter(other), f64::from(size) / 2.0);
                let outside =
                    if self.solver.implies(&[&whole.hull], &at_most(position, &(&value + 1))) {
                        at_most(&end, &value)
                    } else if self.solver.implies(&[&whole.hull], &at_most(&value, &(position + 1)))
                    {
                        below(&value, &first)
                    } else {
                        continue;
                    };
                let sides = [(negation(&outside), near), (outside, f64::MAX)];
                let split = |piece: &Piece| {
                    sides.clone().map(|(side, extent)| piece.part(&[side], other, extent))
                };
                pieces = pieces.iter().flat_map(split).collect();
                pieces.retain(|piece| self.solver.is_feasible(&[&piece.hull]));
            }
            parts.extend(pieces.into_iter().map(|piece| (index, piece)));
        }
        let is_split = parts.len() > graph.pieces.len();
        (parts.len() <= MAX_PIECES && (is_split || !must_split)).then_some(())?;
        let head = Head::new(Kind::Tiles(size), axis);
        let scope = Scope { may_tile: false, may_fuse: is_split, ..best.scope.inside(&head) };
        let body = self.sequence(&graph.divide(parts, &self.solver), &scope)?.body;
        (!rejoins_pieces(&body)).then(|| best.offer(head.around(body)))
    }

    /// Offers to split a single loop at the one iteration that writes a cell which all read.
    pub(super) fn offer_pivot(&self, graph: &Graph, best: &mut Best) -> Option<()> {
        let [piece] = &graph.pieces[..] else { return None };
        let [depth] = piece.free().collect::<Vec<_>>()[..] else { return None };
        let statement = &self.source.scop.statements[piece.statement];
        let moves = |form: &Affine| form.factor(Var::Counter(depth)) != 0;
        let (dimension, written) =
            statement.write.subscripts.iter().enumerate().find(|each| moves(each.1))?;
        let mut reads = statement.reads.iter().filter(|read| read.array == statement.write.array);
        let pivot = &reads.find(|read| !read.subscripts.iter().any(moves))?.subscripts[dimension];
        (piece.within.len() < 2 && self.source.is_exact(written) && self.source.is_exact(pivot))
            .then_some(())?;
        let half = piece.extents[depth] / 2.0;
        let mut parts = vec![
            (0, piece.part(&[below(written, pivot)], depth, half)),
            (0, piece.part(&equal(written, pivot), depth, 1.0)),
            (0, piece.part(&[below(pivot, written)], depth, half)),
        ];
        parts.retain(|part| self.solver.is_feasible(&[&part.1.hull]));
        (parts.len() > 1).then_some(())?;
        let scope = Scope { may_fuse: false, ..best.scope.clone() };
        best.offer(self.sequence(&graph.divide(parts, &self.solver), &scope)?.body);
        Some(())
    }

    /// Offers tiles of space that go through all steps of time, sliding back as far at each step as
    /// the dependences reach. Only the cells that a tile slides onto come from outside the cache.
    pub(super) fn offer_time_tiles(&self, graph: &Graph, best: &mut Best) -> Option<()> {
        let lead = &graph.pieces[graph.lead()];
        let free: Vec<usize> = lead.free().collect();
        let (&time, space) =
            free.split_first().filter(|(_, space)| (1..=3).contains(&space.len()))?;
        let mut grids: Vec<ArrayId> = Vec::new();
        for piece in &graph.pieces {
            (self.source.shared_loops(piece.statement, lead.statement) > time).then_some(())?;
            for (access, writes, _) in effects(&self.source.scop.statements[piece.statement]) {
                let is_timed =
                    access.subscripts.iter().any(|each| each.factor(Var::Counter(time)) != 0);
                (!writes || !is_timed).then_some(())?;
                if access.subscripts.len() >= space.len()
                    && !is_timed
                    && !grids.contains(&access.array)
                {
                    grids.push(access.array);
                }
            }
        }
        let point: f64 = grids.iter().map(|&grid| self.cell_bytes[grid]).sum();
        let row = ROW_BYTES / self.cell_bytes[*grids.first()?];
        let rows = f64::from(self.machine.second_cache)
            / 2.0
            / point
            / row.min(lead.extents[space[space.len() - 1]]);
        let sizes = match space.len() {
            1 => vec![f64::from(self.machine.first_cache) / 2.0 / point],
            2 => vec![rows, row],
            _ => vec![rows.sqrt(), rows.sqrt(), row],
        };
        let (mut tiled, mut scope) =
            (graph.clone(), Scope { may_tile: false, slides: true, ..best.scope.clone() });
        let mut slides = false;
        for (&depth, size) in space.iter().zip(sizes) {
            let skewed = |factor| {
                Some((factor, self.positions(graph, depth, Slope::Skewed { factor, by: time })?))
            };
            let (factor, positions) = (0..=MAX_SKEW).find_map(skewed)?;
            let axis = self.new_axis();
            for (piece, position) in tiled.pieces.iter_mut().zip(&positions) {
                piece.put(axis, position);
            }
            let size =
                if size >= 128.0 { size as u32 / 64 * 64 } else { (size as u32 / 4 * 4).max(8) };
            scope.around.push(Head::new(Kind::Tiles(self.tile_size(size)), axis));
            slides |= factor > 0;
        }
        slides.then_some(())?;
        let body = self.descend(&tiled, time, &scope)?;
        let heads = scope.around.drain(best.scope.around.len()..);
        best.offer(heads.rev().fold(body, |body, head| head.around(body)));
        Some(())
    }
}
