//! What a model takes for granted about its parameters, which the run-time test makes sure of.

use super::affine::{Polynomial, Set, Var};
use super::demand::{Clause, Demand, Need};
use super::form::Condition;
use super::invariants::LOOK_BACK;
use super::model::InvariantId;
use super::numbers::Numbers;
use super::reach::Time;
use crate::llvm::{Block, Value};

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

    /// Learns from `llvm.assume` calls just before the region.
    pub fn trust_earlier(&mut self) {
        let dominators = self.cx.dominators();
        let blocks =
            std::iter::successors(Some(self.flow.line.entry), |&block| dominators.parent(block));
        let visible: Vec<Block> =
            blocks.take(8).filter(|block| self.is_visible(block.terminator())).collect();
        for inst in visible.into_iter().flat_map(|block| block.instructions().take(LOOK_BACK)) {
            if inst.as_call().is_some_and(|call| call.intrinsic() == Some("llvm.assume")) {
                self.trust(inst.operand(0), inst.block());
            }
        }
    }

    /// Learns, without a test, what a condition that is known to hold says of the parameters.
    pub fn trust(&mut self, condition: Value, block: Block) {
        let everywhere = Set(vec![Vec::new()]);
        let Some(test) = self
            .free_invariant(condition)
            .and_then(|_| self.holding(condition, block, &everywhere))
        else {
            return;
        };
        // A parameter is read as signed, which is all that a need of the parameter alone may ask.
        let is_met = |need: &Need| {
            let Some(&[(Var::Param(param), 1)]) = need
                .form
                .as_affine()
                .filter(|form| form.constant == 0)
                .as_ref()
                .map(|form| &form.terms[..])
            else {
                return false;
            };
            let bits = self.invariants.value(self.params[param]).ty().int_bits().unwrap_or(64);
            let least = i64::MIN >> (64 - bits);
            need.least.is_none_or(|own| own <= least) && need.most.is_none_or(|own| own >= !least)
        };
        if test.needs.iter().all(is_met)
            && let Some(Set(parts)) = test.condition.to_set()
            && let [rows] = &parts[..]
        {
            rows.iter().for_each(|row| _ = self.prover.learn(&vec![row.into()]));
        }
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
