//! Showing that a linear form is never negative.
//!
//! A goal holds if the intervals of its atoms say so. Otherwise a fact that shares an atom is
//! scaled and subtracted, so that the atom cancels, and what remains is the new goal.

use smallvec::SmallVec;

use super::linear::{Atom, Interval, Linear};

/// The most facts in one proof.
const MAX_DEPTH: u32 = 4;
/// The most subtractions that one search may try.
const MAX_STEPS: u32 = 48;

/// `form >= 0`.
#[derive(Clone, Copy, Debug)]
pub struct Fact {
    pub form: Linear,
    /// The only atom that it may cancel, if it defines one or holds only while one is not poison.
    pub owner: Option<Atom>,
}

pub fn interval(atoms: &[Interval], form: &Linear) -> Interval {
    let mut sum = Interval::new(form.constant, form.constant);
    for &(atom, factor) in form.terms() {
        let Interval { min, max } = atoms[atom as usize];
        let (low, high) = if factor > 0 { (min, max) } else { (max, min) };
        sum.min += low * i128::from(factor);
        sum.max += high * i128::from(factor);
    }
    sum
}

pub fn follows(atoms: &[Interval], facts: &[&Fact], goal: &Linear) -> bool {
    Search { atoms, facts, steps: 0 }.reduce(goal, &mut SmallVec::new())
}

struct Search<'a> {
    atoms: &'a [Interval],
    facts: &'a [&'a Fact],
    steps: u32,
}

impl Search<'_> {
    fn reduce(&mut self, goal: &Linear, used: &mut SmallVec<[usize; 4]>) -> bool {
        let mut open: SmallVec<[(usize, Linear); 4]> = SmallVec::new();
        for (index, fact) in self.facts.iter().enumerate() {
            let Some(rest) = subtract(goal, fact).filter(|_| !used.contains(&index)) else {
                continue;
            };
            self.steps += 1;
            let range = interval(self.atoms, &rest);
            if range.min >= 0 {
                return true;
            } else if range.max >= 0 {
                open.push((index, rest));
            }
        }
        if used.len() + 1 == MAX_DEPTH as usize {
            return false;
        }
        open.sort_by_key(|(_, rest)| rest.terms().len());
        open.iter().any(|(index, rest)| {
            used.push(*index);
            let is_proved = self.steps < MAX_STEPS && self.reduce(rest, used);
            used.pop();
            is_proved
        })
    }
}

/// A goal that implies `goal`, given the fact, and lacks one of its atoms.
fn subtract(goal: &Linear, fact: &Fact) -> Option<Linear> {
    let (ours, theirs) = goal.terms().iter().find_map(|&(atom, ours)| {
        let theirs = fact.form.factor(atom);
        let cancels = theirs.signum() == ours.signum() && fact.owner.is_none_or(|own| own == atom);
        cancels.then_some((ours.abs(), theirs.abs()))
    })?;
    // An integer is non-negative as soon as it is above -1.
    Some(goal.combine(theirs, &fact.form, -ours)?.plus(i128::from(theirs) - 1))
}
