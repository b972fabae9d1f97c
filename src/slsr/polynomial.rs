//! Polynomials over atoms, with coefficients modulo 2^bits.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use super::graph::NodeId;

/// Arithmetic that would need more terms than this, or a higher degree, is an atom instead.
const MAX_TERMS: usize = 12;
const MAX_DEGREE: usize = 4;

/// A product of atoms, in descending order, and so with the unused places last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Monomial([Option<NodeId>; MAX_DEGREE]);

impl Monomial {
    /// `None` if there are too many.
    fn of(atoms: impl IntoIterator<Item = NodeId>) -> Option<Self> {
        let mut places = [None; MAX_DEGREE];
        for (index, atom) in atoms.into_iter().enumerate() {
            *places.get_mut(index)? = Some(atom);
        }
        places.sort_unstable_by(|a, b| b.cmp(a));
        Some(Self(places))
    }

    fn atoms(self) -> impl Iterator<Item = NodeId> {
        self.0.into_iter().map_while(|place| place)
    }

    pub fn degree(self) -> usize {
        self.atoms().count()
    }

    fn divide(mut self, atom: NodeId) -> Option<Self> {
        let index = self.atoms().position(|own| own == atom)?;
        self.0[index] = None;
        self.0[index..].rotate_left(1);
        Some(self)
    }
}

/// A set of atoms, in ascending order.
pub type Atoms = SmallVec<[NodeId; 8]>;

type Terms = SmallVec<[Term; 3]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Term {
    pub monomial: Monomial,
    /// Never zero.
    pub coefficient: i128,
}

impl Term {
    /// A hash that adds up: see [`Polynomial::fingerprint`].
    pub fn fingerprint(&self) -> u64 {
        let hash = FxBuildHasher.hash_one(self);
        // Fx is nearly linear in its input, so without mixing different sums would collide.
        (hash ^ (hash >> 32)).wrapping_mul(hash | 1)
    }
}

/// Terms are in ascending order, and all numbers are sign-extended from `bits`, so two polynomials
/// are equal if their fields are.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Polynomial {
    terms: Terms,
    constant: i128,
    bits: u32,
}

/// The low `bits` of `value`, read as a signed number.
pub fn wrap(value: i128, bits: u32) -> i128 {
    value << (128 - bits) >> (128 - bits)
}

impl Polynomial {
    pub fn number(value: i128, bits: u32) -> Self {
        Self { terms: SmallVec::new(), constant: wrap(value, bits), bits }
    }

    pub fn atom(atom: NodeId, bits: u32) -> Self {
        let term = Term { monomial: Monomial::of([atom]).expect("one atom fits"), coefficient: 1 };
        Self { terms: smallvec![term], constant: 0, bits }
    }

    fn new(terms: impl IntoIterator<Item = Term>, constant: i128, bits: u32) -> Self {
        let mut terms: Terms = terms.into_iter().collect();
        terms.sort_unstable_by_key(|term| term.monomial);
        terms.dedup_by(|next, kept| {
            let alike = next.monomial == kept.monomial;
            if alike {
                kept.coefficient = kept.coefficient.wrapping_add(next.coefficient);
            }
            alike
        });
        terms.retain(|term| {
            term.coefficient = wrap(term.coefficient, bits);
            term.coefficient != 0
        });
        Self { terms, constant: wrap(constant, bits), bits }
    }

    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    pub fn constant(&self) -> i128 {
        self.constant
    }

    pub fn with_constant(&self, constant: i128) -> Self {
        Self { terms: Terms::from_slice(&self.terms), constant: wrap(constant, self.bits), ..*self }
    }

    /// Whether it is more than an atom plus a constant.
    pub fn is_compound(&self) -> bool {
        match self.terms() {
            [only] => only.coefficient != 1 || only.monomial.degree() > 1,
            terms => !terms.is_empty(),
        }
    }

    /// Whether computing it takes a multiply, and not just shifts and adds.
    pub fn has_product(&self) -> bool {
        let is_shift = |term: &Term| term.coefficient.unsigned_abs().is_power_of_two();
        self.terms.iter().any(|term| term.monomial.degree() > 1 || !is_shift(term))
    }

    fn factors(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.terms.iter().flat_map(|term| term.monomial.atoms())
    }

