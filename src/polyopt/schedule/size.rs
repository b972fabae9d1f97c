//! The sizes of a nest: those that the cost model assumes, and the test that they are not tiny.

use itertools::Itertools;

use super::Search;
use super::cost::Motion;
use super::graph::Graph;
use super::piece::Piece;
use super::tree::{Body, Head, Leaf, each_leaf};
use crate::polyopt::conflict::Source;
use crate::polyopt::plan::{Kind, Pack};
use crate::polyopt::solver::Solver;
use crate::scop::{Affine, Conjunction, Polynomial, StatementId, Var};

/// The length of a loop that is only known at run time, by the most dimensions that an array has.
/// It makes the arrays too large for a core's own caches.
const ASSUMED: [f64; 5] = [1000.0, 300_000.0, 1100.0, 110.0, 50.0];
/// Below this many instances the run-time test and the edges of tiles cost more than is gained.
const LEAST_VOLUME: i64 = 600;
/// A shorter loop that is split is nearly all edges.
const LEAST_SPLIT: u32 = 36;
/// And so is this, if the tiles on the diagonal have no other loop to vectorise than a strided one.
const LEAST_GATHERED_SPLIT: u32 = 160;
/// About what an instance at the ragged end of a wavefront costs, with its share of the last rows.
const RAGGED_CYCLES: f64 = 28.0;

/// The piece that is a whole statement, unless that has no instances.
pub fn whole_piece(source: &Source, statement: StatementId, solver: &Solver) -> Option<Piece> {
    let mut parts = source.domain(statement);
    parts.retain(|part| solver.is_feasible(&[part]));
    let mut hull: Conjunction = Vec::new();
    for bound in parts.iter().flatten() {
        if !hull.contains(bound) && parts.iter().all(|part| solver.implies(&[part], bound)) {
            hull.push(bound.clone());
        }
    }
    let dimensions = source.scop.arrays.iter().map(|array| array.dimensions.len()).max();
    let assumed = ASSUMED[dimensions.unwrap_or(0).min(ASSUMED.len() - 1)];
    let extent = |depth| {
        let bounds =
            |sign| hull.iter().filter(move |each| each.factor(Var::Counter(depth)) == sign);
        let widths = bounds(1).flat_map(|low| bounds(-1).map(move |high| low + high));
        let known = widths.filter_map(|width| solver.maximum(&[&hull], &width)).min();
        known.filter(|&width| width < 1 << 24).map_or(assumed, |width| (width + 1).max(1) as f64)
    };
    let extents = (0..source.scop.statements[statement].depth).map(extent).collect();
    (!parts.is_empty()).then(|| Piece::whole(statement, hull, extents))
}

