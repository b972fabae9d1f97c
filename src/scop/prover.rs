//! The [`Solver`] in the setting of one model: with its quotients, its context and its budget.
//!
//! "Empty" and "implied" are proofs, while their opposites only mean that there is none.

use std::cell::Cell;

use num_integer::Integer;
use smallvec::SmallVec;

use super::affine::{Affine, Conjunction, Polynomial, Set, Var};
use super::limits;
use super::model::Quotient;
use super::solver::{Solver, negation};

/// The unknowns of one model, what is known of them, and the work that is left.
pub struct Prover {
    pub quotients: Vec<Quotient>,
    /// Constraints on the parameters that hold wherever the model is used.
    pub context: Conjunction,
    work_left: Cell<usize>,
}

/// The same constraint on integers, with the least factors.
pub fn tightened(mut form: Affine) -> Affine {
    let divisor = form.terms.iter().fold(0, |all, term| all.gcd(&term.1));
    if divisor > 1 {
        form.terms.iter_mut().for_each(|term| term.1 /= divisor);
        form.constant = form.constant.div_euclid(divisor);
    }
    form
}

/// Adds a constraint, unless a parallel one is stricter.
pub fn insert(rows: &mut Conjunction, form: Affine) {
    if form.terms.is_empty() && form.constant >= 0 {
        return;
    }
    match rows.iter_mut().find(|row| row.terms == form.terms) {
        Some(row) => row.constant = row.constant.min(form.constant),
        None => rows.push(form),
    }
}

impl Prover {
    pub fn new(work: usize) -> Prover {
        Prover { quotients: Vec::new(), context: Vec::new(), work_left: Cell::new(work) }
    }

    /// Says whether there was that much left.
    pub fn spend(&self, work: usize) -> bool {
        self.work_left.set(self.work_left.get().saturating_sub(work));
        self.work_left.get() > 0
    }

    pub fn work_left(&self) -> usize {
        self.work_left.get()
    }

    /// `floor(dividend / divisor)`, for a positive divisor.
    pub fn quotient(&mut self, dividend: &Affine, divisor: i64) -> Affine {
        if dividend.terms.iter().all(|term| term.1 % divisor == 0) {
            let terms = dividend.terms.iter().map(|&(var, factor)| (var, factor / divisor));
            return Affine {
                terms: terms.collect(),
                constant: dividend.constant.div_euclid(divisor),
            };
        }
        let quotient = Quotient { dividend: dividend.clone(), divisor };
        let known = self.quotients.iter().position(|each| *each == quotient);
        Affine::from(Var::Quotient(known.unwrap_or_else(|| {
            self.quotients.push(quotient);
            self.quotients.len() - 1
        })))
    }

    /// How many loops must surround a use of the unknown: 0 if it depends on no counter.
    pub fn depth_of(&self, var: Var) -> usize {
        match var {
            Var::Param(_) => 0,
            Var::Counter(depth) => depth + 1,
            Var::Quotient(index) => self.depth(self.quotients[index].dividend.vars()),
        }
    }

    pub fn depth(&self, vars: impl IntoIterator<Item = Var>) -> usize {
        vars.into_iter().map(|var| self.depth_of(var)).max().unwrap_or(0)
    }

    /// How many quotients lie inside one another in these unknowns.
    pub fn nesting(&self, vars: impl IntoIterator<Item = Var>) -> usize {
        let of = |var| match var {
            Var::Quotient(index) => 1 + self.nesting(self.quotients[index].dividend.vars()),
            _ => 0,
        };
        vars.into_iter().map(of).max().unwrap_or(0)
    }

    /// The parameters that the unknown is made of, with repeats.
    pub fn params_of(&self, var: Var) -> Vec<usize> {
        match var {
            Var::Param(param) => vec![param],
            Var::Counter(_) => Vec::new(),
            Var::Quotient(index) => {
                self.quotients[index].dividend.vars().flat_map(|var| self.params_of(var)).collect()
            }
        }
    }

    /// Replaces counters, also inside quotients.
    pub fn substitute(&mut self, of: &Polynomial, by: &[(Var, Polynomial)]) -> Option<Polynomial> {
        let mut all = by.to_vec();
        for var in of.vars() {
            if let Var::Quotient(index) = var
                && self.depth_of(var) > 0
                && all.iter().all(|each| each.0 != var)
            {
                let Quotient { dividend, divisor } = self.quotients[index].clone();
                let dividend = self.substitute(&(&dividend).into(), by)?.as_affine()?;
                all.push((var, (&self.quotient(&dividend, divisor)).into()));
            }
        }
        of.substitute(&all)
    }

    pub fn substitute_affine(&mut self, of: &Affine, by: &[(Var, Polynomial)]) -> Option<Affine> {
        self.substitute(&of.into(), by)?.as_affine()
    }

    /// Adds the constraints that define each quotient that the rows or `more` name.
    pub fn define_quotients(&self, rows: &mut Conjunction, more: impl IntoIterator<Item = Var>) {
        let more: SmallVec<[Var; 8]> = more.into_iter().collect();
        for (index, Quotient { dividend, divisor }) in self.quotients.iter().enumerate().rev() {
            let var = Var::Quotient(index);
            if more.contains(&var) || rows.iter().any(|row| row.factor(var) != 0) {
                let remainder = dividend - &(&Affine::from(var) * *divisor);
                insert(rows, &-&remainder + (divisor - 1));
                insert(rows, remainder);
            }
        }
    }

