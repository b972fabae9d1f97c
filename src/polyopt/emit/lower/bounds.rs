//! Where a loop runs, and where in that it needs no tests.

use super::Scope;
use crate::polyopt::emit::Unfit;
use crate::polyopt::emit::code::Range;
use crate::polyopt::solver::{Solver, negation};
use crate::scop::{Affine, Conjunction, Var};

/// How far from an end of a loop a lone position may be for the steady part to stop short of it.
const NEAR: i64 = 64;

/// A projection that holds no point but the images of whole-number ones, if that can be shown.
pub fn exactly(
    solver: &Solver,
    domain: &[Affine],
    hidden: impl Fn(Var) -> bool,
) -> Option<Conjunction> {
    let mut system = domain.to_vec();
    loop {
        let vars: Vec<_> =
            system.iter().flat_map(Affine::vars).filter(|&var| hidden(var)).collect();
        if vars.is_empty() {
            return Some(system);
        }
        let var = vars.into_iter().find(|&var| leaves_no_gap(&system, var))?;
        system = solver.project_all(&system, var)?;
    }
}

/// Whether a whole number lies between each lower and upper bound on `var` that do not cross.
fn leaves_no_gap(system: &[Affine], var: Var) -> bool {
    let side = |sign: i64| system.iter().filter(move |c| c.factor(var).signum() == sign);
    side(1).all(|low| {
        side(-1).all(|high| {
            let is_tile = || (low + high).as_constant() >= Some(low.factor(var) - 1);
            low.factor(var) == 1 || high.factor(var) == -1 || is_tile()
        })
    })
}

/// What a domain asks of `var` and of the counters that are bound so far.
pub fn shadow(solver: &Solver, scope: &Scope, domain: &[Affine], var: Var) -> Option<Conjunction> {
    let is_hidden = |each| each != var && !scope.is_bound(each);
    let shadow = solver.project(&[domain, &scope.blocks()], is_hidden)?;
    Some(solver.simplify(shadow, &scope.known))
}

/// The condition for a loop to run at all, and its range, from the shadows of its pieces.
pub fn hull(
    solver: &Solver,
    scope: &Scope,
    shadows: &[Conjunction],
    var: Var,
) -> Result<(Conjunction, Range), Unfit> {
    let is_common = |c: &&Affine| shadows.iter().all(|s| solver.implies(&[s, &scope.known], c));
    let common: Conjunction = shadows.iter().flatten().filter(is_common).cloned().collect();
    let common = if shadows.len() > 1 { solver.simplify(common, &scope.known) } else { common };
    let own = |shadow: &Conjunction| -> Conjunction {
        let is_own =
            |c: &&Affine| c.factor(var) != 0 && !solver.implies(&[&common, &scope.known], c);
        shadow.iter().filter(is_own).cloned().collect()
    };
    let any: Vec<_> = shadows.iter().map(own).collect();
    let (all, guard): (Conjunction, _) = common.into_iter().partition(|c| c.factor(var) != 0);
    for sign in [1, -1] {
        let bounds = |side: &Conjunction| side.iter().any(|c| c.factor(var).signum() == sign);
        if !bounds(&all) && !any.iter().all(bounds) {
            return Err(Unfit::Shape);
        }
    }
    Ok((guard, Range { all, any }))
}

/// The bounds on `var` within which a domain's own hold for every position of the open blocks.
pub fn everywhere(scope: &Scope, domain: &[Affine], var: Var) -> Conjunction {
    let worst = |constraint: &Affine| {
        scope.spreads().fold(constraint.clone(), |constraint, spread| {
            let offset =
                if constraint.factor(spread.position) < 0 { spread.width() - 1 } else { 0 };
            constraint.substitute(spread.position, &(&Affine::from(spread.start) + offset))
        })
    };
    let is_own = |c: &Affine| c.vars().all(|each| each == var || scope.is_bound(each));
    domain.iter().filter(|c| c.factor(var) != 0).map(worst).filter(is_own).collect()
}

/// Whether a domain has one value of `var` for each instance of the loops around it.
pub fn is_single(solver: &Solver, scope: &Scope, domain: &[Affine], var: Var) -> bool {
    let is_outer = |each| scope.is_bound(each) || scope.spreads().any(|s| s.position == each);
    let shadow = solver.project(&[domain], |each| each != var && !is_outer(each));
    let shadow = shadow.unwrap_or_default();
    shadow.iter().any(|c| c.factor(var) > 0 && shadow.contains(&-c))
}

/// A bound that keeps `var` out of a shadow, and costs the `steady` range only a few positions.
pub fn cut(solver: &Solver, steady: &[&[Affine]], shadow: &[Affine], var: Var) -> Option<Affine> {
    let is_near = |c: &&Affine| c.factor(var) != 0 && solver.implies(steady, &(&-*c + NEAR));
    shadow.iter().find(is_near).map(negation)
}
