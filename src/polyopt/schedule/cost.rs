//! The cost model: about how many cycles a schedule takes, at the sizes that pieces assume.
//!
//! It adds up the time that the core is busy, which is the worst of arithmetic, memory operations
//! and the latency of recurrences, and the time that cache lines take to arrive. A loop loads each
//! line once if one of its iterations fits in the cache, and afresh for each iteration otherwise.

use smallvec::SmallVec;

use super::Search;
use super::piece::Axis;
use super::tree::{Head, Leaf, Node, each_leaf};
use crate::polyopt::neighbours::{anchor_of, prefers_shuffles};
use crate::polyopt::plan::{Kind, Pack};
use crate::scop::{Access, Affine, ArrayId, Var};

const LINE: f64 = 64.0;
/// The cycles that a byte takes to reach the first cache and the second.
const CYCLES_PER_BYTE: [f64; 2] = [1.0 / 40.0, 1.0 / 12.0];
/// The share of a cache that a working set may fill.
const USABLE: f64 = 0.7;
/// How many rows a loop may walk down before the prefetcher loses track of them.
const STREAMS: f64 = 32.0;
/// The bytes that could have arrived in the time that a prefetcher takes to find a new row.
const STREAM_START: f64 = 160.0;
/// The cycles from a store to a load of the same cell.
const FORWARDING: f64 = 5.0;
/// The cycles that finding one lane's cell and moving it in or out of a vector take.
const LANE_MOVE: f64 = 1.0;
/// The cycles that starting a loop takes.
const LOOP_START: f64 = 4.0;

/// How an access moves along an axis.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    Still,
    /// To the next cell in memory.
    Unit,
    Strided,
}

/// A leaf within its loops.
struct Site<'a> {
    leaf: &'a Leaf,
    loops: SmallVec<[&'a Head; 10]>,
    /// How many iterations, tiles or blocks each loop has for this leaf.
    trips: SmallVec<[f64; 10]>,
}

impl<'a> Site<'a> {
    fn new(leaf: &'a Leaf, loops: &[&'a Head]) -> Self {
        let mut left: SmallVec<[f64; 8]> = leaf.piece.extents.iter().copied().collect();
        let trips = loops.iter().map(|head| {
            let Some(depth) = leaf.piece.place(head.axis).walks else { return 1.0 };
            let (extent, block) = (left[depth], f64::from(head.kind.block()));
            match head.kind {
                Kind::Tiles(size) => {
                    left[depth] = extent.min(size.into());
                    extent / left[depth]
                }
                // A block that is cut short wastes part of its time.
                _ if extent % block == 0.0 && extent <= 64.0 * 4.0 => extent / block,
                _ => (extent / block + 0.5).max(1.0),
            }
        });
        Site { leaf, loops: loops.into(), trips: trips.collect() }
    }

    /// How often the loop at this depth starts.
    fn runs(&self, depth: usize) -> f64 {
        self.trips[..depth].iter().product()
    }

    /// How many values each counter takes in one run of the loop at this depth.
    fn spans(&self, depth: usize) -> SmallVec<[f64; 8]> {
        let mut spans: SmallVec<[f64; 8]> = self.leaf.piece.extents.iter().copied().collect();
        for head in &self.loops[..depth] {
            if let Some(counter) = self.leaf.piece.place(head.axis).walks {
                let size = if let Kind::Tiles(size) = head.kind { size } else { head.kind.block() };
                spans[counter] = spans[counter].min(size.into());
            }
        }
        spans
    }
}

/// What one iteration of an innermost loop asks of the core.
#[derive(Default)]
struct Demand {
    arithmetic: f64,
    memory: f64,
    /// Waits that nothing hides.
    stalls: f64,
    latency: f64,
    /// The registers for values that last through the loop, and for operands that copies share.
    held: f64,
    shared: [f64; 2],
}

/// The block of instances that a leaf runs at once.
struct Shape {
    lanes: f64,
    /// The axis of the lanes and how many vectors there are; likewise for jammed copies.
    vectors: Option<(Axis, f64)>,
    jam: Option<(Axis, f64)>,
}

