//! Integers as polynomials under `min` and `max`, and conditions on them.

use super::affine::{Affine, Polynomial, Set, Var};
use super::prover::Prover;

const MOST_LEAVES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Plain(Polynomial),
    Min(Box<[Form; 2]>),
    Max(Box<[Form; 2]>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    NonNegative(Polynomial),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Form {
    pub fn extreme(is_max: bool, one: Form, other: Form) -> Option<Form> {
        let is_small = one.leaves().len() + other.leaves().len() <= MOST_LEAVES;
        is_small.then(|| (if is_max { Form::Max } else { Form::Min })(Box::new([one, other])))
    }

    pub fn as_plain(&self) -> Option<&Polynomial> {
        if let Form::Plain(polynomial) = self { Some(polynomial) } else { None }
    }

    pub fn as_affine(&self) -> Option<Affine> {
        self.as_plain()?.as_affine()
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.as_plain()?.as_constant()
    }

    pub fn leaves(&self) -> Vec<&Polynomial> {
        match self {
            Form::Plain(polynomial) => vec![polynomial],
            Form::Min(both) | Form::Max(both) => both.iter().flat_map(Form::leaves).collect(),
        }
    }

    pub fn vars(&self) -> impl Iterator<Item = Var> {
        self.leaves().into_iter().flat_map(Polynomial::vars)
    }

    /// Changes each leaf. A change that reverses their order must say so.
    pub fn map(
        &self,
        reverses: bool,
        change: &mut dyn FnMut(&Polynomial) -> Option<Form>,
    ) -> Option<Form> {
        match self {
            Form::Plain(polynomial) => change(polynomial),
            Form::Min(both) | Form::Max(both) => {
                let is_max = matches!(self, Form::Max(_)) != reverses;
                Form::extreme(
                    is_max,
                    both[0].map(reverses, change)?,
                    both[1].map(reverses, change)?,
                )
            }
        }
    }

    /// `self + factor * other`.
    pub fn add_scaled(&self, factor: i64, other: &Form) -> Option<Form> {
        self.map(false, &mut |left| {
            other.map(factor < 0, &mut |right| left.add_scaled(factor, right).map(Form::Plain))
        })
    }

    pub fn times(&self, other: &Form) -> Option<Form> {
        match (self, other) {
            (Form::Plain(left), Form::Plain(right)) => left.times(right).map(Form::Plain),
            (form, factor @ Form::Plain(_)) | (factor, form) => {
                Form::from(0).add_scaled(factor.as_constant()?, form)
            }
        }
    }

    /// `self >= least`.
    pub fn at_least(&self, least: i64) -> Option<Condition> {
        let each =
            |both: &[Form; 2]| both.iter().map(|form| form.at_least(least)).collect::<Option<_>>();
        Some(match self {
            Form::Plain(polynomial) => Condition::NonNegative(polynomial.plus(-least)?),
            Form::Min(both) => Condition::All(each(both)?),
            Form::Max(both) => Condition::Any(each(both)?),
        })
    }

    /// `self <= most`.
    pub fn at_most(&self, most: i64) -> Option<Condition> {
        Some(self.at_least(most + 1)?.negated())
    }

    /// Without each `min` and `max` whose outcome is the same throughout the set.
    pub fn resolved(&self, prover: &Prover, set: &Set) -> Form {
        let (Form::Min(both) | Form::Max(both)) = self else { return self.clone() };
        let is_max = matches!(self, Form::Max(_));
        let [one, other] = [0, 1].map(|at| both[at].resolved(prover, set));
        let wins = |a: &Form, b: &Form| {
            let lead = if is_max { a.add_scaled(-1, b) } else { b.add_scaled(-1, a) };
            lead.and_then(|lead| lead.at_least(0)).is_some_and(|lead| lead.holds_on(prover, set))
        };
        match () {
            () if wins(&one, &other) => one,
            () if wins(&other, &one) => other,
            () => Form::extreme(is_max, one, other).expect("it has not grown"),
        }
    }
}

impl From<i64> for Form {
    fn from(number: i64) -> Form {
        Form::Plain(number.into())
    }
}

impl From<&Affine> for Form {
    fn from(form: &Affine) -> Form {
        Form::Plain(form.into())
    }
}

impl Condition {
    pub fn constant(truth: bool) -> Condition {
        if truth { Condition::All(Vec::new()) } else { Condition::Any(Vec::new()) }
    }

    pub fn negated(&self) -> Condition {
        let each = |parts: &[Condition]| parts.iter().map(Condition::negated).collect();
        match self {
            Condition::NonNegative(polynomial) => {
                let mut opposite = polynomial.negated();
                match opposite.constant() {
                    0 => opposite.terms.insert(0, (Default::default(), -1)),
                    1 => drop(opposite.terms.remove(0)),
                    _ => opposite.terms[0].1 -= 1,
                }
                Condition::NonNegative(opposite)
            }
            Condition::All(parts) => Condition::Any(each(parts)),
            Condition::Any(parts) => Condition::All(each(parts)),
        }
    }

    pub fn negated_if(self, negate: bool) -> Condition {
        if negate { self.negated() } else { self }
    }

    pub fn atoms(&self) -> Vec<&Polynomial> {
        match self {
            Condition::NonNegative(polynomial) => vec![polynomial],
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().flat_map(Condition::atoms).collect()
            }
        }
    }

    /// Where it holds, as parts that may be empty. `None` unless it is affine and small.
    pub fn to_set(&self) -> Option<Set> {
        let mut parts = Vec::new();
        match self {
            Condition::NonNegative(polynomial) => parts.push(vec![polynomial.as_affine()?]),
            Condition::Any(each) => {
                for one in each {
                    parts.append(&mut one.to_set()?.0);
                }
            }
            Condition::All(each) => {
                parts.push(Vec::new());
                for one in each {
                    let more = one.to_set().filter(|more| more.0.len() * parts.len() <= 32)?.0;
                    let with =
                        |part: Vec<_>| more.iter().map(move |rows| [&part[..], rows].concat());
                    parts = parts.into_iter().flat_map(with).collect();
                }
            }
        }
        Some(Set(parts))
    }

    /// Whether it is affine, and provably true throughout the set.
    pub fn holds_on(&self, prover: &Prover, set: &Set) -> bool {
        let misses = |rows: &Vec<_>| set.0.iter().all(|part| prover.is_empty(&[part, rows]));
        self.negated().to_set().is_some_and(|fails| fails.0.iter().all(misses))
    }
}
