//! From "this must hold in every iteration" to tests of the parameters alone.
//!
//! Each counter, innermost first, is replaced by the bound that is worst for the claim. So
//! `i * n + j < size` on `0 <= i < rows, 0 <= j < n` becomes `rows * n <= size`, given `n >= 0`.
//! The tests are sufficient, and on boxes and triangles also necessary.

use super::affine::{Affine, Conjunction, Polynomial, Set, Var};
use super::form::{Condition, Form};
use super::prover::{Prover, insert, tightened};

/// At least one of these polynomials in the parameters is at least 0.
pub type Clause = Vec<Polynomial>;

const MOST_ALTERNATIVES: usize = 4;
/// A claim that holds only for sizes below this is taken for a wrong guess.
const TINY_SIZE: i64 = 8;

/// A value lies in a range, and otherwise the program's arithmetic wraps.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Need {
    pub form: Form,
    /// `None` for the limit of 64 bits, which the ranges of the parameters see to.
    pub least: Option<i64>,
    pub most: Option<i64>,
}

/// What the run-time test must make sure of.
#[derive(Clone, Debug, Default)]
pub struct Demand {
    pub clauses: Vec<Clause>,
    /// Polynomials in the parameters that must stay far from the limits of 64 bits.
    pub magnitudes: Vec<Polynomial>,
}

impl Need {
    /// Only that the value stays within 64 bits.
    pub fn magnitude(form: Form) -> Need {
        Need { form, least: None, most: None }
    }
}

impl Demand {
    pub fn extend(&mut self, more: Demand) {
        self.clauses.extend(more.clauses);
        self.magnitudes.extend(more.magnitudes);
    }
}

/// `numerator / denominator`, in the parameters.
#[derive(Clone, Debug)]
pub struct Bound {
    pub numerator: Polynomial,
    pub denominator: i64,
}

impl Prover {
    /// Lower bounds, each of which holds once the clauses that this adds do.
    pub fn least(
        &self,
        of: &Polynomial,
        part: &Conjunction,
        clauses: &mut Vec<Clause>,
    ) -> Option<Vec<Bound>> {
        let mut bounds = vec![Bound { numerator: of.clone(), denominator: 1 }];
        let varies = |bounds: &[Bound]| bounds.iter().any(|b| self.depth(b.numerator.vars()) > 0);
        if !varies(&bounds) {
            return Some(bounds);
        }
        let mut rows = part.clone();
        self.define_quotients(&mut rows, of.vars());
        for var in self.varying(&rows) {
            let mut next: Vec<Bound> = Vec::new();
            for Bound { numerator, denominator } in bounds {
                let (factor, rest) = numerator.split(var);
                if factor.is_zero() {
                    next.push(Bound { numerator, denominator });
                    continue;
                }
                let sign = self.sign(&factor, clauses)?;
                for row in rows.iter().filter(|row| row.factor(var).signum() == sign) {
                    let scale = row.factor(var).abs();
                    let worst = factor.times(&(&row.without(var)).into())?;
                    let numerator = rest.scaled(scale)?.add_scaled(-sign, &worst)?;
                    let denominator = denominator.checked_mul(scale)?;
                    keep_best(&mut next, Bound { numerator, denominator });
                }
            }
            next.truncate(MOST_ALTERNATIVES);
            bounds = next;
            if !self.spend(4 * bounds.len()) || !varies(&bounds) {
                break;
            }
            self.eliminate(&mut rows, var);
        }
        (!bounds.is_empty() && !varies(&bounds)).then_some(bounds)
    }

    /// The unknowns that depend on counters, each before those that it depends on.
    pub fn varying(&self, rows: &Conjunction) -> Vec<Var> {
        let mut vars: Vec<Var> = rows.iter().flat_map(Affine::vars).collect();
        vars.sort_unstable_by(|a, b| b.cmp(a));
        vars.dedup();
        vars.retain(|&var| self.depth_of(var) > 0);
        vars
    }

    /// The sign of a counter's factor. If that is unknown, a guess, and a clause to test it.
    fn sign(&self, factor: &Polynomial, clauses: &mut Vec<Clause>) -> Option<i64> {
        if self.depth(factor.vars()) > 0 {
            return None;
        }
        let opposite = factor.negated();
        if self.proves(factor) {
            return Some(1);
        }
        if self.proves(&opposite) {
            return Some(-1);
        }
        let is_negative = factor.varying_terms().iter().all(|term| term.1 < 0);
        clauses.push(vec![if is_negative { opposite } else { factor.clone() }]);
        Some(if is_negative { -1 } else { 1 })
    }

    /// Whether the context makes a polynomial in the parameters at least 0.
    pub fn proves(&self, polynomial: &Polynomial) -> bool {
        if let Some(form) = polynomial.as_affine() {
            return form.as_constant().map_or_else(|| self.implies(&[], &form), |n| n >= 0);
        }
        // Count each parameter from its least value; then no term may be negative.
        let mut shifts: Vec<(Var, Polynomial)> = Vec::new();
        for var in polynomial.vars() {
            if shifts.iter().all(|shift| shift.0 != var) {
                let least = match self.context.iter().find(|row| row.terms[..] == [(var, 1)]) {
                    Some(row) => -row.constant,
                    None if self.implies(&[], &var.into()) => 0,
                    None => return false,
                };
                shifts.push((var, (&(&Affine::from(var) + least)).into()));
            }
        }
        polynomial.substitute(&shifts).is_some_and(|sum| sum.terms.iter().all(|term| term.1 >= 0))
    }

