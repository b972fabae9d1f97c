//! The search for a schedule.
//!
//! It works from the outside in, on a graph of pieces and dependences. The graph falls into strongly
//! connected components, which run one after another unless fusing neighbours is cheaper. For each,
//! a few kinds of outer loop are tried, and the cost model picks one:
//!
//! - a plain loop along one counter, with the search repeated inside;
//! - a register tile over the counters that carry no dependence ([`lockstep`]);
//! - tiles that split the index set or slide with time ([`tiling`]), with the search repeated.

mod axis;
mod cost;
mod effort;
mod graph;
mod lockstep;
mod piece;
mod size;
mod tiling;
mod tree;

use std::cell::Cell;

use axis::Slope;
use effort::Effort;
use graph::Graph;
use piece::{Axis, Piece};
use tree::{Body, Head, Node};

use super::conflict::{Source, counter, effects, touches};
use super::machine::Machine;
use super::plan::{Kind, Plan};
use super::solver::Solver;
use super::verdict::{Declined, Dependence};
use crate::llvm::Layout;
use crate::scop::{Affine, Array, Statement};

const MAX_EDGES: usize = 600;
/// After this much work the search takes the first choice everywhere, and after twice as much it
/// gives up. The unit is a constraint handled by the solver.
const WORK: u64 = 1_500_000;
/// The work that weighing one leaf counts as.
const WORK_PER_LEAF: u64 = 60;
/// A schedule within this factor of the time that its arithmetic takes is not worth improving.
const GOOD_ENOUGH: f64 = 1.7;

/// The best schedule that was found.
pub struct Schedule {
    pub plan: Plan,
    /// The cycles that the cost model expects of the original loops, and of the plan.
    pub cycles_before: f64,
    pub cycles_after: f64,
    /// A dependence that keeps the busiest innermost loop of the source in order.
    pub obstacle: Option<Dependence>,
}

impl Schedule {
    pub fn gain(&self) -> f64 {
        self.cycles_before / self.cycles_after
    }
}

/// `forced_tile` is the size of every cache tile, if it is not to be chosen.
pub fn search(
    source: &Source,
    layout: Layout,
    machine: Machine,
    forced_tile: Option<u32>,
) -> Result<Schedule, Declined> {
    let (scop, solver) = (source.scop, Solver::default());
    let pieces: Vec<_> = (0..scop.statements.len())
        .filter_map(|id| size::whole_piece(source, id, &solver))
        .collect();
    if pieces.is_empty() {
        return Err(Declined::Small);
    }
    let graph = Graph::new(source, pieces, &solver, MAX_EDGES).ok_or(Declined::TooComplex)?;
    let effort = |statement: &Statement| {
        let is_convex = matches!(&statement.domain.0[..], [part] if part.iter().all(|each| source.is_exact(each)));
        Effort::of(scop, statement, layout, !is_convex)
    };
    let cell_size = |array: &Array| layout.alloc_size(array.element).unwrap_or(8) as i64;
    let is_dense = |array: &Array| {
        array
            .dimensions
            .last()
            .is_some_and(|last| last.stride.as_constant() == Some(cell_size(array)))
    };
    let mut search = Search {
        source,
        machine,
        forced_tile,
        solver,
        efforts: scop.statements.iter().map(effort).collect(),
        cell_bytes: scop.arrays.iter().map(|array| cell_size(array).max(1) as f64).collect(),
        is_dense: scop.arrays.iter().map(is_dense).collect(),
        cycles_per_copy: 0.0,
        axes: Cell::new(0),
        weighed: Cell::new(0),
    };
    search.cycles_per_copy = search.ideal(&graph) * 1e-3;
    let original = search.as_written(&graph).ok_or(Declined::TooComplex)?;
    let scope = Scope { around: Vec::new(), may_tile: true, may_fuse: true, slides: false };
    let best = search.sequence(&graph, &scope).ok_or(Declined::TooComplex)?;
    log::debug!("the search took {} units of work", search.work());
    let cycles_before = search.cost(&[], &original);
    let worthwhile = search.worthwhile(&graph, &best.body, cycles_before, best.cost);
    Ok(Schedule {
        plan: Plan { body: tree::steps(scop, &best.body, &[]), worthwhile },
        cycles_before,
        cycles_after: best.cost,
        obstacle: search.obstacle(&graph),
    })
}

struct Search<'a> {
    source: &'a Source<'a>,
    machine: Machine,
    forced_tile: Option<u32>,
    solver: Solver,
    /// By statement.
    efforts: Vec<Effort>,
    /// By array: the size of a cell, and whether those of a row adjoin.
    cell_bytes: Vec<f64>,
    is_dense: Vec<bool>,
    /// What one more copy of a statement must save to be worth its size and its compile time.
    cycles_per_copy: f64,
    axes: Cell<usize>,
    weighed: Cell<u64>,
}