    /// Projects `var` out. The result may be larger than the true shadow; it says if it is not.
    pub fn eliminate(&self, rows: &mut Conjunction, var: Var) -> bool {
        let bounds: Conjunction = rows.extract_if(.., |row| row.factor(var) != 0).collect();
        let is_plain = |sign| bounds.iter().all(|row| row.factor(var) * sign <= 1);
        // The solver leaves out what is too large for it.
        let is_modest = |row: &Affine| {
            row.terms.len() <= 4
                && row.constant.abs() < 1 << 32
                && row.terms.iter().all(|term| term.1.abs() <= 64)
        };
        let is_exact =
            (is_plain(1) || is_plain(-1)) && bounds.len() <= 8 && bounds.iter().all(is_modest);
        let shadow = self.ask(|solver| {
            solver.project(&[&bounds], |each| each == var).unwrap_or(vec![(-1).into()])
        });
        shadow.iter().flatten().for_each(|row| insert(rows, row.clone()));
        is_exact && shadow.is_some()
    }

    /// Whether no point meets the constraints and the context.
    pub fn is_empty(&self, parts: &[&[Affine]]) -> bool {
        let mut definitions = Vec::new();
        if !self.quotients.is_empty() {
            let rows = parts.iter().copied().flatten().chain(&self.context);
            self.define_quotients(
                &mut definitions,
                rows.flat_map(Affine::vars).filter(|var| matches!(var, Var::Quotient(_))),
            );
        }
        let all: SmallVec<[_; 6]> =
            parts.iter().copied().chain([&self.context[..], &definitions]).collect();
        self.ask(|solver| solver.is_feasible(&all)) == Some(false)
    }

    /// `None` once the budget is spent.
    fn ask<T>(&self, question: impl FnOnce(&Solver) -> T) -> Option<T> {
        let solver = Solver::default();
        let answer = (self.work_left() > 0).then(|| question(&solver));
        self.spend(1 + solver.work() as usize);
        answer
    }

    /// Whether `form >= 0` wherever the constraints and the context hold.
    pub fn implies(&self, constraints: &[Affine], form: &Affine) -> bool {
        let is_stricter = |row: &Affine| row.terms == form.terms && row.constant <= form.constant;
        form.as_constant().is_some_and(|number| number >= 0)
            || constraints.iter().chain(&self.context).any(is_stricter)
            || self.is_empty(&[constraints, &[negation(form)]])
    }

    pub fn holds_on(&self, set: &Set, form: &Affine) -> bool {
        set.0.iter().all(|part| self.implies(part, form))
    }

    pub fn are_equal_on(&self, set: &Set, one: &Affine, other: &Affine) -> bool {
        one == other || {
            let difference = one - other;
            self.holds_on(set, &difference) && self.holds_on(set, &-&difference)
        }
    }

    /// Like [`Prover::are_equal_on`]. It sees that `i * n` is 0 where `i` is.
    pub fn agree_on(&self, set: &Set, one: &Polynomial, other: &Polynomial) -> bool {
        let vanishes = |part: &Conjunction| {
            let mut difference = one.minus(other)?;
            for var in self.varying(part) {
                let mut bounds = part.iter().filter(|row| {
                    row.factor(var).abs() == 1
                        && self.depth(row.without(var).vars()) < self.depth_of(var)
                });
                if difference.degree() > 1
                    && let Some(row) = bounds.find(|&row| self.implies(part, &-row))
                {
                    difference = difference
                        .substitute(&[(var, (&(&row.without(var) * -row.factor(var))).into())])?;
                }
            }
            let form = difference.as_affine()?;
            Some(self.implies(part, &form) && self.implies(part, &-&form))
        };
        one == other || set.0.iter().all(|part| vanishes(part) == Some(true))
    }

    /// Drops each constraint that the others imply, unless `is_wanted`.
    pub fn drop_redundant(&self, rows: &mut Conjunction, is_wanted: impl Fn(&Affine) -> bool) {
        for at in (0..rows.len()).rev() {
            if !is_wanted(&rows[at]) {
                let row = rows.remove(at);
                if !self.implies(rows, &row) {
                    rows.insert(at, row);
                }
            }
        }
    }

    /// Without parts that are empty. `None` if it has too many others.
    pub fn intersection(&self, one: &Set, other: &Set) -> Option<Set> {
        let mut parts = Vec::new();
        for left in &one.0 {
            for right in &other.0 {
                let mut part = left.clone();
                for row in right.iter().filter(|row| !self.implies(left, row)) {
                    insert(&mut part, tightened(row.clone()));
                }
                if part == *left || !self.is_empty(&[&part]) {
                    parts.push(part);
                }
            }
        }
        self.coalesced(parts)
    }

    /// The union of the parts, joined where two make one. `None` if there are too many.
    pub fn coalesced(&self, mut parts: Vec<Conjunction>) -> Option<Set> {
        let mut done: Vec<Conjunction> = Vec::new();
        parts.reverse();
        while let Some(part) = parts.pop() {
            match done
                .iter()
                .enumerate()
                .find_map(|(at, other)| Some((at, self.joined(other, &part)?)))
            {
                Some((at, both)) => {
                    done.remove(at);
                    parts.push(both);
                }
                None if done.len() == limits::PARTS => return None,
                None => done.push(part),
            }
        }
        Some(Set(done))
    }

    /// The union, if the constraints of either that hold on both describe it.
    fn joined(&self, one: &Conjunction, other: &Conjunction) -> Option<Conjunction> {
        let sort = |rows: &Conjunction, on: &Conjunction| -> (Conjunction, Conjunction) {
            rows.iter().cloned().partition(|row| self.implies(on, row))
        };
        let ((mut hull, only_one), (shared, only_other)) = (sort(one, other), sort(other, one));
        shared.into_iter().for_each(|row| insert(&mut hull, row));
        let leaves_no_gap = |a| {
            let outside = |b| self.is_empty(&[&hull, &[negation(a), negation(b)]]);
            only_other.iter().all(outside)
        };
        only_one.iter().all(leaves_no_gap).then_some(hull)
    }
}
