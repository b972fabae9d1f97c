//! Fourier-Motzkin elimination, for the thousands of small questions that models raise.
//!
//! It rounds to integers at each step, so it is exact where factors are 1 or -1. Elsewhere, and past
//! its limits, it errs towards a larger set: a dependence too many, or a loop that is too long.

use std::cell::Cell;

use num_integer::Integer;
use smallvec::SmallVec;

use super::affine::{Affine, Conjunction, Var};

const MAX_UNKNOWNS: usize = 32;
const MAX_CONSTRAINTS: usize = 120;
const MAX_FACTOR: i32 = 1 << 14;
const MAX_CONSTANT: i64 = 1 << 40;

/// Answers questions, and counts the work that they take.
#[derive(Default)]
pub struct Solver {
    work: Cell<u64>,
}

/// `low <= high`.
pub fn at_most(low: &Affine, high: &Affine) -> Affine {
    high - low
}

/// `low < high`.
pub fn below(low: &Affine, high: &Affine) -> Affine {
    &(high - low) + -1
}

/// The constraint that holds exactly where this one does not.
pub fn negation(constraint: &Affine) -> Affine {
    &-constraint + -1
}

/// `a == b`.
pub fn equal(a: &Affine, b: &Affine) -> [Affine; 2] {
    [a - b, b - a]
}

/// Replaces all variables at once. Those for which `value` gives nothing stay.
pub fn replace(form: &Affine, value: impl Fn(Var) -> Option<Affine>) -> Affine {
    form.terms.iter().fold(Affine::from(form.constant), |sum, &(var, factor)| {
        let value = value(var).unwrap_or_else(|| var.into());
        sum.checked_add_scaled(factor, &value).expect("a model's numbers are far from overflowing")
    })
}

impl Solver {
    /// The constraints handled so far.
    pub fn work(&self) -> u64 {
        self.work.get()
    }

    /// Whether some point may meet all the constraints.
    pub fn is_feasible(&self, parts: &[&[Affine]]) -> bool {
        self.solve(parts, |_| true).is_some()
    }

    pub fn implies(&self, parts: &[&[Affine]], constraint: &Affine) -> bool {
        let is_plain = |known: &Affine| {
            known.terms == constraint.terms && known.constant <= constraint.constant
        };
        parts.iter().copied().flatten().any(is_plain)
            || !self.is_feasible(&[parts, &[&[negation(constraint)]]].concat())
    }

    /// The constraints that follow neither from the others nor from what is `known`.
    pub fn simplify(&self, mut constraints: Conjunction, known: &[Affine]) -> Conjunction {
        // The most intricate go first, so that of two which say the same the simpler stays.
        constraints.sort_by_key(|each| each.terms.len());
        for at in (0..constraints.len()).rev() {
            if self.implies(&[known, &constraints[..at], &constraints[at + 1..]], &constraints[at])
            {
                constraints.remove(at);
            }
        }
        constraints
    }

    /// The greatest value of a form, if it has one that is a number.
    pub fn maximum(&self, parts: &[&[Affine]], form: &Affine) -> Option<i64> {
        let result = Var::Counter(usize::MAX);
        let reached = [at_most(&result.into(), form)];
        let bounds = self.solve(&[parts, &[&reached]].concat(), |var| var != result)?;
        bounds.rows.first().map(|bound| bound.constant)
    }

    /// What the constraints say without the `hidden` variables, or `None` if they cannot be met.
    pub fn project(
        &self,
        parts: &[&[Affine]],
        hidden: impl Fn(Var) -> bool,
    ) -> Option<Conjunction> {
        Some(self.solve(parts, hidden)?.constraints())
    }

    /// Like [`Solver::project`] for one variable. `None` too if a constraint is past the limits.
    pub fn project_all(&self, constraints: &[Affine], hidden: Var) -> Option<Conjunction> {
        let system = self.solve(&[constraints], |var| var == hidden)?;
        system.is_whole.then(|| system.constraints())
    }

