//! What a model takes for granted about its parameters, which the run-time test makes sure of.

use super::affine::{Polynomial, Set, Var};
use super::demand::{Clause, Demand, Need};
use super::form::Condition;
use super::model::InvariantId;
use super::numbers::Numbers;
use super::reach::Time;
use crate::llvm::Value;

#[derive(Default)]
pub struct Assumptions {
    /// Each with the point of the walk from which on the model relies on it.
    pub clauses: Vec<(Clause, Time)>,
    /// Polynomials in the parameters that must stay far from the limits of 64 bits.
    pub magnitudes: Vec<Polynomial>,
    pub now: Time,
}

impl Numbers<'_> {
    /// `None` if the clauses contradict what is assumed already.
    pub fn assume(&mut self, clauses: Vec<Clause>) -> Option<()> {
        for clause in clauses {
            if self.assumed.clauses.iter().all(|known| known.0 != clause) {
                self.prover.learn(&clause).then_some(())?;
                self.assumed.clauses.push((clause, self.assumed.now));
            }
        }
        Some(())
    }

    /// Makes the run-time test compute what the unknown needs.
    pub fn keep(&mut self, var: Var) {
        for param in self.prover.params_of(var) {
            self.kept_params.insert(param);
            self.invariants.keep(self.params[param]);
        }
    }

    pub fn keep_assumed(&mut self) {
        let all =
            self.assumed.clauses.iter().flat_map(|each| &each.0).chain(&self.assumed.magnitudes);
        all.flat_map(Polynomial::vars)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|var| self.keep(var));
    }

    /// The value as an invariant, unless that would add a load or a division to the run-time test.
    pub fn free_invariant(&mut self, value: Value) -> Option<InvariantId> {
        self.invariant(value).filter(|&id| self.invariants.is_free(id))
    }

    /// Assumes that the condition holds throughout the set, unless it cannot.
    pub fn assume_on(&mut self, condition: &Condition, set: &Set) -> Option<()> {
        self.assume(self.prover.demand(condition, set)?)
    }

    /// Assumes that the needs are met throughout the set, unless they cannot be.
    pub fn meet(&mut self, needs: &[Need], set: &Set) -> Option<()> {
        let mut all = Demand::default();
        for need in needs {
            all.extend(self.prover.demand_need(need, set)?);
        }
        for magnitude in all.magnitudes {
            if magnitude.degree() > 0 && !self.assumed.magnitudes.contains(&magnitude) {
                self.assumed.magnitudes.push(magnitude);
            }
        }
        self.assume(all.clauses)
    }
}
