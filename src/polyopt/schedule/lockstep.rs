//! Register tiles: running a block of independent iterations of outer loops together, in the lanes
//! of vectors and in jammed copies, while each keeps the order of its own operations.

use itertools::Itertools;

use super::axis::Slope;
use super::cost::Motion;
use super::graph::{Edge, Graph};
use super::piece::Axis;
use super::tree::{Body, Head, Leaf, Node, each_leaf};
use super::{Best, Scope, Search};
use crate::polyopt::conflict::{SINK, all_zero, at_sink, counter};
use crate::polyopt::plan::{Kind, PACK_BYTES, Pack};
use crate::scop::{Access, Affine, Conjunction, Expr, Storage, Var};

/// The jammed copies and the vectors of the blocks to try.
const SHAPES: &[(u32, u32)] =
    &[(1, 1), (1, 2), (1, 4), (1, 8), (4, 1), (4, 2), (5, 2), (6, 2), (4, 4), (6, 4)];
/// The jammed copies to try without vectors.
const SCALAR_SHAPES: [u32; 2] = [4, 8];
/// A packed panel of this many rows is deep enough to hide loading and storing the accumulators,
const PANEL_ROWS: u32 = 168;
/// and it takes this many uses to hide the copying.
const LEAST_STRIP: u32 = 240;
/// How many rows go through neighbouring sweeps together.
const JAMMED_ROWS: u32 = 4;
/// How many rows a loop takes together when it sweeps along them.
const SWEPT_ROWS: u32 = 8;

/// The parts of a register tile, outermost first.
struct Tile<'a> {
    outer: Vec<Axis>,
    jam: Option<Head>,
    lanes: Option<Head>,
    inner: &'a Body,
}

impl Tile<'_> {
    /// The loops, with `middle` between the outer ones and the block.
    fn with(&self, middle: impl IntoIterator<Item = Head>) -> Body {
        let outer = self.outer.iter().map(|&axis| Head::new(Kind::Serial, axis));
        let heads: Vec<Head> =
            outer.chain(middle).chain(self.jam.clone()).chain(self.lanes.clone()).collect();
        heads.into_iter().rev().fold(self.inner.clone(), |body, head| head.around(body))
    }
}