    fn solve(&self, parts: &[&[Affine]], hidden: impl Fn(Var) -> bool) -> Option<System> {
        let mut system =
            System { unknowns: SmallVec::new(), rows: Vec::with_capacity(32), is_whole: true };
        self.work.set(self.work.get() + parts.iter().map(|part| part.len() as u64).sum::<u64>());
        for constraint in parts.iter().copied().flatten() {
            match system.row(constraint) {
                Some(row) => system.add(row)?,
                None => system.is_whole = false,
            }
        }
        let columns = system.unknowns.iter().enumerate().filter(|(_, var)| hidden(**var));
        let hidden = columns.fold(0, |mask, (column, _)| mask | 1 << column);
        while let Some(column) = system.cheapest(hidden) {
            self.work.set(self.work.get() + system.rows.len() as u64);
            system.eliminate(column)?;
        }
        Some(system)
    }
}

/// A constraint, with a bit for each column whose factor is above or below 0.
#[derive(Clone, Copy, Default)]
struct Row {
    factors: [i32; MAX_UNKNOWNS],
    constant: i64,
    positive: u32,
    negative: u32,
}

fn columns(mut mask: u32) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

impl Row {
    fn used(&self) -> u32 {
        self.positive | self.negative
    }

    fn set(&mut self, column: usize, factor: i32) {
        self.factors[column] = factor;
        self.positive |= u32::from(factor > 0) << column;
        self.negative |= u32::from(factor < 0) << column;
    }

    /// Whether its factors are the other's times `sign`.
    fn is_along(&self, other: &Row, sign: i32) -> bool {
        self.used() == other.used()
            && columns(self.used()).all(|at| self.factors[at] == sign * other.factors[at])
    }

    /// The sum of a lower and an upper bound in which a column cancels.
    fn combine(low: &Row, high: &Row, column: usize) -> Row {
        let (a, b) = (-high.factors[column], low.factors[column]);
        let constant = low.constant * i64::from(a) + high.constant * i64::from(b);
        let mut sum = Row { constant, ..Row::default() };
        for at in columns(low.used() | high.used()) {
            sum.set(at, low.factors[at] * a + high.factors[at] * b);
        }
        sum
    }
}

struct System {
    unknowns: SmallVec<[Var; MAX_UNKNOWNS]>,
    rows: Vec<Row>,
    /// Whether no constraint has been left out.
    is_whole: bool,
}

impl System {
    fn constraints(&self) -> Conjunction {
        let form = |row: &Row| {
            let terms = self.unknowns.iter().zip(row.factors).filter(|term| term.1 != 0);
            let terms = terms.map(|(&var, factor)| (var, factor.into())).collect();
            let mut form = Affine { terms, constant: row.constant };
            form.terms.sort_unstable();
            form
        };
        self.rows.iter().map(form).collect()
    }

    fn row(&mut self, form: &Affine) -> Option<Row> {
        let mut row = Row { constant: form.constant, ..Row::default() };
        for &(var, factor) in &form.terms {
            let column = self.unknowns.iter().position(|&known| known == var).or_else(|| {
                (self.unknowns.len() < MAX_UNKNOWNS).then(|| self.unknowns.push(var))?;
                Some(self.unknowns.len() - 1)
            })?;
            row.set(column, factor.try_into().ok().filter(|&factor| factor != i32::MIN)?);
        }
        Some(row)
    }

    /// Adds a constraint in its tightest form. Gives `None` if that contradicts another outright.
    fn add(&mut self, mut new: Row) -> Option<()> {
        let used = columns(new.used());
        if new.used() == 0 {
            return (new.constant >= 0).then_some(());
        }
        if used.clone().any(|at| new.factors[at].abs() != 1) {
            let divisor = used.clone().fold(0, |divisor, at| new.factors[at].gcd(&divisor));
            used.clone().for_each(|at| new.factors[at] /= divisor);
            new.constant = new.constant.div_euclid(divisor.into());
            if used.clone().any(|at| new.factors[at].abs() > MAX_FACTOR) {
                self.is_whole = false;
                return Some(());
            }
        }
        if !(-MAX_CONSTANT..=MAX_CONSTANT).contains(&new.constant) {
            self.is_whole = false;
            return Some(());
        }
        let mut parallel = None;
        for (at, old) in self.rows.iter().enumerate().filter(|(_, old)| old.used() == new.used()) {
            if old.is_along(&new, 1) {
                parallel = Some(at);
            } else if old.constant + new.constant < 0 && old.is_along(&new, -1) {
                return None;
            }
        }
        match parallel {
            Some(at) => self.rows[at].constant = self.rows[at].constant.min(new.constant),
            None if self.rows.len() < MAX_CONSTRAINTS => self.rows.push(new),
            None => self.is_whole = false,
        }
        Some(())
    }