impl Search<'_> {
    /// The cycles that a body takes, over all iterations of the loops around it.
    pub(super) fn cost(&self, around: &[Head], body: &[Node]) -> f64 {
        let mut sites = Vec::new();
        each_leaf(body, &mut around.iter().collect(), &mut |leaf, loops| {
            sites.push(Site::new(leaf, loops))
        });
        self.weighed.set(self.weighed.get() + sites.len() as u64);
        let caches = [self.machine.first_cache, self.machine.second_cache];
        let traffic = caches.map(|size| self.traffic(&sites, 0, f64::from(size) * USABLE));
        let same_loop = |a: &Site, b: &Site| {
            a.loops.last().map(|&head| &raw const *head)
                == b.loops.last().map(|&head| &raw const *head)
        };
        let busy: f64 = sites.chunk_by(same_loop).map(|group| self.busy(group)).sum();
        busy + traffic[0] * CYCLES_PER_BYTE[0] + traffic[1] * CYCLES_PER_BYTE[1]
    }

    pub(super) fn motion(&self, access: &Access, subscripts: &[Affine], axis: Axis) -> Motion {
        let array = &self.source.scop.arrays[access.array];
        if access.indirect.is_some() || !subscripts.iter().all(|each| self.source.is_exact(each)) {
            return Motion::Strided;
        }
        let Some((last, outer)) = subscripts.split_last() else { return Motion::Still };
        let stride = || array.dimensions[outer.len()].stride.as_constant();
        match last.factor(axis.var()) {
            _ if outer.iter().any(|each| each.factor(axis.var()) != 0) => Motion::Strided,
            0 => Motion::Still,
            1 | -1 if self.is_dense[access.array] && stride().is_some() => Motion::Unit,
            _ => Motion::Strided,
        }
    }

    /// The bytes that enter a cache for these sites, which share the loops outside `depth`.
    fn traffic(&self, sites: &[Site], depth: usize, capacity: f64) -> f64 {
        let same_loop = |a: &Site, b: &Site| {
            a.loops.get(depth).zip(b.loops.get(depth)).is_some_and(|(a, b)| std::ptr::eq(*a, *b))
        };
        let of_loop = |sites: &[Site]| {
            if sites[0].loops.len() == depth
                || self.footprint(sites, depth + 1, |_, _| 1.0) <= capacity
            {
                let is_far = capacity > f64::from(self.machine.first_cache);
                let waste = |site: &Site, access: &Access| {
                    if is_far { 1.0 + STREAM_START / self.run_bytes(site, access) } else { 1.0 }
                };
                self.footprint(sites, depth, |site, access| site.runs(depth) * waste(site, access))
            } else {
                self.traffic(sites, depth + 1, capacity)
            }
        };
        sites.chunk_by(same_loop).map(of_loop).sum()
    }

    /// The bytes that one run of the loop at this depth touches, each site's times a weight.
    fn footprint(
        &self,
        sites: &[Site],
        depth: usize,
        weight: impl Fn(&Site, &Access) -> f64,
    ) -> f64 {
        let mut arrays: SmallVec<[(ArrayId, f64); 8]> = SmallVec::new();
        for site in sites {
            let spans = site.spans(depth);
            let span = |form: &Affine| span(form, &spans);
            let statement = &self.source.scop.statements[site.leaf.piece.statement];
            for access in statement.accesses() {
                let Some((last, outer)) = access.subscripts.split_last() else { continue };
                let row = (span(last) * self.cell_bytes[access.array]).max(LINE);
                // A diagonal does not fill the box around it.
                let moves = |&depth: &usize| {
                    access.subscripts.iter().any(|each| each.factor(Var::Counter(depth)) != 0)
                };
                let cells: f64 = (0..spans.len()).filter(moves).map(|depth| spans[depth]).product();
                let whole = row * outer.iter().map(span).product::<f64>();
                let bytes = weight(site, access) * whole.min(cells * LINE);
                match arrays.iter_mut().find(|each| each.0 == access.array) {
                    Some(known) => known.1 = known.1.max(bytes),
                    None => arrays.push((access.array, bytes)),
                }
            }
        }
        arrays.iter().map(|each| each.1).sum()
    }

    /// How far an access goes along each row before it has been in too many for the prefetcher.
    fn run_bytes(&self, site: &Site, access: &Access) -> f64 {
        let Some((last, outer)) = access.subscripts.split_last() else { return f64::INFINITY };
        let is_few =
            |spans: &[f64]| outer.iter().map(|each| span(each, spans)).product::<f64>() <= STREAMS;
        let spans =
            (0..=site.loops.len()).map(|depth| site.spans(depth)).find(|spans| is_few(spans));
        (spans.map_or(1.0, |spans| span(last, &spans)) * self.cell_bytes[access.array]).max(LINE)
    }

    /// The cycles that the core spends on leaves that lie directly in one loop.
    fn busy(&self, group: &[Site]) -> f64 {
        let is_left_to_llvm = self.llvm_lanes(group);
        let (mut total, mut held, mut shared) = (Demand::default(), 0.0, [0.0; 2]);
        let (mut iterations, mut starts, mut code) = (0.0f64, 0.0f64, 0.0);
        for site in group {
            let shape = shape(site, is_left_to_llvm);
            let demand = self.demand(site, &shape);
            let count =
                site.runs(site.loops.len()) / is_left_to_llvm.map_or(1.0, |lanes| lanes / 1.1);
            total.arithmetic += count * demand.arithmetic;
            total.memory += count * demand.memory;
            total.stalls += count * demand.stalls;
            total.latency +=
                count * demand.latency / if is_left_to_llvm.is_some() { 4.0 } else { 1.0 };
            held += demand.held;
            shared = [shared[0] + demand.shared[0], shared[1] + demand.shared[1]];
            iterations = iterations.max(count);
            starts = starts.max(site.runs(site.loops.len().saturating_sub(1)));
            code += copies(shape.vectors) * copies(shape.jam) + site.loops.len() as f64;
        }
        let spills =
            held + shared[0].min(shared[1]) + 2.0 - f64::from(self.machine.vector_registers);
        let memory = total.memory + iterations * 1.5 * spills.max(0.0);
        let all = total.arithmetic + memory + iterations;
        let bound = total.arithmetic.max(memory).max(total.latency).max(iterations);
        0.85 * bound + 0.15 * all + total.stalls + starts * LOOP_START + code * self.cycles_per_copy
    }

    /// The lanes that LLVM's vectoriser would give the loop around these leaves.
    fn llvm_lanes(&self, group: &[Site]) -> Option<f64> {
        let mut widest = 1;
        for site in group {
            let head = site.loops.last().filter(|head| !head.is_ordered)?;
            let statement = &self.source.scop.statements[site.leaf.piece.statement];
            let mut accesses = statement.accesses().zip(&site.leaf.subscripts);
            let is_strided =
                accesses.any(|(access, at)| self.motion(access, at, head.axis) == Motion::Strided);
            let effort = &self.efforts[site.leaf.piece.statement];
            let is_short = site.trips.last() < Some(&4.0);
            if is_strided || is_short || site.loops.iter().any(|head| head.is_lockstep()) {
                return None;
            }
            widest = widest.max(effort.widest?);
        }
        Some((self.machine.vector_bytes / widest).max(1).into())
    }

    fn demand(&self, site: &Site, shape: &Shape) -> Demand {
        let id = site.leaf.piece.statement;
        let (statement, effort) = (&self.source.scop.statements[id], &self.efforts[id]);
        let in_lockstep = site.loops.iter().any(|head| head.is_lockstep());
        let each = match shape.vectors {
            Some(_) if effort.is_irregular && in_lockstep => shape.lanes * (effort.scalar + 2.0),
            Some(_) => effort.vector + shape.lanes * effort.per_lane,
            None => effort.scalar,
        };
        let mut demand = Demand {
            arithmetic: each * copies(shape.vectors) * copies(shape.jam),
            held: effort.invariants,
            ..Demand::default()
        };
        let Some((inner, &trips)) = site.loops.last().zip(site.trips.last()) else { return demand };
        let accesses = statement.accesses().zip(&site.leaf.subscripts);
        for (index, (access, subscripts)) in accesses.enumerate() {
            let is_write = index == statement.reads.len();
            let is_scalar = subscripts.is_empty();
            let motion = |axis| self.motion(access, subscripts, axis);
            let along = |block: Option<(Axis, f64)>| {
                block.filter(|block| is_scalar || motion(block.0) != Motion::Still)
            };
            let (vectors, jam, inwards) =
                (along(shape.vectors), along(shape.jam), motion(inner.axis));
            let mut count = copies(vectors) * copies(jam);
            if !is_write
                && (inner.carries.contains(&access.array) || is_scalar && !inner.carries.is_empty())
            {
                let wait = if inwards == Motion::Still { 0.0 } else { FORWARDING / 2.0 };
                // The core overlaps one short recurrence with the next, unless that goes on from it.
                let has_next = site.trips.iter().nth_back(1) >= Some(&3.0);
                let overlap = if has_next { (trips / STREAMS).clamp(0.3, 1.0) } else { 1.0 };
                demand.latency = demand.latency.max((effort.latencies[index] + wait) * overlap);
            }
            if is_scalar {
                demand.held +=
                    if is_write && inner.carries.contains(&access.array) { count } else { 0.0 };
                continue;
            }
            if !is_write && in_lockstep {
                let is_dense = vectors.is_some_and(|block| motion(block.0) == Motion::Unit);
                if is_dense
                    && prefers_shuffles(self.cell_bytes[access.array] as u32, shape.lanes as u32)
                    && anchor_of(&statement.reads, index).is_some()
                {
                    demand.arithmetic += 0.25 * (count - copies(jam));
                    count = copies(jam);
                } else if let Some((axis, rows)) = jam {
                    count *= new_rows(site.leaf, &statement.reads, index, axis).min(rows) / rows;
                }
            }
            let plain = if is_write { 1.0 } else { 0.5 };
            let mut each = match vectors.map(|block| motion(block.0)) {
                None => plain,
                Some(Motion::Unit) => plain * 1.6,
                Some(_) if inwards == Motion::Unit && trips >= shape.lanes && in_lockstep => {
                    // Neighbours in a row share most of one transpose.
                    let is_shared = !is_write && anchor_of(&statement.reads, index).is_some();
                    let share = if is_shared { 0.25 } else { 1.0 };
                    demand.held += share * count * (shape.lanes / 2.0).min(4.0);
                    share * (plain * 1.6 + 0.4 * shape.lanes.log2())
                }
                Some(_) => shape.lanes * (plain + LANE_MOVE),
            };
            let is_packed =
                |head: &&Head| head.packs.contains(&Pack { statement: id, read: index });
            if let Some(depth) = site.loops.iter().position(is_packed) {
                let inside = site.loops.iter().zip(&site.trips).skip(depth + 1);
                let uses: f64 = inside
                    .filter(|(head, _)| motion(head.axis) == Motion::Still)
                    .map(|each| each.1)
                    .product();
                demand.stalls += count * (each + 2.0) / uses;
                each = plain;
            } else if inwards == Motion::Strided && trips > STREAMS && !inner.is_lockstep() {
                demand.stalls += count;
            }
            if in_lockstep && statement.guard.is_some() && access.array == statement.write.array {
                // A cell that may not be written cannot stay in a register.
                demand.memory += count * each * 3.0;
            } else if inwards == Motion::Still {
                demand.stalls += count * each / trips;
                demand.held += if is_write { count } else { 0.0 };
            } else {
                demand.memory += count * each;
                if vectors.is_some() != jam.is_some() {
                    demand.shared[usize::from(jam.is_some())] += count;
                }
            }
        }
        demand
    }
}

