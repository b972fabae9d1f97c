//! Bounds on the phis that are no plain counters, found by guessing and checking.
//!
//! Each guess that holds on entry is assumed for one iteration. Those that then do not follow for
//! the next are dropped, until the rest support each other.

use smallvec::SmallVec;

use super::conditions::{self, Conditions, Forms};
use super::linear::{Linear, Reading};
use super::{Prover, width};
use crate::indvars::shape::Shape;
use crate::llvm::{Block, Op, Phi, Value};

const MAX_PHIS: usize = 6;
const MAX_LIMITS: usize = 4;
const MAX_ROUNDS: usize = 5;
/// The deepest nest of selects and phis whose cases are looked at one by one.
const MAX_CASE_DEPTH: u32 = 3;
const MAX_CASES: usize = 4;

/// `sign * (bound - phi) >= gap`, at the top of every iteration.
#[derive(Clone, Copy)]
struct Guess {
    phi: Phi,
    reading: Reading,
    sign: i128,
    gap: i128,
    bound: Bound,
}

#[derive(Clone, Copy)]
enum Bound {
    /// An invariant, plus a pace for each iteration.
    Paced(Linear, i32),
    Phi(Phi),
}

#[derive(Clone, Copy, PartialEq)]
enum Moment {
    Entry,
    Now,
    Next,
}

