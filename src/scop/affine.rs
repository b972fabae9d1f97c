//! Affine forms, polynomials and sets over exact integers, without isl.
//!
//! The model is built from these alone, because every isl call costs microseconds.

use std::ops::{Add, Mul, Neg, Sub};

use smallvec::{SmallVec, smallvec};

/// An integer unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Var {
    /// An index into [`Scop::params`](super::Scop::params).
    Param(usize),
    /// The counter of the surrounding loop at this depth; 0 is the outermost.
    Counter(usize),
    /// An index into [`Scop::quotients`](super::Scop::quotients).
    Quotient(usize),
}

/// `constant + Σ factor * var`. The terms are sorted, and no factor is 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Affine {
    pub terms: SmallVec<[(Var, i64); 3]>,
    pub constant: i64,
}

impl From<i64> for Affine {
    fn from(constant: i64) -> Self {
        Affine { terms: SmallVec::new(), constant }
    }
}

impl From<Var> for Affine {
    fn from(var: Var) -> Self {
        Affine { terms: smallvec![(var, 1)], constant: 0 }
    }
}

impl Affine {
    pub fn factor(&self, var: Var) -> i64 {
        self.terms.iter().find(|term| term.0 == var).map_or(0, |term| term.1)
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn vars(&self) -> impl Iterator<Item = Var> {
        self.terms.iter().map(|term| term.0)
    }

    /// `self + factor * other`, or `None` if a number overflows.
    pub fn checked_add_scaled(&self, factor: i64, other: &Affine) -> Option<Affine> {
        let mut sum = self.clone();
        sum.constant = sum.constant.checked_add(factor.checked_mul(other.constant)?)?;
        for &(var, each) in &other.terms {
            let more = factor.checked_mul(each)?;
            match sum.terms.binary_search_by_key(&var, |term| term.0) {
                Ok(at) => sum.terms[at].1 = sum.terms[at].1.checked_add(more)?,
                Err(at) => sum.terms.insert(at, (var, more)),
            }
        }
        sum.terms.retain(|term| term.1 != 0);
        Some(sum)
    }

    /// The form without its term in `var`.
    pub fn without(&self, var: Var) -> Affine {
        let terms = self.terms.iter().copied().filter(|term| term.0 != var).collect();
        Affine { terms, constant: self.constant }
    }

    pub fn substitute(&self, var: Var, by: &Affine) -> Affine {
        self.without(var).add_scaled(self.factor(var), by)
    }

    fn add_scaled(&self, factor: i64, other: &Affine) -> Affine {
        self.checked_add_scaled(factor, other).expect("a model's numbers are far from overflowing")
    }
}

impl Add<&Affine> for &Affine {
    type Output = Affine;

    fn add(self, other: &Affine) -> Affine {
        self.add_scaled(1, other)
    }
}

impl Sub<&Affine> for &Affine {
    type Output = Affine;

    fn sub(self, other: &Affine) -> Affine {
        self.add_scaled(-1, other)
    }
}

impl Add<i64> for &Affine {
    type Output = Affine;

    fn add(self, number: i64) -> Affine {
        self + &Affine::from(number)
    }
}

impl Mul<i64> for &Affine {
    type Output = Affine;

    fn mul(self, factor: i64) -> Affine {
        Affine::default().add_scaled(factor, self)
    }
}

impl Neg for &Affine {
    type Output = Affine;

    fn neg(self) -> Affine {
        self * -1
    }
}

/// The points at which every form is at least 0. An equality is two opposite forms.
pub type Conjunction = Vec<Affine>;

/// A union of conjunctions, which may overlap. Nearly every domain has just one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Set(pub Vec<Conjunction>);

/// A sorted product of unknowns. The empty one is 1.
pub type Monomial = SmallVec<[Var; 3]>;

/// `Σ factor * monomial`. The terms are sorted, and no factor is 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Polynomial {
    pub terms: Vec<(Monomial, i64)>,
}

impl From<&Affine> for Polynomial {
    fn from(form: &Affine) -> Self {
        let constant = (form.constant != 0).then(|| (Monomial::new(), form.constant));
        let terms = form.terms.iter().map(|&(var, factor)| (smallvec![var], factor));
        Polynomial { terms: constant.into_iter().chain(terms).collect() }
    }
}

impl From<i64> for Polynomial {
    fn from(number: i64) -> Self {
        Polynomial::from(&Affine::from(number))
    }
}

impl From<Var> for Polynomial {
    fn from(var: Var) -> Self {
        Polynomial::from(&Affine::from(var))
    }
}

impl Polynomial {
    pub fn as_affine(&self) -> Option<Affine> {
        let mut form = Affine::default();
        for (monomial, factor) in &self.terms {
            match monomial[..] {
                [] => form.constant = *factor,
                [var] => form.terms.push((var, *factor)),
                _ => return None,
            }
        }
        Some(form)
    }

    pub fn as_constant(&self) -> Option<i64> {
        match &self.terms[..] {
            [] => Some(0),
            [(monomial, factor)] if monomial.is_empty() => Some(*factor),
            _ => None,
        }
    }
}
