//! The sizes of a nest: those that the cost model assumes, and the test that they are not tiny.

use super::Search;
use super::graph::Graph;
use super::piece::Piece;
use super::tree::{Body, Head, Leaf, each_leaf};
use crate::polyopt::conflict::Source;
use crate::polyopt::plan::Kind;
use crate::polyopt::solver::Solver;
use crate::scop::{Affine, Conjunction, Polynomial, StatementId, Var};

/// The length of a loop that is only known at run time, by the most dimensions that an array has.
/// It makes the arrays too large for a core's own caches.
const ASSUMED: [f64; 5] = [1000.0, 300_000.0, 1100.0, 110.0, 50.0];
/// Below this many instances the run-time test and the edges of tiles cost more than is gained.
const LEAST_VOLUME: i64 = 600;
/// A shorter loop that is split is nearly all edges.
const LEAST_SPLIT: u32 = 36;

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
    /// Polynomials in the parameters that are at least 0 where a schedule is likely to gain.
    pub(super) fn worthwhile(&self, graph: &Graph, body: &Body, gain: f64) -> Vec<Polynomial> {
        let lead = &graph.pieces[graph.lead()];
        let volume = (0..lead.extents.len()).try_fold(Polynomial::from(1), |product, depth| {
            product.times(&(&self.extent(lead, depth).unwrap_or(Affine::from(8))).into())
        });
        // The less there is to gain, the longer it takes to make up for the edges.
        let least = LEAST_VOLUME * (4.0 / gain).powi(5).clamp(1.0, 100.0) as i64;
        let mut widths: Vec<Affine> = Vec::new();
        each_leaf(body, &mut Vec::new(), &mut |leaf, loops| {
            let whole = graph.pieces.iter().find(|piece| piece.statement == leaf.piece.statement);
            if let Some(whole) = whole.filter(|whole| whole.volume() >= 0.9 * lead.volume())
                && let Some((depth, least)) = least_width(leaf, loops)
                && let Some(extent) = self.extent(whole, depth)
            {
                widths.push(&extent + -i64::from(least));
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
}

/// The counter that runs along a leaf's lanes, and how many values it must take for those to gain.
fn least_width(leaf: &Leaf, loops: &[&Head]) -> Option<(usize, u32)> {
    loops.iter().enumerate().find_map(|(depth, head)| {
        let Kind::Lanes { lanes, .. } = head.kind else { return None };
        let least = match depth + 1 == loops.len() {
            _ if !leaf.piece.within.is_empty() => LEAST_SPLIT,
            // LLVM vectorises such rows too, and it takes whole blocks to beat that.
            true => 2 * head.kind.block(),
            false => lanes.min(8),
        };
        Some((leaf.piece.place(head.axis).walks?, least))
    })
}