    /// The hidden column whose elimination leaves the fewest constraints.
    fn cheapest(&self, hidden: u32) -> Option<usize> {
        let (mut lower, mut upper) = ([0; MAX_UNKNOWNS], [0; MAX_UNKNOWNS]);
        let mut used = 0;
        for row in &self.rows {
            columns(row.positive).for_each(|at| lower[at] += 1);
            columns(row.negative).for_each(|at| upper[at] += 1);
            used |= row.used();
        }
        columns(used & hidden).min_by_key(|&at| lower[at] * upper[at] - lower[at] - upper[at])
    }

    fn eliminate(&mut self, column: usize) -> Option<()> {
        let (mut lower, mut upper) = (SmallVec::<[Row; 6]>::new(), SmallVec::<[Row; 6]>::new());
        let mut at = 0;
        while let Some(row) = self.rows.get(at) {
            match row.factors[column].signum() {
                0 => at += 1,
                1 => lower.push(self.rows.swap_remove(at)),
                _ => upper.push(self.rows.swap_remove(at)),
            }
        }
        let pairs =
            || (0..lower.len()).flat_map(|low| (0..upper.len()).map(move |high| (low, high)));
        let equality = pairs().find(|&(low, high)| {
            lower[low].constant + upper[high].constant == 0 && lower[low].is_along(&upper[high], -1)
        });
        for (low, high) in pairs() {
            // With an equality, the other pairs only repeat what substituting it gives.
            if equality.is_none_or(|equality| low == equality.0 || high == equality.1) {
                self.add(Row::combine(&lower[low], &upper[high], column))?;
            }
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counter(depth: usize) -> Affine {
        Var::Counter(depth).into()
    }

    #[test]
    fn a_cycle_of_strict_bounds_has_no_point() {
        let (i, j, k) = (counter(0), counter(1), counter(2));
        let chain = [below(&i, &j), below(&j, &k)];
        let solver = Solver::default();
        assert!(solver.is_feasible(&[&chain, &[at_most(&k, &(&i + 2))]]));
        assert!(!solver.is_feasible(&[&chain, &[at_most(&k, &(&i + 1))]]));
        assert_eq!(solver.maximum(&[&chain], &(&i - &k)), Some(-2));
        assert_eq!(solver.maximum(&[&chain], &(&k - &i)), None);
    }

    #[test]
    fn even_and_odd_never_meet() {
        let (even, odd) = (&counter(0) * 2, &(&counter(1) * 2) + 1);
        assert!(!Solver::default().is_feasible(&[&[at_most(&even, &odd), at_most(&odd, &even)]]));
    }

    /// Both the search and the checker trust "no point", so compare it with counting.
    #[test]
    fn no_system_with_a_point_is_called_empty() {
        let mut state = 1u64;
        let mut random = |reach: i64| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (state >> 33) as i64 % (2 * reach + 1) - reach
        };
        let mut proved_empty = 0;
        for _ in 0..3000 {
            let rows: Vec<[i64; 4]> =
                (0..6).map(|_| [random(2), random(2), random(3), random(5)]).collect();
            let form = |row: &[i64; 4]| {
                (0..3).fold(Affine::from(row[3]), |sum, at| &sum + &(&counter(at) * row[at]))
            };
            let system: Conjunction = rows.iter().map(form).collect();
            if !Solver::default().is_feasible(&[&system]) {
                proved_empty += 1;
                for point in (0..13 * 13 * 13).map(|n| [n % 13 - 6, n / 13 % 13 - 6, n / 169 - 6]) {
                    let value =
                        |row: &[i64; 4]| (0..3).map(|at| row[at] * point[at]).sum::<i64>() + row[3];
                    assert!(rows.iter().any(|row| value(row) < 0), "{rows:?} holds at {point:?}");
                }
            }
        }
        assert!(proved_empty > 300);
    }
}
