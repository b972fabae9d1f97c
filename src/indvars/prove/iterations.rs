//! Counters as `start + step * k`, where the atom `k` is how often the back edge has been taken.
//!
//! The tests on the way to the back edge bound `k`, and so every counter of the loop at once.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::conditions::Condition;
use super::linear::{Atom, Interval, Linear, MAGNITUDE, Reading};
use super::{Prover, width};
use crate::address::Address;
use crate::indvars::shape::{Counter, Shape, Step};
use crate::llvm::{Inst, Loop, Op, Opcode, Phi, Predicate};

/// How many of the loops around this one have their counters read.
const MAX_OUTER_LOOPS: usize = 3;

/// What is known of one loop's iterations.
#[derive(Clone)]
pub struct Iterations {
    l: Loop,
    number: Atom,
    /// The counters that a test keeps from wrapping.
    bounded: SmallVec<[(Phi, Reading); 4]>,
}

/// A test that a counter has passed in every earlier iteration, turned so that it counts up.
struct Race {
    start: Linear,
    /// Positive.
    step: i128,
    /// What the tested value is ahead of the phi: `step` or 0.
    lead: i128,
    limit: Linear,
    /// The least start and the greatest limit that are not poison.
    extent: Interval,
    /// The end of the type.
    end: i128,
}