impl Search<'_> {
    /// The lanes that a vector has for these pieces, if there can be vectors.
    pub(super) fn lanes(&self, graph: &Graph) -> Option<u32> {
        let mut sizes = graph.pieces.iter().map(|piece| self.efforts[piece.statement].widest);
        let widest = sizes.try_fold(1, |widest, size| Some(size?.max(widest)))?;
        Some(self.machine.vector_bytes / widest).filter(|&lanes| lanes > 1)
    }

    /// Offers register tiles over the axes that carry no dependence. Says whether there are any.
    pub(super) fn offer_register_tiles(&self, graph: &Graph, best: &mut Best) -> bool {
        let (mut rest, mut axes) = (graph.clone(), Vec::new());
        for depth in graph.pieces[graph.lead()].free() {
            let is_free = rest.pieces[rest.lead()].free().any(|each| each == depth);
            if is_free && let Some(positions) = self.positions(&rest, depth, Slope::Level) {
                axes.push(self.new_axis());
                rest = rest.fix(axes[axes.len() - 1], &positions, &self.solver);
            }
        }
        let Some(inner) = (!axes.is_empty()).then(|| self.as_written(&rest)).flatten() else {
            return false;
        };
        let tile = |jam: Option<Head>, lanes: Option<Head>| {
            let is_outer = |axis: &Axis| jam.iter().chain(&lanes).all(|head| head.axis != *axis);
            Tile {
                outer: axes.iter().copied().filter(is_outer).collect(),
                jam,
                lanes,
                inner: &inner,
            }
        };
        if !self.run_together(&inner) {
            return true;
        }
        let has_loops = inner.iter().any(|node| node.as_leaf().is_none());
        let is_jammed = best.scope.around.iter().any(Head::is_lockstep);
        let may_jam = !is_jammed && (has_loops || self.rereads(graph));
        for &axis in axes.iter().rev().take(3) {
            for copies in SCALAR_SHAPES.into_iter().filter(|_| has_loops && may_jam) {
                best.offer(tile(Some(Head::new(Kind::Jam(copies), axis)), None).with([]));
            }
            let Some(lanes) = self.lanes(graph).filter(|_| self.writes_apart(&inner, axis)) else {
                continue;
            };
            let others = axes.iter().rev().take(3).filter(|&&other| other != axis && may_jam);
            for jam in others.map(Some).chain([None]) {
                let packs = jam.map_or(Vec::new(), |&jam| self.packs(&inner, axis, jam));
                for &(copies, vectors) in
                    SHAPES.iter().filter(|shape| (shape.0 > 1) == jam.is_some())
                {
                    let copies_in_all = if is_jammed { JAMMED_ROWS } else { copies };
                    let spare = u32::from(copies_in_all == 1) * 8;
                    if (copies_in_all + 1) * vectors + 1 < self.machine.vector_registers + spare {
                        let jam = jam.map(|&jam| Head::new(Kind::Jam(copies), jam));
                        let lanes = Head::new(Kind::Lanes { lanes, vectors }, axis);
                        self.offer_with_cache_tiles(&tile(jam, Some(lanes)), &packs, best);
                    }
                }
            }
        }
        true
    }

    /// Whether a body has more than a sliver in which all its statements run, for only there is a
    /// register tile fast.
    fn run_together(&self, body: &Body) -> bool {
        let mut hulls: Vec<Conjunction> = Vec::new();
        each_leaf(body, &mut Vec::new(), &mut |Leaf { piece, .. }, _| {
            let narrower = |bound: &Affine| {
                let counters = bound.vars().filter(|var| matches!(var, Var::Counter(..SINK)));
                &piece.at(bound) + if counters.count() > 1 { -1 } else { 0 }
            };
            if piece.places.iter().rev().take(2).all(|place| place.walks.is_some()) {
                hulls.push(piece.hull.iter().map(narrower).collect());
            }
        });
        hulls.retain(|hull| self.solver.is_feasible(&[hull]));
        hulls.len() < 2 || self.solver.is_feasible(&[&hulls.concat()])
    }

    /// Whether each position along an axis writes cells of its own, as lanes must.
    fn writes_apart(&self, body: &Body, axis: Axis) -> bool {
        let mut are_apart = true;
        each_leaf(body, &mut Vec::new(), &mut |leaf, _| {
            let write = &self.source.scop.statements[leaf.piece.statement].write;
            let subscripts = leaf.subscripts.last().filter(|subscripts| !subscripts.is_empty());
            are_apart &= leaf.piece.place(axis).walks.is_none()
                || subscripts.is_none_or(|at| self.motion(write, at, axis) != Motion::Still);
        });
        are_apart
    }

    /// Whether a statement reads an array more than once, as a stencil does.
    fn rereads(&self, graph: &Graph) -> bool {
        graph.pieces.iter().any(|piece| {
            let reads = &self.source.scop.statements[piece.statement].reads;
            !reads.iter().map(|read| read.array).all_unique()
        })
    }

    /// Offers to take a few rows through each of several sweeps, where a sweep needs only the rows
    /// of earlier ones.
    pub(super) fn offer_jammed_sweeps(&self, graph: &Graph, best: &mut Best) -> Option<()> {
        let [outer, _] = graph.pieces[graph.lead()].free().collect_array()?;
        let rows = self.positions(graph, outer, Slope::Forward)?;
        let head = Head::new(Kind::Jam(JAMMED_ROWS), self.new_axis());
        let inner = graph.fix(head.axis, &rows, &self.solver);
        let sweeps = inner.components();
        let sweep = |piece| sweeps.iter().position(|sweep| sweep.contains(&piece));
        let is_kept = |edge: &Edge| {
            let distance = edge.distance(&rows[edge.source], &rows[edge.sink]);
            !self.source.scop.arrays[edge.array].dimensions.is_empty()
                && (sweep(edge.source) < sweep(edge.sink)
                    || edge.is_always_zero(&distance, &self.solver))
        };
        (sweeps.len() > 1 && self.rereads(graph) && graph.edges.iter().all(is_kept))
            .then_some(())?;
        let scope = Scope { may_fuse: false, may_tile: false, ..best.scope.inside(&head) };
        best.offer(head.around(self.sequence(&inner, &scope)?.body));
        Some(())
    }

    fn offer_with_cache_tiles(&self, tile: &Tile, packs: &[Pack], best: &mut Best) {
        best.offer(tile.with([]));
        let (Some((inner, leaves)), Some(lanes)) = (self.only_loop(tile.inner), &tile.lanes) else {
            return;
        };
        let tiles = |size: u32| Head::new(Kind::Tiles(size), inner.axis);
        let is_transposed = leaves.iter().any(|leaf| {
            let statement = &self.source.scop.statements[leaf.piece.statement];
            let mut all = statement.accesses().zip(&leaf.subscripts);
            all.any(|(access, at)| self.motion(access, at, lanes.axis) == Motion::Strided)
        });
        if tile.jam.is_none() && !is_transposed {
            best.offer(tile.with([tiles(self.tile_size(SWEPT_ROWS))]));
        }
        let cell = |pack: &Pack| {
            self.cell_bytes[self.source.scop.statements[pack.statement].reads[pack.read].array]
                as u64
        };
        let row = packs.iter().map(cell).sum::<u64>() * u64::from(lanes.kind.block());
        let room = PACK_BYTES.min(u64::from(self.machine.first_cache) * 2 / 3);
        let Some(rows) = room.checked_div(row).filter(|&rows| rows >= 8) else { return };
        // Narrow blocks lie side by side in a panel, so that copying it reads whole cache lines.
        let blocks = (rows as u32 / PANEL_ROWS).max(1);
        let rows =
            self.tile_size(rows as u32 / blocks / 8 * 8).min((PACK_BYTES / row) as u32 / blocks);
        let is_tiled = |head: &Head| {
            let is_small = matches!(head.kind, Kind::Tiles(size) if size <= rows);
            let position = |leaf: &'_ Leaf, axis| leaf.piece.place(axis).position.clone();
            is_small
                && leaves.iter().all(|leaf| position(leaf, head.axis) == position(leaf, inner.axis))
        };
        let depth = (!best.scope.around.iter().any(is_tiled)).then(|| tiles(rows));
        let panel = Head {
            packs: packs.to_vec(),
            ..Head::new(Kind::Tiles(blocks * lanes.kind.block()), lanes.axis)
        };
        // The other operands of these rows stay in the second cache from one panel to the next.
        let strip = tile.jam.as_ref().filter(|_| depth.is_some()).and_then(|jam| {
            let row_bytes = u64::from(rows) * row / u64::from(lanes.kind.block());
            let size = (u64::from(self.machine.second_cache) * 3 / 8 / row_bytes) as u32;
            let size = size.max(LEAST_STRIP).next_multiple_of(jam.kind.block());
            let size = self.tile_size(size);
            let is_longer = |Leaf { piece, .. }: &&Leaf| {
                piece.place(jam.axis).walks.is_some_and(|depth| piece.extents[depth] > size.into())
            };
            leaves.iter().any(is_longer).then(|| Head::new(Kind::Tiles(size), jam.axis))
        });
        best.offer(tile.with(depth.into_iter().chain(strip).chain([panel])));
    }

    /// The loop that is all of a body, if it holds no other and may be cut into tiles.
    fn only_loop<'b>(&self, body: &'b Body) -> Option<(&'b Head, Vec<&'b Leaf>)> {
        let [Node::Loop(head, inner)] = &body[..] else { return None };
        let leaves: Vec<&Leaf> = inner.iter().map(Node::as_leaf).collect::<Option<_>>()?;
        let lasts_one_iteration = |leaf: &&Leaf| {
            let statement = &self.source.scop.statements[leaf.piece.statement];
            let array = statement.write.array;
            !statement.write.subscripts.is_empty()
                || self.source.private_depth(array) >= statement.depth
        };
        leaves.iter().all(lasts_one_iteration).then_some((head, leaves))
    }

    /// The reads that all jammed copies share, and that a copy on the stack could serve.
    fn packs(&self, body: &Body, lanes: Axis, jam: Axis) -> Vec<Pack> {
        let Some((inner, leaves)) = self.only_loop(body) else { return Vec::new() };
        let statements = &self.source.scop.statements;
        let is_written = |reader: &Leaf, read: &Access| {
            leaves.iter().any(|writer| {
                let write = &statements[writer.piece.statement].write;
                write.array == read.array && {
                    let hull: Conjunction = writer.piece.hull.iter().map(at_sink).collect();
                    let meet = all_zero(&self.source.differences(read, write));
                    self.solver.is_feasible(&[&reader.piece.hull, &hull, &meet])
                }
            })
        };
        let mut packs = Vec::new();
        for leaf in &leaves {
            let id = leaf.piece.statement;
            let statement = &statements[id];
            let is_conditional = statement.guard.is_some()
                || self.efforts[id].is_irregular
                || statement.exprs.iter().any(|each| matches!(each, Expr::Choice(..)));
            for (index, (read, subscripts)) in
                statement.reads.iter().zip(&leaf.subscripts).enumerate()
            {
                let moves = |axis| self.motion(read, subscripts, axis) != Motion::Still;
                let is_memory = matches!(
                    self.source.scop.arrays[read.array].storage,
                    Storage::Memory { .. } | Storage::Rows { .. }
                );
                let pack = Pack { statement: id, read: index };
                if is_memory
                    && !is_conditional
                    && moves(lanes)
                    && moves(inner.axis)
                    && !moves(jam)
                    && !is_written(leaf, read)
                    && !packs.contains(&pack)
                {
                    packs.push(pack);
                }
            }
        }
        packs
    }

    /// Offers to run rows that depend on each other together, each a few steps behind the one before.
    pub(super) fn offer_wavefronts(&self, graph: &Graph, best: &mut Best) -> Option<()> {
        let [outer, inner] = graph.pieces[graph.lead()].free().collect::<Vec<_>>()[..] else {
            return None;
        };
        let rows = self.positions(graph, outer, Slope::Forward)?;
        rows.iter().all(|position| *position == counter(outer)).then_some(())?;
        let is_level = |edge: &Edge| {
            edge.is_always_zero(&edge.distance(&rows[edge.source], &rows[edge.sink]), &self.solver)
        };
        // What starts or ends a row stays outside the loop along it.
        let is_deep = |piece: &usize| graph.pieces[*piece].rank() == 2;
        let all = 0..graph.pieces.len();
        let (deep, ends): (Vec<_>, Vec<_>) = all.partition(is_deep);
        let (before, after): (Vec<_>, Vec<_>) = ends.iter().partition(|&&piece| piece < deep[0]);
        let is_apart = |edge: &Edge| is_deep(&edge.source) && is_deep(&edge.sink) || is_level(edge);
        let is_in_order = after.first().is_none_or(|first| deep.last() < Some(first));
        (is_in_order && graph.edges.iter().all(is_apart)).then_some(())?;
        // Each row has its own scalars, so those only ask that the statements are not shifted.
        let mut shared = graph.part(&deep);
        let is_tied = shared.edges.iter().any(|edge| shared.is_tied(edge));
        shared.edges = shared.edges.iter().filter(|edge| !shared.is_tied(edge)).cloned().collect();
        let (row, front) = (self.new_axis(), self.new_axis());
        let fronts = (0..4).find_map(|factor| {
            let fronts = self.positions(&shared, inner, Slope::Skewed { factor, by: outer })?;
            let is_free = shared.fix(front, &fronts, &self.solver).edges.iter().all(is_level);
            (is_free && (!is_tied || fronts.iter().all_equal())).then_some(fronts)
        })?;
        let one_row = graph.fix(row, &rows, &self.solver);
        let (head, point) = self.enter(&one_row.part(&deep), &fronts);
        let [before, after] = [before, after].map(|ends| self.as_written(&one_row.part(&ends)));
        let body = [before?, head.around(self.as_written(&point)?), after?].concat();
        for copies in [4, 6] {
            best.offer(Head::new(Kind::Jam(copies), row).around(body.clone()));
        }
        let lanes = self.lanes(graph).filter(|&lanes| lanes >= 4)?;
        for vectors in [1, 2] {
            best.offer(Head::new(Kind::Lanes { lanes, vectors }, row).around(body.clone()));
        }
        Some(())
    }
}