    /// Clauses under which the condition holds throughout the set. `None` if it cannot hold, or
    /// only for tiny sizes.
    pub fn demand(&self, condition: &Condition, set: &Set) -> Option<Vec<Clause>> {
        match condition {
            Condition::NonNegative(polynomial) => self.demand_sign(polynomial, set),
            Condition::All(parts) => {
                let each: Option<Vec<_>> =
                    parts.iter().map(|part| self.demand(part, set)).collect();
                Some(each?.concat())
            }
            Condition::Any(_) if condition.holds_on(self, set) => Some(Vec::new()),
            Condition::Any(parts) => {
                let ways = parts.iter().filter_map(|part| self.demand(part, set));
                // Each way's last clause is its claim, and those before are its premises.
                ways.reduce(|mut all, way| {
                    if way.is_empty() {
                        return way;
                    }
                    if way.len() == 1 {
                        all.iter_mut().for_each(|clause| clause.extend_from_slice(&way[0]));
                    }
                    all
                })
            }
        }
    }

    pub fn demand_sign(&self, polynomial: &Polynomial, set: &Set) -> Option<Vec<Clause>> {
        let form = polynomial.as_affine();
        let varies = self.depth(polynomial.vars()) > 0;
        let mut clauses = Vec::new();
        for part in &set.0 {
            // A bound of 32 bits follows from no domain.
            let is_remote = form.as_ref().is_some_and(|form| form.constant > 1 << 30);
            if !is_remote && form.as_ref().is_some_and(|form| self.implies(part, form)) {
                continue;
            }
            let bounds = self.least(polynomial, part, &mut clauses)?;
            let mut clause: Clause = bounds.into_iter().map(|bound| bound.numerator).collect();
            let is_proved = |each: &Polynomial| {
                (!is_remote || each.as_constant().is_some()) && self.proves(each)
            };
            if !clause.iter().any(is_proved) {
                clause.retain(|each| !(varies && each.is_tiny() || self.refutes(each)));
                if clause.is_empty() {
                    return None;
                }
                clauses.push(clause);
            }
        }
        Some(clauses)
    }

    fn refutes(&self, polynomial: &Polynomial) -> bool {
        if polynomial.constant() > 1 << 30 {
            return false;
        }
        polynomial.negated().plus(-1).is_some_and(|opposite| self.proves(&opposite))
    }

    /// What makes a need hold throughout the set.
    pub fn demand_need(&self, need: &Need, set: &Set) -> Option<Demand> {
        let mut demand = Demand::default();
        for (limit, is_upper) in [(need.least, false), (need.most, true)] {
            if let Some(limit) = limit {
                let within =
                    if is_upper { need.form.at_most(limit) } else { need.form.at_least(limit) };
                demand.clauses.extend(self.demand(&within?, set)?);
                continue;
            }
            for leaf in need.form.leaves() {
                let leaf = if is_upper { leaf.negated() } else { leaf.clone() };
                for part in &set.0 {
                    let bound = self.least(&leaf, part, &mut demand.clauses)?.swap_remove(0);
                    demand.magnitudes.push(bound.numerator);
                }
            }
        }
        Some(demand)
    }

    /// The constraints on the parameters under which the part has a point, if they are exact.
    pub fn shadow(&self, part: &Conjunction) -> Option<Conjunction> {
        let mut rows = part.clone();
        self.define_quotients(&mut rows, []);
        self.varying(&rows).into_iter().all(|var| self.eliminate(&mut rows, var)).then_some(rows)
    }

    /// Notes in the context what the clause says. Says whether the context can still hold.
    pub fn learn(&mut self, clause: &Clause) -> bool {
        let [only] = &clause[..] else { return true };
        // Huge constants tell the scheduler nothing, and slow isl down.
        let Some(form) = only.as_affine().filter(|form| form.constant < 1 << 24) else {
            return true;
        };
        let is_possible = !self.is_empty(&[std::slice::from_ref(&form)]);
        insert(&mut self.context, tightened(form));
        is_possible
    }
}

impl Polynomial {
    /// Whether it is at least 0 only for sizes that are negative or tiny.
    pub fn is_tiny(&self) -> bool {
        let terms = self.varying_terms();
        let slope: i64 = terms.iter().map(|term| term.1).sum();
        terms.iter().all(|term| term.1 < 0) && self.constant() + TINY_SIZE * slope < 0
    }
}

/// Adds a lower bound, unless one that differs only by a constant is greater.
fn keep_best(bounds: &mut Vec<Bound>, new: Bound) {
    let is_parallel = |old: &&mut Bound| {
        old.denominator == new.denominator
            && old.numerator.varying_terms() == new.numerator.varying_terms()
    };
    match bounds.iter_mut().find(is_parallel) {
        Some(old) if old.numerator.constant() < new.numerator.constant() => *old = new,
        Some(_) => {}
        None => bounds.push(new),
    }
}