impl Search<'_> {
    /// Polynomials in the parameters that are at least 0 where a schedule is likely to gain. It is
    /// expected to take `after` cycles instead of `before`.
    pub(super) fn worthwhile(
        &self,
        graph: &Graph,
        body: &Body,
        before: f64,
        after: f64,
    ) -> Vec<Polynomial> {
        let lead = &graph.pieces[graph.lead()];
        let volume = (0..lead.extents.len()).try_fold(Polynomial::from(1), |product, depth| {
            product.times(&(&self.extent(lead, depth).unwrap_or(Affine::from(8))).into())
        });
        // The less there is to gain, the longer it takes to make up for the edges.
        let least = LEAST_VOLUME * (4.0 * after / before).powi(5).clamp(1.0, 100.0) as i64;
        let cycles = before / graph.pieces.iter().map(Piece::volume).sum::<f64>();
        let mut widths: Vec<Affine> = Vec::new();
        each_leaf(body, &mut Vec::new(), &mut |leaf, loops| {
            let whole = graph.pieces.iter().find(|piece| piece.statement == leaf.piece.statement);
            if let Some(whole) = whole.filter(|whole| whole.volume() >= 0.9 * lead.volume()) {
                widths.extend(self.widths(whole, leaf, loops, cycles).into_iter().flatten());
            }
        });
        let widths = self.solver.simplify(widths, &[]);
        let volume = volume.and_then(|volume| volume.plus(-least));
        let tests = widths.iter().map(Polynomial::from).chain(volume);
        tests.filter(|test| test.as_constant().is_none()).collect()
    }

    /// How many values a counter takes, in terms of the parameters.
    fn extent(&self, piece: &Piece, depth: usize) -> Option<Affine> {
        let var = Var::Counter(depth);
        let is_hidden = |each| each != var && !matches!(each, Var::Param(_));
        let bounds = self.solver.project(&[&piece.hull], is_hidden)?;
        let side = |sign| {
            bounds
                .iter()
                .filter(|each| each.factor(var) == sign)
                .min_by_key(|each| each.terms.len())
        };
        Some(&(side(1)? + side(-1)?) + 1)
    }

    /// Forms in the parameters that are at least 0 where a leaf's lanes are not mostly edges.
    /// `cycles` are those of one instance in the original loops.
    fn widths(
        &self,
        whole: &Piece,
        leaf: &Leaf,
        loops: &[&Head],
        cycles: f64,
    ) -> Option<Vec<Affine>> {
        let (depth, head, lanes) = loops.iter().enumerate().find_map(|(depth, head)| {
            if let Kind::Lanes { lanes, .. } = head.kind {
                Some((depth, head, lanes))
            } else {
                None
            }
        })?;
        let (id, block) = (leaf.piece.statement, head.kind.block());
        let accesses = self.source.scop.statements[id].accesses().zip(&leaf.subscripts).enumerate();
        let strided = accesses
            .filter(|(_, (access, at))| self.motion(access, at, head.axis) == Motion::Strided);
        let is_packed =
            |read| loops.iter().any(|each| each.packs.contains(&Pack { statement: id, read }));
        let are_packed: Vec<bool> = strided.map(|each| is_packed(each.0)).collect();
        let gathers = are_packed.contains(&false);
        let across = leaf.piece.place(head.axis).walks?;
        let is_triangle = whole.hull.iter().any(|bound| {
            bound.factor(Var::Counter(across)) != 0
                && bound.vars().filter(|var| matches!(var, Var::Counter(_))).count() > 1
        });
        let least = match depth + 1 == loops.len() {
            true if !leaf.piece.within.is_empty() && gathers && whole.rank() == 2 => {
                LEAST_GATHERED_SPLIT
            }
            _ if !leaf.piece.within.is_empty() => LEAST_SPLIT,
            // LLVM vectorises such rows too, and it takes whole blocks to beat that.
            true => 2 * block,
            // A masked vector of strided cells is put together a lane at a time.
            false if gathers => block.min(32),
            // A transposed pack needs most lanes to pay, and a triangle fills only half.
            false if !are_packed.is_empty() && is_triangle => lanes,
            false => lanes.min(8),
        };
        let mut widths =
            Vec::from_iter(self.extent(whole, across).map(|all| &all + -i64::from(least)));

        // Where the lanes start and end one after another, a block's first and last steps are scalar.
        let inner = leaf.piece.place(loops[depth + 1..].last().unwrap_or(head).axis);
        let Some(along) = inner.walks.filter(|&along| along != across) else { return Some(widths) };
        let (across, var) = (Var::Counter(across), Var::Counter(along));
        if inner.position.factor(across) != 0 {
            let least = (f64::from(block) * (RAGGED_CYCLES / cycles).clamp(1.0, 8.0)) as i64;
            widths.extend(self.extent(whole, along).map(|all| &all + -least));
        }
        let sliding = |sign| {
            whole
                .hull
                .iter()
                .filter(move |each| each.factor(var) == sign && each.factor(across) != 0)
        };
        let bands = sliding(1).cartesian_product(sliding(-1)).map(|(low, high)| low + high);
        let bands = bands.filter(|band| band.vars().all(|var| matches!(var, Var::Param(_))));
        widths.extend(bands.map(|band| &band + -i64::from(2 * block)));
        Some(widths)
    }
}