impl<'a> Prover<'a> {
    /// A prover that knows how the loop's phis stand to each other and to `limits`, which are
    /// invariants. `None` if nothing was found.
    pub fn by_induction(mut self, shape: &Shape, limits: &[Value]) -> Option<Prover<'a>> {
        let mut guesses = self.guess(shape, limits);
        guesses.retain(|guess| {
            let claim = self.claim(shape, guess, Moment::Entry, None);
            claim.is_some_and(|claim| self.prove(&claim, shape.preheader))
        });
        for _ in 0..MAX_ROUNDS {
            if guesses.is_empty() {
                return None;
            }
            let mut trial = self.clone();
            for guess in &guesses {
                let claim = trial.claim(shape, guess, Moment::Now, None)?;
                let is_of_one_phi = matches!(guess.bound, Bound::Paced(..));
                let owner = trial.form(guess.phi.value(), guess.reading).as_atom();
                trial.learn(claim, owner.filter(|_| is_of_one_phi), Some(shape.header));
            }
            let count = guesses.len();
            let given = trial.given_back_edge(shape);
            guesses.retain(|guess| {
                let next = input(shape, guess.phi, Moment::Next);
                trial.survives(shape, guess, next, shape.latch, &given, MAX_CASE_DEPTH)
            });
            if guesses.len() == count {
                return Some(trial);
            }
        }
        None
    }

    fn guess(&mut self, shape: &Shape, limits: &[Value]) -> Vec<Guess> {
        let number = self.iteration();
        let is_narrow = |phi: &Phi| width(phi.value()).is_some_and(|bits| bits > 1);
        let phis: SmallVec<[Phi; 4]> =
            shape.header.phis().filter(is_narrow).take(MAX_PHIS).collect();
        let mut paces: SmallVec<[i32; 4]> = SmallVec::from_slice(&[0, 1, -1]);
        for step in shape.counters.iter().take(MAX_PHIS).filter_map(|each| each.constant_step()) {
            paces.extend(i32::try_from(step).ok().filter(|step| !paces.contains(step)));
        }
        let mut guesses = Vec::new();
        for (&phi, reading) in phis.iter().flat_map(|phi| Reading::BOTH.map(|by| (phi, by))) {
            let is_free =
                self.form(phi.value(), reading).as_atom().is_some_and(|own| own != number);
            if !is_free
                || shape.counter(phi.value()).is_some_and(|(c, _)| c.promises_no_wrap(reading))
            {
                continue;
            }
            let start = self.form(input(shape, phi, Moment::Entry), reading);
            let mut add = |sign, gap, form, pace| {
                guesses.push(Guess { phi, reading, sign, gap, bound: Bound::Paced(form, pace) });
            };
            for &pace in &paces {
                add(if pace < 0 { -1 } else { 1 }, 0, start, pace);
            }
            add(-1, 0, start, 0);
            if reading == Reading::Signed {
                add(-1, 0, Linear::number(0), 0);
            }
            for &limit in limits.iter().filter(|limit| limit.ty() == phi.ty()).take(MAX_LIMITS) {
                let limit = self.form(limit, reading);
                add(1, 0, limit, 0);
                add(1, 1, limit, 0);
            }
        }
        self.guess_pairs(shape, &phis, &mut guesses);
        guesses
    }

    /// What the back edge tests of two phis' next values, it tests of the phis. As it branches on
    /// them, they are not poison.
    fn guess_pairs(&mut self, shape: &Shape, phis: &[Phi], guesses: &mut Vec<Guess>) {
        for test in self.on_back_edge(shape) {
            let (low, gap, high) = test.ordered();
            let find = |next| phis.iter().copied().find(|&p| input(shape, p, Moment::Next) == next);
            let Some(reading) = Reading::of(test.predicate) else { continue };
            let (Some(phi), Some(high)) = (find(low), find(high)) else { continue };
            let starts_in_range = [phi, high].into_iter().all(|phi| {
                let start = self.form(input(shape, phi, Moment::Entry), reading);
                self.fits(&start, *phi, reading)
            });
            if starts_in_range {
                guesses.push(Guess { phi, reading, sign: 1, gap, bound: Bound::Phi(high) });
            }
        }
    }

    /// The form that a guess says is non-negative, with `case` in the place of its phi.
    fn claim(
        &mut self,
        shape: &Shape,
        guess: &Guess,
        moment: Moment,
        case: Option<Value>,
    ) -> Option<Linear> {
        let own = self.form(case.unwrap_or(input(shape, guess.phi, moment)), guess.reading);
        let bound = match guess.bound {
            Bound::Phi(other) => self.form(input(shape, other, moment), guess.reading),
            Bound::Paced(form, _) if moment == Moment::Entry => form,
            Bound::Paced(form, pace) => {
                let number = Linear::atom(self.iteration()).plus((moment == Moment::Next).into());
                form.combine(1, &number, pace)?
            }
        };
        Some(bound.minus(&own)?.times(guess.sign)?.plus(-guess.gap))
    }

    /// Whether a guess holds in the next iteration, if its phi then is `next`.
    fn survives(
        &mut self,
        shape: &Shape,
        guess: &Guess,
        next: Value,
        block: Block,
        given: &Forms,
        depth: u32,
    ) -> bool {
        let claim = self.claim(shape, guess, Moment::Next, Some(next));
        if claim.is_some_and(|claim| self.prove_given(&claim, block, given)) {
            return true;
        }
        let cases = if depth == 0 { Vec::new() } else { self.cases(next, block) };
        !cases.is_empty()
            && cases.into_iter().all(|(value, block, conditions)| {
                let given = self.assuming(&conditions, block, given);
                self.survives(shape, guess, value, block, &given, depth - 1)
            })
    }

    /// What a select or a phi inside the loop may be, each with where and when it is that.
    fn cases(&self, value: Value, block: Block) -> Vec<(Value, Block, Conditions)> {
        let loops = self.cx.loops();
        let is_join = |join| loops.around(join) == Some(self.l) && join != self.l.header();
        match value.op() {
            Op::Select(condition, on_true, on_false) => {
                let case = |(value, truth)| {
                    let mut when = Conditions::new();
                    conditions::implied(condition, truth, &mut when);
                    (value, block, when)
                };
                [(on_true, true), (on_false, false)].map(case).into()
            }
            Op::Phi(phi) if is_join(phi.block()) && phi.incoming().len() <= MAX_CASES => {
                let case = |(value, from)| {
                    let mut when = Conditions::new();
                    conditions::on_edge(from, phi.block(), &mut when);
                    (value, from, when)
                };
                phi.incoming().map(case).collect()
            }
            _ => Vec::new(),
        }
    }

    /// What the latch itself adds to the facts that hold in the latch.
    pub(super) fn given_back_edge(&mut self, shape: &Shape) -> Forms {
        self.assuming(&self.on_leaving_latch(shape), shape.latch, &Forms::new())
    }

    pub(super) fn assuming(
        &mut self,
        conditions: &Conditions,
        block: Block,
        given: &Forms,
    ) -> Forms {
        let mut all = given.clone();
        conditions.iter().for_each(|&condition| self.translate(condition, block, &mut all));
        all
    }
}

/// What a phi of the header is at some moment.
fn input(shape: &Shape, phi: Phi, moment: Moment) -> Value {
    let from = match moment {
        Moment::Entry => shape.preheader,
        Moment::Now => return phi.value(),
        Moment::Next => shape.latch,
    };
    phi.value_from(from).expect("the header's predecessors are the preheader and the latch")
}
