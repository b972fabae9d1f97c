//! Joins the copies of statements and loops that the optimiser has made for either side of a guard.

use itertools::Itertools;

use super::affine::Set;
use super::model::{Access, Statement};
use super::prover::Prover;
use super::reach::Place;
use super::walk::Span;

pub fn join(placed: &mut Vec<(Place, Statement)>, spans: &[Span], prover: &Prover) {
    // A loop that has been joined is entered in more iterations than its span says.
    let mut joined = Vec::new();
    let order: Vec<usize> = placed.iter().flat_map(|each| each.0.nest.to_vec()).unique().collect();
    for (at, &late) in order.iter().enumerate() {
        let mut others = order[..at].iter().copied().rev().filter(|early| !joined.contains(early));
        let early =
            others.find(|&early| join_loops(placed, [early, late], spans, prover).is_some());
        joined.extend(early);
    }
    join_statements(placed, prover);
}

/// Makes one loop of two that never both run, if that brings twins together.
fn join_loops(
    placed: &mut [(Place, Statement)],
    both: [usize; 2],
    spans: &[Span],
    prover: &Prover,
) -> Option<()> {
    let [a, b] = both.map(|span| &spans[span]);
    if a.bounds != b.bounds {
        return None;
    }
    let range = |span| {
        let is_inside = |each: &(Place, Statement)| each.0.nest.contains(&span);
        Some(placed.iter().position(is_inside)?..placed.iter().rposition(is_inside)? + 1)
    };
    let (early, late) = (range(both[0])?, range(both[1])?);
    let (one, other) = (&placed[early.start].0, &placed[late.start].0);
    let depth = one.shared_depth(other);
    let are_siblings =
        (one.nest.get(depth), other.nest.get(depth)) == (Some(&both[0]), Some(&both[1]));
    let has_twin = |x: &(Place, Statement)| {
        placed[early.clone()]
            .iter()
            .any(|y| x.1.depth == y.1.depth && twins(&x.1, &y.1, prover).is_some())
    };
    if !are_siblings || early.end > late.start || !placed[late.clone()].iter().any(has_twin) {
        return None;
    }
    let passes = |moved: &Span, over: &[(Place, Statement)]| {
        over.iter().all(|each| are_disjoint(&each.1.domain, &moved.entered.domain, prover))
    };
    if passes(b, &placed[early.start..late.start]) {
        placed[early.end..late.end].rotate_right(late.len());
    } else if passes(a, &placed[early.end..late.end]) {
        placed[early.start..late.start].rotate_left(early.len());
    } else {
        return None;
    }
    for (place, _) in placed {
        place.nest =
            place.nest.iter().map(|&span| if span == both[1] { both[0] } else { span }).collect();
    }
    Some(())
}

/// Makes one statement of two that do the same on either side of a loop's guard.
fn join_statements(placed: &mut Vec<(Place, Statement)>, prover: &Prover) {
    let mut late = 1;
    while late < placed.len() {
        let joined = (0..late).rev().find_map(|early| {
            let ((one, a), (other, b)) = (&placed[early], &placed[late]);
            let both = (one.nest == other.nest).then(|| twins(a, b, prover)).flatten()?;
            let passes = |moved: &Statement| {
                placed[early + 1..late]
                    .iter()
                    .all(|each| are_disjoint(&each.1.domain, &moved.domain, prover))
            };
            [(b, early, late), (a, late, early)]
                .into_iter()
                .find(|way| passes(way.0))
                .map(|way| (both, way.1, way.2))
        });
        match joined {
            Some((both, kept, gone)) => {
                placed[kept].1 = both;
                placed.remove(gone);
                late = 1;
            }
            None => late += 1,
        }
    }
}

fn twins(a: &Statement, b: &Statement, prover: &Prover) -> Option<Statement> {
    let outline = |each: &Statement| {
        (each.write.array, each.value, each.guard, each.exprs.len(), each.reads.len())
    };
    if outline(a) != outline(b)
        || !a.exprs.iter().zip(&b.exprs).all(|(a, b)| a.is_like(b))
        || !are_disjoint(&a.domain, &b.domain, prover)
    {
        return None;
    }
    let stands_for = |general: &Statement, special: &Statement| {
        general.accesses().zip(special.accesses()).all(|(one, other): (&Access, &Access)| {
            let mut pairs = one.subscripts.iter().zip(&other.subscripts);
            (one.array, one.indirect) == (other.array, other.indirect)
                && pairs.all(|(a, b)| prover.are_equal_on(&special.domain, a, b))
        })
    };
    let general = [(a, b), (b, a)].into_iter().find(|pair| stands_for(pair.0, pair.1))?.0;
    let domain =
        prover.coalesced([&a.domain.0[..], &b.domain.0].concat()).filter(|set| set.0.len() == 1)?;
    Some(Statement { domain, ..general.clone() })
}

fn are_disjoint(one: &Set, other: &Set, prover: &Prover) -> bool {
    one.0.iter().all(|a| other.0.iter().all(|b| prover.is_empty(&[a, b])))
}