/// How many jammed copies a read is from the nearest earlier one that loads the same cells.
fn new_rows(leaf: &Leaf, reads: &[Access], read: usize, axis: Axis) -> f64 {
    let own = &leaf.subscripts[read];
    let is_shifted = |other: usize, by: i64| {
        let mut pairs = own.iter().zip(&leaf.subscripts[other]);
        pairs.all(|(a, b)| {
            a.terms == b.terms && a.constant == b.constant + by * a.factor(axis.var())
        })
    };
    let earlier = || (0..read).filter(|&other| reads[other].array == reads[read].array);
    let is_near =
        |&by: &i64| earlier().any(|other| is_shifted(other, by) || is_shifted(other, -by));
    (0..4).find(is_near).map_or(f64::INFINITY, |by| by as f64)
}

/// How many values a subscript takes, given that of each counter.
fn span(form: &Affine, spans: &[f64]) -> f64 {
    let reach = |&(var, factor): &(Var, i64)| match var {
        Var::Counter(depth) => (spans[depth] - 1.0) * factor.abs().min(8) as f64,
        _ => 0.0,
    };
    1.0 + form.terms.iter().map(reach).sum::<f64>()
}

fn copies(block: Option<(Axis, f64)>) -> f64 {
    block.map_or(1.0, |block| block.1)
}

fn shape(site: &Site, llvm_lanes: Option<f64>) -> Shape {
    let by_llvm = llvm_lanes.and(site.loops.last()).map(|head| (head.axis, 1.0));
    let mut shape = Shape { lanes: llvm_lanes.unwrap_or(1.0), vectors: by_llvm, jam: None };
    for head in &site.loops {
        match head.kind {
            Kind::Jam(copies) => shape.jam = Some((head.axis, copies.into())),
            Kind::Lanes { lanes, vectors } => {
                (shape.lanes, shape.vectors) = (lanes.into(), Some((head.axis, vectors.into())));
            }
            Kind::Serial | Kind::Tiles(_) => {}
        }
    }
    shape
}
