//! Arithmetic on polynomials. A result that would be huge is `None`, so nothing can overflow.

use num_integer::Integer;

use super::affine::{Monomial, Polynomial, Var};

/// No factor is larger, so that a sum of a few is still safe.
pub const LARGEST_FACTOR: i64 = 1 << 48;
const MOST_TERMS: usize = 64;
const HIGHEST_DEGREE: usize = 8;

impl Polynomial {
    pub fn collect(mut terms: Vec<(Monomial, i64)>) -> Option<Polynomial> {
        terms.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        terms.dedup_by(|next, kept| {
            next.0 == kept.0 && {
                kept.1 = kept.1.saturating_add(next.1);
                true
            }
        });
        terms.retain(|term| term.1 != 0);
        let is_small = |(monomial, factor): &(Monomial, i64)| {
            monomial.len() <= HIGHEST_DEGREE && factor.unsigned_abs() <= LARGEST_FACTOR as u64
        };
        (terms.len() <= MOST_TERMS && terms.iter().all(is_small)).then_some(Polynomial { terms })
    }

    pub fn is_zero(&self) -> bool {
        self.terms.is_empty()
    }

    pub fn constant(&self) -> i64 {
        self.terms.first().filter(|term| term.0.is_empty()).map_or(0, |term| term.1)
    }

    /// The terms that are not constant.
    pub fn varying_terms(&self) -> &[(Monomial, i64)] {
        &self.terms[usize::from(self.constant() != 0)..]
    }

    pub fn degree(&self) -> usize {
        self.terms.iter().map(|term| term.0.len()).max().unwrap_or(0)
    }

    /// With repeats.
    pub fn vars(&self) -> impl Iterator<Item = Var> {
        self.terms.iter().flat_map(|term| term.0.iter().copied())
    }

    /// `self + factor * other`.
    pub fn add_scaled(&self, factor: i64, other: &Polynomial) -> Option<Polynomial> {
        let mut terms = Vec::with_capacity(self.terms.len() + other.terms.len());
        terms.extend_from_slice(&self.terms);
        for (monomial, each) in &other.terms {
            let more = each.checked_mul(factor).filter(|n| n.unsigned_abs() < 1 << 62)?;
            terms.push((monomial.clone(), more));
        }
        Polynomial::collect(terms)
    }

    pub fn plus(&self, number: i64) -> Option<Polynomial> {
        self.add_scaled(1, &number.into())
    }

    pub fn minus(&self, other: &Polynomial) -> Option<Polynomial> {
        self.add_scaled(-1, other)
    }

    pub fn scaled(&self, factor: i64) -> Option<Polynomial> {
        Polynomial::default().add_scaled(factor, self)
    }

    pub fn negated(&self) -> Polynomial {
        Polynomial { terms: self.terms.iter().map(|term| (term.0.clone(), -term.1)).collect() }
    }

    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        let mut terms = Vec::with_capacity(self.terms.len() * other.terms.len());
        for (left, a) in &self.terms {
            for (right, b) in &other.terms {
                let mut monomial: Monomial = left.iter().chain(right).copied().collect();
                monomial.sort_unstable();
                let factor = a.checked_mul(*b).filter(|n| n.unsigned_abs() < 1 << 56)?;
                terms.push((monomial, factor));
            }
        }
        Polynomial::collect(terms)
    }

    /// The greatest common divisor of its factors; 0 for 0.
    pub fn content(&self) -> i64 {
        self.terms.iter().fold(0, |all, term| all.gcd(&term.1))
    }

    pub fn divided_exactly(&self, divisor: i64) -> Option<Polynomial> {
        let terms = self.terms.iter().map(|term| (term.0.clone(), term.1 / divisor));
        (self.content() % divisor == 0).then(|| Polynomial { terms: terms.collect() })
    }

    /// `(factor, rest)` such that `self = factor * var + rest`, and `rest` is free of `var`.
    pub fn split(&self, var: Var) -> (Polynomial, Polynomial) {
        let (mut factor, mut rest) = (Polynomial::default(), Polynomial::default());
        for (monomial, number) in &self.terms {
            let mut monomial = monomial.clone();
            let part = match monomial.iter().position(|&each| each == var) {
                Some(at) => {
                    monomial.remove(at);
                    &mut factor
                }
                None => &mut rest,
            };
            part.terms.push((monomial, *number));
        }
        factor.terms.sort_unstable();
        (factor, rest)
    }

    /// Replaces each unknown for which `by` has an answer, all at once.
    pub fn substitute(&self, by: &[(Var, Polynomial)]) -> Option<Polynomial> {
        let mut terms = Vec::with_capacity(self.terms.len());
        let replacement = |var: Var| by.iter().find(|each| each.0 == var).map(|each| &each.1);
        for (monomial, factor) in &self.terms {
            let kept = monomial.iter().copied().filter(|&var| replacement(var).is_none());
            let mut product = Polynomial { terms: vec![(kept.collect(), *factor)] };
            for other in monomial.iter().filter_map(|&var| replacement(var)) {
                product = product.times(other)?;
            }
            terms.append(&mut product.terms);
        }
        Polynomial::collect(terms)
    }

    /// The term of the highest degree; among several, the last.
    fn leading(&self) -> Option<&(Monomial, i64)> {
        self.terms.iter().max_by_key(|term| term.0.len())
    }

    /// A quotient and a remainder, in which the divisor's leading term is as small as can be.
    pub fn divided(&self, divisor: &Polynomial) -> Option<(Polynomial, Polynomial)> {
        let (mut quotient, mut rest) = (Polynomial::default(), self.clone());
        for _ in 0..HIGHEST_DEGREE {
            let more = rest.quotient(divisor)?;
            if more.is_zero() {
                break;
            }
            (quotient, rest) = (quotient.add_scaled(1, &more)?, rest.minus(&more.times(divisor)?)?);
        }
        Some((quotient, rest))
    }

    /// A quotient that leaves as little as it can of the multiples of the divisor's leading term.
    /// Factors are rounded to the nearest, so 639 is 640 - 1.
    fn quotient(&self, divisor: &Polynomial) -> Option<Polynomial> {
        let (lead, lead_factor) = divisor.leading()?;
        let mut terms = Vec::new();
        for (monomial, factor) in &self.terms {
            let mut left = monomial.clone();
            let mut remove = |var| left.iter().position(|v| v == var).map(|at| left.remove(at));
            if lead.iter().all(|var| remove(var).is_some()) {
                let size = lead_factor.abs();
                let nearest = lead_factor.signum() * (2 * factor + size - 1).div_euclid(2 * size);
                terms.push((left, nearest));
            }
        }
        Polynomial::collect(terms)
    }
}
