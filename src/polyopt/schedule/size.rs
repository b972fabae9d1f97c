//! The sizes of a nest: those that the cost model assumes, and the test that they are not tiny.

use super::Search;
use super::piece::Piece;
use super::tree::{Body, each_leaf};
use crate::polyopt::conflict::Source;
use crate::polyopt::plan::Kind;
use crate::polyopt::solver::Solver;
use crate::scop::{Affine, Conjunction, Monomial, Polynomial, StatementId, Var};

/// The length of a loop that is only known at run time, by the most dimensions that an array has.
/// It makes the arrays too large for a core's own caches.
const ASSUMED: [f64; 5] = [1000.0, 300_000.0, 700.0, 110.0, 50.0];
/// Below this many instances the run-time test and the edges of tiles cost more than is gained.
const LEAST_VOLUME: i64 = 600;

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
    pub(super) fn worthwhile(&self, lead: &Piece, body: &Body) -> Vec<Polynomial> {
        let extent = |depth: usize| self.extent(lead, depth);
        let volume = (0..lead.extents.len()).try_fold(Polynomial::from(1), |product, depth| {
            times(&product, &extent(depth).unwrap_or(Affine::from(8)))
        });
        let mut tests: Vec<Polynomial> =
            volume.map(|volume| less(volume, LEAST_VOLUME)).into_iter().collect();
        let mut widest = (0.0, None);
        each_leaf(body, &mut Vec::new(), &mut |leaf, loops| {
            if leaf.piece.statement == lead.statement && leaf.piece.volume() > widest.0 {
                let filled = loops.iter().find_map(|head| {
                    let Kind::Lanes { lanes, .. } = head.kind else { return None };
                    Some(&extent(leaf.piece.place(head.axis).walks?)? + -i64::from(lanes.min(8)))
                });
                widest = (leaf.piece.volume(), filled);
            }
        });
        tests.extend(widest.1.as_ref().map(Polynomial::from));
        tests.retain(|test| test.as_constant().is_none());
        tests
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

fn times(product: &Polynomial, form: &Affine) -> Option<Polynomial> {
    let mut terms = std::collections::BTreeMap::<Monomial, i64>::new();
    for (a, x) in &product.terms {
        for (b, y) in &Polynomial::from(form).terms {
            let mut monomial: Monomial = a.iter().chain(b).copied().collect();
            monomial.sort_unstable();
            let sum = terms.entry(monomial).or_default();
            *sum = sum.checked_add(x.checked_mul(*y)?)?;
        }
    }
    Some(Polynomial { terms: terms.into_iter().filter(|term| term.1 != 0).collect() })
}

fn less(mut polynomial: Polynomial, number: i64) -> Polynomial {
    match polynomial.terms.first_mut() {
        Some((monomial, constant)) if monomial.is_empty() => {
            *constant = constant.saturating_sub(number)
        }
        _ => polynomial.terms.insert(0, (Monomial::new(), -number)),
    }
    polynomial.terms.retain(|term| term.1 != 0);
    polynomial
}