impl Prover<'_> {
    /// The counter that a phi is, of this loop, of one around it, or of one that has ended on the
    /// way here. For the last, all that is known is about its last iteration.
    pub(super) fn counter_of(&self, inst: Inst) -> Option<(Shape, Counter)> {
        let (phi, block) = (inst.as_phi()?, inst.block());
        let has_ended = |l: Loop| {
            !l.contains(self.preheader) && self.dominators.dominates(block, self.preheader)
        };
        let is_near = |l| self.l.outwards().take(1 + MAX_OUTER_LOOPS).any(|each| each == l);
        let l = self.cx.loops().around(block).filter(|l| l.header() == block);
        let l = l.filter(|&l| is_near(l) || has_ended(l))?;
        let shape = Shape::without_counters(l)?;
        let counter = shape.read_counter(phi, self.cx.layout())?;
        Some((shape, counter))
    }

    pub(super) fn counter_form(&mut self, phi: Phi, reading: Reading) -> Option<Linear> {
        let (shape, counter) = self.counter_of(*phi)?;
        let step = counter.constant_step()?.try_into().ok()?;
        let index = self.iterations(&shape);
        let Iterations { number, ref bounded, .. } = self.loops[index];
        let is_exact = |by| bounded.contains(&(phi, by)) || counter.promises_no_wrap(by);
        let (is_own_exact, is_other_exact) = (is_exact(reading), is_exact(reading.other()));
        let form = self.form(counter.start, reading).combine(1, &Linear::atom(number), step)?;
        if is_own_exact || self.fits(&form, *phi, reading) {
            return Some(form);
        }
        is_other_exact.then(|| self.by_other_reading(*phi, reading))?
    }

    /// The side of its start on which a counter with a variable step stays.
    pub(super) fn monotonic_range(&mut self, phi: Inst, reading: Reading) -> Option<Interval> {
        let (_, counter) = self.counter_of(phi)?;
        let rises = self.variable_direction(&counter, reading)?.is_gt();
        let (start, full) = (self.range(counter.start, reading), reading.range(width(*phi)?));
        Some(match rises {
            true => Interval::new(start.min, full.max),
            false => Interval::new(full.min, start.max),
        })
    }

    pub(super) fn variable_direction(
        &mut self,
        counter: &Counter,
        by: Reading,
    ) -> Option<Ordering> {
        let Step::Scaled(amount, sign) = counter.step else { return None };
        if width(counter.start).is_none() || !counter.promises_no_wrap(by) {
            return None;
        }
        let sign = Interval::new(sign.into(), sign.into());
        match self.range(amount, by).apply(Opcode::Mul, sign)? {
            Interval { min: 0.., .. } => Some(Ordering::Greater),
            Interval { max: ..=0, .. } => Some(Ordering::Less),
            _ => None,
        }
    }

    /// The atom that counts this loop's iterations.
    pub(super) fn iteration(&mut self) -> Atom {
        let shape = Shape::without_counters(self.l).expect("the prover's loop has a shape");
        let index = self.iterations(&shape);
        self.loops[index].number
    }

    fn iterations(&mut self, shape: &Shape) -> usize {
        if let Some(index) = self.loops.iter().position(|each| each.l == shape.l) {
            return index;
        }
        let (index, number) = (self.loops.len(), self.new_atom(Interval::new(0, MAGNITUDE)));
        self.loops.push(Iterations { l: shape.l, number, bounded: SmallVec::new() });
        // What is learnt here has to hold for every question.
        let supposed = std::mem::take(&mut self.supposed);
        for condition in self.on_back_edge(shape) {
            for test in [condition, condition.swapped()] {
                self.learn_from_test(shape, index, test);
            }
        }
        self.learn_from_pointers(shape, number);
        self.supposed = supposed;
        index
    }

    /// A pointer that steps from `p` until it is `p + n` takes the back edge `n - 1` times.
    fn learn_from_pointers(&mut self, shape: &Shape, number: Atom) -> Option<()> {
        let Op::Branch(condition, on_true, _) = shape.latch.terminator().op() else { return None };
        let Op::ICmp(predicate, next, end) = condition.op() else { return None };
        let (Op::Gep(gep), layout) = (end.op(), self.cx.layout()) else { return None };
        let stays = if on_true == shape.header { predicate } else { predicate.inverse() };
        let is_test = stays == Predicate::Ne
            && shape.l.is_invariant(end)
            && shape.latch.successors().any(|to| to != shape.header);
        let (counter, reads_next) = shape.read_part(next.as_inst().filter(|_| is_test)?, layout)?;
        let address = Address::of(gep, layout).filter(|each| each.base == counter.start)?;
        let step = i128::from(counter.constant_step().filter(|&step| step > 0)?);
        let lead = if reads_next { step } else { 0 };
        let mut bytes = Linear::number(i128::from(address.constant) - lead);
        for term in &address.terms {
            // At the full width, both readings give the same address.
            let is_full = width(term.index)? >= address.index_bits;
            let index =
                self.form(term.index, if is_full { Reading::Unsigned } else { Reading::Signed });
            bytes = bytes.combine(1, &index, term.stride.try_into().ok()?)?;
        }
        let steps = bytes.divided(step)?;
        self.prove(&steps, self.preheader).then(|| self.learn_room(steps, 1, number))
    }

    fn learn_from_test(&mut self, shape: &Shape, index: usize, test: Condition) -> Option<()> {
        let tested = test.left.as_inst().filter(|_| shape.l.is_invariant(test.right))?;
        let (counter, reads_next) = shape.read_part(tested, self.cx.layout())?;
        let step = i128::from(counter.constant_step()?);
        let (number, test) = (self.loops[index].number, until_wrap(test, step).unwrap_or(test));
        if test.predicate == Predicate::Eq {
            self.limit_iterations(number, 1);
            return None;
        } else if test.predicate == Predicate::Ne && step % 2 != 0 {
            self.limit_iterations(number, Reading::Unsigned.range(width(test.left)?).max);
        }
        let (low, gap, _) = test.ordered();
        for reading in Reading::BOTH {
            let applies = test.same_sign || Reading::of(test.predicate) != Some(reading.other());
            let is_promised = counter.promises_no_wrap(reading);
            let Some(race) = self.race(counter, reads_next, test, reading) else { continue };
            let is_bounded = match test.predicate {
                Predicate::Ne => self.meets_limit(&race, number),
                _ if (low == test.left) != (step > 0) => false,
                _ if applies || self.orders_agree(test, step, reading) => {
                    self.stays_below_limit(&race, gap, is_promised, number)
                }
                _ => false,
            };
            if is_bounded {
                self.loops[index].bounded.push((counter.phi, reading));
            }
        }
        Some(())
    }

    /// Whether a test in the other reading implies the same one in this reading.
    fn orders_agree(&mut self, test: Condition, step: i128, by: Reading) -> bool {
        // Below a non-negative limit as unsigned is below it as signed, and the mirror image.
        let is_implied = by == if step > 0 { Reading::Signed } else { Reading::Unsigned };
        let limit = self.range(test.right, Reading::Signed);
        is_implied && limit.min >= 0
    }

    fn race(
        &mut self,
        counter: Counter,
        reads_next: bool,
        test: Condition,
        reading: Reading,
    ) -> Option<Race> {
        let step =
            i128::from(counter.constant_step().filter(|step| step.unsigned_abs() < 1 << 31)?);
        let (start, limit) = (self.form(counter.start, reading), self.form(test.right, reading));
        let (from, to) = (self.range(counter.start, reading), self.range(test.right, reading));
        let full = reading.range(width(test.left)?);
        let (extent, end) = match step > 0 {
            true => (Interval::new(from.min, to.max), full.max),
            false => (Interval::new(-from.max, -to.min), -full.min),
        };
        let (start, limit) = (start.times(step.signum())?, limit.times(step.signum())?);
        let lead = if reads_next { step.abs() } else { 0 };
        Some(Race { start, step: step.abs(), lead, limit, extent, end })
    }

    /// For `!=`: a counter that starts before its limit and cannot skip it never passes it.
    fn meets_limit(&mut self, race: &Race, number: Atom) -> bool {
        let room = race.limit.minus(&race.start.plus(race.lead));
        let Some(steps) = room.and_then(|room| room.divided(race.step)) else { return false };
        if !self.prove(&steps, self.preheader) {
            return false;
        }
        self.limit_iterations(number, (race.extent.max - race.extent.min - race.lead) / race.step);
        self.learn_room(steps, 1, number);
        true
    }

    /// For `<` and `<=`, which keep the tested value `gap` below the limit.
    fn stays_below_limit(&mut self, race: &Race, gap: i128, is_promised: bool, k: Atom) -> bool {
        let (last, entry) = (race.limit.plus(-gap), self.preheader);
        let largest = race.extent.max - gap;
        let can_step = |form: Linear| form.negated().plus(race.end - race.step);
        let starts_inside =
            |this: &mut Self| last.minus(&race.start).is_some_and(|room| this.prove(&room, entry));
        let cannot_wrap = is_promised
            || ((largest + race.step <= race.end || self.prove(&can_step(last), entry))
                && (race.lead == 0
                    || starts_inside(self)
                    || self.prove(&can_step(race.start), entry)));
        if !cannot_wrap {
            return false;
        }
        // After a back edge, `start + step * k + lead - step <= last`.
        let slack = race.step - race.lead;
        self.limit_iterations(k, (largest - race.extent.min + slack).div_euclid(race.step));
        // Before the first, that or something weaker has to follow from the guards.
        let Some(room) = last.plus(slack).minus(&race.start) else { return true };
        let known = [room, room.plus(race.step)].into_iter().find(|each| self.prove(each, entry));
        known.inspect(|&known| self.learn_room(known, race.step as i32, k));
        if known != Some(room) && self.later.len() < self.later.inline_size() {
            let left = room.combine(1, &Linear::atom(k), -race.step as i32);
            self.later.extend(left.map(|left| (k, left)));
        }
        true
    }

    fn limit_iterations(&mut self, number: Atom, most: i128) {
        let range = &mut self.atoms[number as usize];
        range.max = range.max.min(most.max(0));
    }

    /// Records that `step * number <= room`.
    fn learn_room(&mut self, room: Linear, step: i32, number: Atom) {
        self.limit_iterations(number, self.interval(&room).max / i128::from(step));
        if let Some(left) = room.combine(1, &Linear::atom(number), -step) {
            self.learn(left, None, None);
        }
    }
}

/// A counter that moves away from its limit fails a strict test once it has wrapped, so that it
/// goes on only while it is not at the other end of its type.
fn until_wrap(test: Condition, step: i128) -> Option<Condition> {
    let (low, gap, _) = test.ordered();
    if step.abs() != 1 || gap != 1 || (low == test.left) == (step > 0) {
        return None;
    }
    let full = Reading::of(test.predicate)?.range(width(test.left)?);
    let right = test.left.ty().int(if step > 0 { full.min } else { full.max });
    Some(Condition { predicate: Predicate::Ne, right, same_sign: false, ..test })
}
