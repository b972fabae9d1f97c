//! The range of each parameter: narrow enough that no number of the model overflows 64 bits.

use super::affine::{Polynomial, Var};
use super::demand::Clause;
use super::model::{Check, Quotient, Scop};
use super::numbers::Numbers;
use super::prover::tightened;
use super::reach::Time;

/// No polynomial may exceed 2 to this power.
const BITS: u32 = 60;

type Interval = (i128, i128);

pub struct Ranges {
    ranges: Vec<Interval>,
    /// What the parameters' types allow.
    natural: Vec<Interval>,
    quotients: Vec<Quotient>,
}

impl Ranges {
    /// Takes out the clauses that the ranges make up for. `None` if they cannot all hold.
    pub fn new(
        numbers: &Numbers,
        scop: &Scop,
        clauses: &mut Vec<(Clause, Time)>,
    ) -> Option<Ranges> {
        let of_type = |&id| {
            let half = 1i128 << (numbers.invariants.value(id).ty().int_bits().unwrap_or(64) - 1);
            (-half, half - 1)
        };
        let natural: Vec<Interval> = numbers.params.iter().map(of_type).collect();
        let mut ranges = Ranges {
            ranges: natural.clone(),
            natural,
            quotients: numbers.prover.quotients.clone(),
        };
        let rows = scop.statements.iter().flat_map(|each| each.domain.0.iter().flatten());
        let rows: Vec<Polynomial> = rows.map(Polynomial::from).collect();
        for polynomial in
            clauses.iter().flat_map(|each| &each.0).chain(&numbers.assumed.magnitudes).chain(&rows)
        {
            for (monomial, factor) in polynomial.varying_terms() {
                let spare = BITS.checked_sub(
                    bits(factor.unsigned_abs()) + bits(polynomial.terms.len() as u64),
                )?;
                monomial.iter().for_each(|&var| ranges.limit(var, spare / monomial.len() as u32));
            }
        }
        for (clause, _) in clauses.iter() {
            if let [only] = &clause[..]
                && let Some(form) = only.as_affine().map(tightened)
                && let [(Var::Param(param), sign)] = form.terms[..]
            {
                let ((low, high), constant) =
                    (&mut ranges.ranges[param], i128::from(form.constant));
                if sign > 0 { *low = (-constant).max(*low) } else { *high = constant.min(*high) }
            }
        }
        if ranges.ranges.iter().any(|range| range.0 > range.1) {
            return None;
        }
        clauses.retain(|each| !each.0.iter().any(|polynomial| ranges.interval(polynomial).0 >= 0));
        clauses
            .iter_mut()
            .for_each(|each| each.0.retain(|polynomial| ranges.interval(polynomial).1 >= 0));
        for at in (0..clauses.len()).rev() {
            let (clause, time) = clauses.remove(at);
            if !clauses.iter().any(|other| ranges.implies(&other.0, &clause)) {
                clauses.insert(at, (clause, time));
            }
        }
        clauses.iter().all(|each| !each.0.is_empty()).then_some(ranges)
    }

    /// `None` if the parameter's type allows nothing else.
    pub fn check(&self, param: usize) -> Option<Check> {
        let (low, high) = self.ranges[param];
        ((low, high) != self.natural[param]).then_some(Check::Range(param, low as i64, high as i64))
    }

    /// Only a clause with no other unknowns counts, since it can be tested as early.
    fn implies(&self, one: &Clause, other: &Clause) -> bool {
        let [only] = &one[..] else { return false };
        other.iter().any(|each| {
            only.vars().all(|var| each.vars().any(|own| own == var))
                && each.minus(only).is_some_and(|gap| self.interval(&gap).0 >= 0)
        })
    }

    /// Keeps the unknown's magnitude within 2 to a power.
    fn limit(&mut self, var: Var, power: u32) {
        match var {
            Var::Param(param) => {
                let (low, high) = &mut self.ranges[param];
                (*low, *high) = ((*low).max(-1 << power), (*high).min(1 << power));
            }
            Var::Quotient(index) => {
                let Quotient { dividend, divisor } = self.quotients[index].clone();
                let power = BITS
                    .min(power + divisor.ilog2())
                    .saturating_sub(bits(dividend.terms.len() as u64));
                for (var, factor) in dividend.terms {
                    self.limit(var, power.saturating_sub(bits(factor.unsigned_abs())));
                }
            }
            Var::Counter(_) => {}
        }
    }

    fn interval(&self, polynomial: &Polynomial) -> Interval {
        let of_var = |var: Var| match var {
            Var::Param(param) => self.ranges[param],
            Var::Quotient(index) => {
                let Quotient { dividend, divisor } = &self.quotients[index];
                let (low, high) = self.interval(&dividend.into());
                (low.div_euclid((*divisor).into()), high.div_euclid((*divisor).into()))
            }
            Var::Counter(_) => unreachable!("clauses name no counters"),
        };
        polynomial.terms.iter().fold((0, 0), |sum, (monomial, factor)| {
            let term = monomial
                .iter()
                .map(|&var| of_var(var))
                .fold((i128::from(*factor), i128::from(*factor)), product);
            (sum.0.saturating_add(term.0), sum.1.saturating_add(term.1))
        })
    }
}

fn product(a: Interval, b: Interval) -> Interval {
    let corners =
        [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)].map(|(a, b)| a.saturating_mul(b));
    corners.iter().fold((corners[0], corners[0]), |all, &each| (all.0.min(each), all.1.max(each)))
}

/// The least power of 2 that is no smaller.
fn bits(number: u64) -> u32 {
    number.next_power_of_two().ilog2()
}