/// Where in the tree the search is.
#[derive(Clone)]
struct Scope {
    around: Vec<Head>,
    may_tile: bool,
    may_fuse: bool,
    /// Whether it is within tiles that slide with time.
    slides: bool,
}

impl Scope {
    fn inside(&self, head: &Head) -> Scope {
        Scope { around: self.around.iter().chain([head]).cloned().collect(), ..*self }
    }
}

struct Choice {
    body: Body,
    cost: f64,
}

/// The cheapest of the bodies that were offered for one place.
struct Best<'a> {
    search: &'a Search<'a>,
    scope: &'a Scope,
    choice: Option<Choice>,
}

impl Best<'_> {
    fn offer(&mut self, body: Body) {
        if !self.search.machine.may_unroll && tree::has_copies(&body) {
            return;
        }
        let cost = self.search.cost(&self.scope.around, &body);
        log::trace!("{cost:.3e} {}", tree::outline(&body));
        if cost < self.cost() {
            self.choice = Some(Choice { body, cost });
        }
    }

    fn cost(&self) -> f64 {
        self.choice.as_ref().map_or(f64::INFINITY, |choice| choice.cost)
    }
}

impl Search<'_> {
    /// The best way to run a graph, as a sequence of nests.
    fn sequence(&self, graph: &Graph, scope: &Scope) -> Option<Choice> {
        let mut nests: Vec<(Vec<usize>, Choice)> = Vec::new();
        for members in graph.components() {
            let alone = self.nest(&graph.part(&members), scope, false)?;
            if let Some((earlier, apart)) = nests.last_mut()
                && scope.may_fuse
                && self.work() < WORK
                && self.share_data(graph, earlier, &members)
            {
                let both = [&earlier[..], &members].concat();
                let separate = self.cost(&scope.around, &[&apart.body[..], &alone.body].concat());
                if let Some(fused) =
                    self.nest(&graph.part(&both), scope, true).filter(|fused| fused.cost < separate)
                {
                    (*earlier, *apart) = (both, fused);
                    continue;
                }
            }
            nests.push((members, alone));
        }
        let body: Body = nests.into_iter().flat_map(|nest| nest.1.body).collect();
        Some(Choice { cost: self.cost(&scope.around, &body), body })
    }

    /// Whether two groups of pieces are both loops, and touch the same array.
    fn share_data(&self, graph: &Graph, a: &[usize], b: &[usize]) -> bool {
        let loops = |group: &[usize]| -> Vec<_> {
            let pieces =
                group.iter().map(|&index| &graph.pieces[index]).filter(|piece| piece.rank() > 0);
            pieces.map(|piece| &self.source.scop.statements[piece.statement]).collect()
        };
        let others = loops(b);
        let mut arrays = loops(a).into_iter().flat_map(effects).map(|each| each.0.array);
        arrays.any(|array| others.iter().any(|other| touches(other, array)))
    }

    /// The best way to run a graph under one outer loop. `is_fusion` says that it need not be.
    fn nest(&self, graph: &Graph, scope: &Scope, is_fusion: bool) -> Option<Choice> {
        let mut best = Best { search: self, scope, choice: None };
        let counters: Vec<usize> = graph.pieces[graph.lead()].free().collect();
        if counters.is_empty() || self.work() > WORK {
            best.offer(self.as_written(graph)?);
            return best.choice;
        }
        let ideal = self.ideal(graph);
        let enough = GOOD_ENOUGH * ideal + 20.0 * self.cycles_per_copy;
        // Sweeps that slide by different amounts would end at different points of a shared block.
        let may_share_blocks = !(is_fusion && scope.slides);
        let is_parallel = may_share_blocks && self.offer_register_tiles(graph, &mut best);
        if is_fusion {
            self.offer_jammed_sweeps(graph, &mut best);
        }
        if !may_share_blocks && counters.len() == 1 {
            return None;
        }
        if !is_parallel {
            self.offer_pivot(graph, &mut best);
            self.offer_wavefronts(graph, &mut best);
        }
        if scope.may_tile && counters.len() > 1 && best.cost() > enough {
            if !is_fusion {
                self.offer_time_tiles(graph, &mut best);
            }
            for &depth in counters.iter().rev().take(3) {
                let fuses = is_fusion && counters.len() == 2 && depth == counters[0];
                if best.cost() > enough && (fuses || !is_fusion) {
                    self.offer_blocks(graph, depth, !fuses, &mut best);
                }
            }
        }
        let mut tries = if is_fusion || is_parallel || counters.len() > 3 { 1 } else { 3 };
        for &depth in &counters {
            if tries > 0
                && best.cost() > enough
                && let Some(body) = self.descend(graph, depth, scope)
            {
                best.offer(body);
                tries -= 1;
            }
        }
        best.choice
    }

    /// A plain loop along a counter of the graph's lead, and the best of what may be inside.
    fn descend(&self, graph: &Graph, depth: usize, scope: &Scope) -> Option<Body> {
        let (head, inner) = self.enter(graph, &self.positions(graph, depth, Slope::Forward)?);
        let body = self.sequence(&inner, &scope.inside(&head))?.body;
        Some(head.around(body))
    }

    /// A plain loop along these positions, and the graph of one iteration.
    fn enter(&self, graph: &Graph, positions: &[Affine]) -> (Head, Graph) {
        let mut head = Head::new(Kind::Serial, self.new_axis());
        let inner = graph.fix(head.axis, positions, &self.solver);
        let is_direct = |piece: usize| inner.pieces[piece].rank() == 0;
        head.is_ordered = !(0..inner.pieces.len()).all(is_direct);
        for edge in graph.edges.iter().filter(|edge| edge.is_flow && edge.source >= edge.sink) {
            let distance = || edge.distance(&positions[edge.source], &positions[edge.sink]);
            if is_direct(edge.source)
                && is_direct(edge.sink)
                && !edge.is_always_zero(&distance(), &self.solver)
            {
                head.carries.push(edge.array);
                head.is_ordered |= !edge.commutes;
            }
        }
        (head, inner)
    }

    /// The loops that are nearest to those of the source.
    fn as_written(&self, graph: &Graph) -> Option<Body> {
        (self.work() < 2 * WORK).then_some(())?;
        let outermost = |members: &Vec<usize>| {
            let piece = members
                .iter()
                .map(|&index| &graph.pieces[index])
                .max_by_key(|piece| piece.rank())?;
            Some(self.source.loops[piece.statement][piece.free().next()?])
        };
        let components = graph.components();
        let mut body = Body::new();
        for group in
            components.chunk_by(|a, b| outermost(a).is_some() && outermost(a) == outermost(b))
        {
            let mut members = group.concat();
            members.sort_unstable();
            let part = graph.part(&members);
            if outermost(&members).is_none() {
                let [piece] = &part.pieces[..] else { return None };
                body.push(Node::leaf(self.source.scop, piece));
                continue;
            }
            let mut counters = part.pieces[part.lead()].free();
            let positions =
                counters.find_map(|depth| self.positions(&part, depth, Slope::Forward))?;
            let (head, inner) = self.enter(&part, &positions);
            body.extend(head.around(self.as_written(&inner)?));
        }
        Some(body)
    }

    /// The cycles that the arithmetic alone would take, in full vectors.
    fn ideal(&self, graph: &Graph) -> f64 {
        let lanes = f64::from(self.lanes(graph).unwrap_or(1));
        let each = |piece: &Piece| {
            let effort = &self.efforts[piece.statement];
            piece.volume() * (effort.vector.max(0.5) / lanes + effort.per_lane)
        };
        graph.pieces.iter().map(each).sum()
    }

    fn obstacle(&self, graph: &Graph) -> Option<Dependence> {
        let lead = graph.lead();
        let depth = graph.pieces[lead].free().next_back()?;
        let inner = counter(depth);
        let is_inside = |piece: usize| {
            self.source.shared_loops(graph.pieces[piece].statement, graph.pieces[lead].statement)
                > depth
        };
        let edge = graph.edges.iter().find(|edge| {
            let is_level =
                |form: &Affine| edge.is_always_zero(&edge.distance(form, form), &self.solver);
            is_inside(edge.source)
                && is_inside(edge.sink)
                && !edge.commutes
                && !is_level(&inner)
                && (0..depth).all(|outer| is_level(&counter(outer)))
        })?;
        let [source, sink] = [edge.source, edge.sink].map(|piece| graph.pieces[piece].statement);
        Some(Dependence { source, sink, array: edge.array })
    }

    fn tile_size(&self, chosen: u32) -> u32 {
        self.forced_tile.unwrap_or(chosen).max(2)
    }

    fn new_axis(&self) -> Axis {
        Axis(self.axes.replace(self.axes.get() + 1))
    }

    fn work(&self) -> u64 {
        self.solver.work() + WORK_PER_LEAF * self.weighed.get()
    }
}