    pub fn atoms(&self) -> Atoms {
        let mut atoms: Atoms = self.factors().collect();
        atoms.sort_unstable();
        atoms.dedup();
        atoms
    }

    pub fn has_all_atoms_of(&self, other: &Self) -> bool {
        other.factors().all(|atom| self.factors().any(|own| own == atom))
    }

    pub fn is_within_limits(&self) -> bool {
        self.terms.len() <= MAX_TERMS
    }

    /// The sum of the terms' fingerprints, so that a term can be taken out by a subtraction.
    pub fn fingerprint(&self) -> u64 {
        self.terms.iter().map(Term::fingerprint).fold(0, u64::wrapping_add)
    }

    /// Each term, with the fingerprint of the other terms.
    pub fn fingerprints_without_each_term(&self) -> impl Iterator<Item = (&Term, u64)> {
        let whole = self.fingerprint();
        self.terms.iter().map(move |term| (term, whole.wrapping_sub(term.fingerprint())))
    }

    fn scaled_terms(&self, factor: i128) -> impl Iterator<Item = Term> + '_ {
        self.terms.iter().map(move |term| Term {
            monomial: term.monomial,
            coefficient: term.coefficient.wrapping_mul(factor),
        })
    }

    pub fn scaled(&self, factor: i128) -> Self {
        Self::new(self.scaled_terms(factor), self.constant.wrapping_mul(factor), self.bits)
    }

    pub fn plus(&self, other: &Self) -> Self {
        let terms = self.scaled_terms(1).chain(other.scaled_terms(1));
        Self::new(terms, self.constant.wrapping_add(other.constant), self.bits)
    }

    pub fn minus(&self, other: &Self) -> Self {
        let terms = self.scaled_terms(1).chain(other.scaled_terms(-1));
        Self::new(terms, self.constant.wrapping_sub(other.constant), self.bits)
    }

    /// `None` if the degree would be too high.
    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut terms: Terms =
            self.scaled_terms(other.constant).chain(other.scaled_terms(self.constant)).collect();
        for left in &self.terms {
            for right in other.scaled_terms(left.coefficient) {
                let monomial = Monomial::of(left.monomial.atoms().chain(right.monomial.atoms()))?;
                terms.push(Term { monomial, ..right });
            }
        }
        Some(Self::new(terms, self.constant.wrapping_mul(other.constant), self.bits))
    }

    /// Whether every term has a negative coefficient.
    pub fn is_negative(&self) -> bool {
        self.terms.iter().all(|term| term.coefficient < 0)
    }

    /// Splits off the common factor of all numbers, which is negative if none is positive.
    pub fn factor_content(&self) -> (i128, Self) {
        let coefficients = self.terms.iter().map(|term| term.coefficient);
        let magnitudes = coefficients.chain([self.constant]).map(i128::unsigned_abs);
        let magnitude = magnitudes.fold(0, num_integer::gcd).max(1).cast_signed();
        let negative = self.is_negative() && self.constant <= 0;
        let content = if negative { magnitude.wrapping_neg() } else { magnitude };
        let terms = self.terms.iter().map(|term| Term {
            monomial: term.monomial,
            coefficient: term.coefficient.wrapping_div(content),
        });
        (content, Self::new(terms, self.constant.wrapping_div(content), self.bits))
    }

    /// The atom that is in the most terms, and among those the last.
    pub fn commonest_atom(&self) -> Option<NodeId> {
        let count =
            |atom| self.terms.iter().filter(|term| term.monomial.0.contains(&Some(atom))).count();
        self.factors().max_by_key(|&atom| (count(atom), atom))
    }

    /// The quotient and remainder: `self == quotient * atom + remainder`.
    pub fn divide(&self, atom: NodeId) -> (Self, Self) {
        let (mut quotient, mut remainder, mut constant) = (Terms::new(), Terms::new(), 0);
        for &term in &self.terms {
            match term.monomial.divide(atom) {
                None => remainder.push(term),
                Some(monomial) if monomial.degree() == 0 => constant = term.coefficient,
                Some(monomial) => quotient.push(Term { monomial, ..term }),
            }
        }
        (Self::new(quotient, constant, self.bits), Self::new(remainder, self.constant, self.bits))
    }
}
