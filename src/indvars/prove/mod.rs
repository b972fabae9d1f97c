//! Proofs about the integers in one loop, without ScalarEvolution.
//!
//! A value of up to 64 bits becomes a linear form over unknown numbers, its *atoms* (`forms`).
//! A counter is `start + step * k` (`iterations`). Branches give facts of the kind `form >= 0`
//! (`conditions`), as does `induction` for the other phis, and `search` combines them.
//!
//! Every answer holds unless one of the values asked about is poison. A no-wrap flag makes a form,
//! but never a fact: an `add nuw` that nothing uses says nothing about its operands.

mod conditions;
mod forms;
mod induction;
mod iterations;
mod linear;
mod search;

use std::cmp::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::shape::{Counter, Shape, Step};
use crate::llvm::{Block, Context, Dominators, Inst, Loop, Op, Opcode, Predicate, Value};
use conditions::{Condition, Forms};
pub use conditions::{Conditions, implied};
pub use forms::{Arithmetic, extreme};
use iterations::Iterations;
use linear::{Atom, Linear};
pub use linear::{Interval, Reading};
use search::Fact;

/// The most conditions and facts that are kept for one loop, so that a proof takes bounded time.
const MAX_CONDITIONS: usize = 96;
const MAX_FACTS: usize = 192;
/// For one value.
const MAX_ASSUMPTIONS: usize = 8;

/// Stays true while instructions are replaced by equal values, but not when blocks change.
#[derive(Clone)]
pub struct Prover<'a> {
    cx: &'a Context,
    dominators: Dominators,
    l: Loop,
    preheader: Block,
    /// The conditions that hold on entry.
    guards: Conditions,
    /// The blocks whose conditions have been gathered.
    visited: FxHashSet<Block>,
    /// Conditions that no proof has needed so far.
    waiting: Vec<Waiting>,
    /// Each with the block from which on it holds, unless it holds throughout.
    facts: Vec<(Fact, Option<Block>)>,
    /// Facts that hold unless this count of a loop's iterations is 0.
    later: SmallVec<[(Atom, Linear); 2]>,
    atoms: Vec<Interval>,
    forms: FxHashMap<(Value, Reading), Linear>,
    loops: SmallVec<[Iterations; 2]>,
    /// Facts for the present question alone, which no form or lasting fact may rest on.
    supposed: Forms,
    may_have_guards: bool,
    depth: u32,
}

#[derive(Clone)]
struct Waiting {
    condition: Condition,
    from: Option<Block>,
    /// The values that its two sides are made from.
    roots: [Value; 2],
}

/// The width of an integer that the prover can reason about.
pub fn width(value: Value) -> Option<u32> {
    value.ty().int_bits().filter(|&bits| bits <= 64)
}

/// Questions. A `block` is one of the loop, or its preheader.
impl<'a> Prover<'a> {
    pub fn new(cx: &'a Context, shape: &Shape) -> Self {
        Prover {
            cx,
            dominators: cx.dominators(),
            l: shape.l,
            preheader: shape.preheader,
            guards: Conditions::new(),
            visited: FxHashSet::default(),
            waiting: Vec::new(),
            facts: Vec::new(),
            later: SmallVec::new(),
            atoms: Vec::new(),
            forms: FxHashMap::default(),
            loops: SmallVec::new(),
            supposed: Forms::new(),
            may_have_guards: cx.function().may_have_guards(),
            depth: 0,
        }
    }

    /// Asks about the times at which `conditions` hold in `block`.
    pub fn supposing<T>(
        &mut self,
        conditions: &Conditions,
        block: Block,
        ask: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.supposed = self.assuming(conditions, block, &Forms::new());
        let answer = ask(self);
        self.supposed.clear();
        answer
    }

    /// Asks about one place in a block, where more may be known than on entering it.
    pub fn at<T>(&mut self, place: Inst, ask: impl FnOnce(&mut Self) -> T) -> T {
        let mut passed = Conditions::new();
        self.passed_before(place, &mut passed);
        self.supposing(&passed, place.block(), ask)
    }

    /// Asks about the end of the iterations after which the loop goes round again.
    pub fn on_going_round<T>(&mut self, shape: &Shape, ask: impl FnOnce(&mut Self) -> T) -> T {
        self.supposing(&self.on_leaving_latch(shape), shape.latch, ask)
    }

    /// Whether `left predicate right` is always true in `block`.
    pub fn holds(&mut self, predicate: Predicate, left: Value, right: Value, block: Block) -> bool {
        if width(left).is_none() {
            return false;
        }
        let (low, gap, high) = Condition { predicate, left, right, same_sign: false }.ordered();
        let by = |reading| (self.difference(high, low, reading), reading);
        let [signed, unsigned] = Reading::BOTH.map(by);
        let readings = match Reading::of(predicate) {
            Some(Reading::Unsigned) => [unsigned, signed],
            _ => [signed, unsigned],
        };
        let distinct = if signed.0 == unsigned.0 { 1 } else { 2 };
        readings[..distinct].iter().any(|&(difference, reading)| {
            let Some(above) = difference else { return false };
            let below = above.negated();
            match predicate {
                Predicate::Eq => self.prove(&above, block) && self.prove(&below, block),
                Predicate::Ne => [above, below].iter().any(|by| self.prove(&by.plus(-1), block)),
                _ => {
                    self.prove(&above.plus(-gap), block)
                        && (Reading::of(predicate) == Some(reading)
                            || self.is_non_negative(reading.pick(low, high), block)
                            || self.is_negative(reading.pick(high, low), block))
                }
            }
        })
    }

    /// The result of a comparison in `block`, if it is always the same.
    pub fn decide(
        &mut self,
        test: Predicate,
        left: Value,
        right: Value,
        at: Block,
    ) -> Option<bool> {
        let mut outcomes = [(test, true), (test.inverse(), false)].into_iter();
        outcomes.find(|&(test, _)| self.holds(test, left, right, at)).map(|(_, truth)| truth)
    }

    pub fn is_non_negative(&mut self, value: Value, block: Block) -> bool {
        let Some(bits) = width(value) else { return false };
        let signed = self.form(value, Reading::Signed);
        self.prove(&signed, block) || {
            let unsigned = self.form(value, Reading::Unsigned);
            let room = unsigned.negated().plus(Reading::Signed.range(bits).max);
            unsigned != signed && self.prove(&room, block)
        }
    }

    pub fn is_negative(&mut self, value: Value, block: Block) -> bool {
        let Some(bits) = width(value) else { return false };
        let upper_half = Interval::new(1 << (bits - 1), Reading::Unsigned.range(bits).max);
        let form = self.form(value, Reading::Signed);
        self.prove(&form.negated().plus(-1), block)
            || upper_half.contains(self.range(value, Reading::Unsigned))
    }

    /// Whether the value stays in `range` in `block`.
    pub fn is_within(&mut self, value: Value, by: Reading, range: Interval, block: Block) -> bool {
        width(value).is_some() && {
            let (form, own) = (self.form(value, by), self.range(value, by));
            (own.min >= range.min || self.prove(&form.plus(-range.min), block))
                && (own.max <= range.max || self.prove(&form.negated().plus(range.max), block))
        }
    }

    /// What an integer of up to 64 bits can be, wherever it is available.
    pub fn range(&mut self, value: Value, reading: Reading) -> Interval {
        let form = self.form(value, reading);
        let full = reading.range(width(value).expect("only narrow integers have ranges"));
        full.narrowed(self.interval(&form))
    }

    /// Whether an operation in `block` gives its mathematical result. Its operands are taken in
    /// `reading`, but a constant on the right in `of_constant`.
    pub fn is_exact(
        &mut self,
        op: Arithmetic,
        reading: Reading,
        of_constant: Reading,
        block: Block,
    ) -> bool {
        let Some(bits) = width(op.left) else { return false };
        let of_right = if op.right.as_i64().is_some() { of_constant } else { reading };
        let full = reading.range(bits);
        let result = self.range(op.left, reading).apply(op.opcode, self.range(op.right, of_right));
        let result = result.unwrap_or(Interval::new(i128::MIN, i128::MAX));
        full.contains(result)
            || self.unwrapped(op, reading, of_right).is_some_and(|form| {
                (result.min >= full.min || self.prove(&form.plus(-full.min), block))
                    && (result.max <= full.max || self.prove(&form.negated().plus(full.max), block))
            })
    }

    /// What a value gains in each iteration of this loop, if it is a counter or is made of
    /// counters and constants, and never wraps.
    pub fn slope(&mut self, value: Value, reading: Reading) -> Option<i32> {
        width(value)?;
        let (form, number) = (self.form(value, reading), self.iteration());
        Some(form.factor(number)).filter(|&slope| slope != 0)
    }

    /// Whether a counter's phi or its `next` only rises or only falls. Either may stand still.
    pub fn direction(&mut self, part: Value, counter: &Counter, by: Reading) -> Option<Ordering> {
        match counter.step {
            Step::Constant(_) => self.slope(part, by).map(|slope| slope.cmp(&0)),
            Step::Scaled(..) => self.variable_direction(counter, by),
        }
    }

    /// Whether `left predicate right` is true whenever the loop goes round again.
    pub fn holds_on_back_edge(
        &mut self,
        shape: &Shape,
        predicate: Predicate,
        left: Value,
        right: Value,
    ) -> bool {
        let Some(reading) = Reading::of(predicate).filter(|_| width(left).is_some()) else {
            return false;
        };
        let (low, gap, high) = Condition { predicate, left, right, same_sign: false }.ordered();
        let Some(room) = self.difference(high, low, reading) else { return false };
        let given = self.given_back_edge(shape);
        self.prove_given(&room.plus(-gap), shape.latch, &given)
    }

    /// Whether the back edge is never taken.
    pub fn runs_once(&mut self) -> bool {
        let number = self.iteration();
        self.atoms[number as usize].max == 0
    }
}

/// The store of facts.
impl Prover<'_> {
    fn new_atom(&mut self, range: Interval) -> Atom {
        self.atoms.push(range);
        (self.atoms.len() - 1) as Atom
    }

    fn interval(&self, form: &Linear) -> Interval {
        search::interval(&self.atoms, form)
    }

    /// The block whose facts hold wherever the loop uses `inst`.
    fn home(&self, inst: Inst) -> Block {
        Some(inst.block()).filter(|&block| self.l.contains(block)).unwrap_or(self.preheader)
    }

    fn learn(&mut self, form: Linear, owner: Option<Atom>, from: Option<Block>) {
        let is_same = |(fact, place): &(Fact, _)| fact.form == form && *place == from;
        let is_news = self.interval(&form).min < 0 && !self.facts.iter().any(is_same);
        if is_news && self.facts.len() < MAX_FACTS {
            self.facts.push((Fact { form, owner }, from));
        }
    }

    fn stays_within(&mut self, form: &Linear, range: Interval, block: Block) -> bool {
        self.prove(&form.plus(-range.min), block)
            && self.prove(&form.negated().plus(range.max), block)
    }

    /// Whether `goal >= 0` in `block`.
    fn prove(&mut self, goal: &Linear, block: Block) -> bool {
        self.prove_given(goal, block, &[])
    }

    fn prove_given(&mut self, goal: &Linear, block: Block, given: &[Linear]) -> bool {
        let range = self.interval(goal);
        if range.min >= 0 || range.max < 0 {
            return range.min >= 0;
        }
        self.gather(block);
        self.wake(block);
        let supposed = self.supposed.iter().filter(|_| self.depth == 0);
        let given: SmallVec<[Fact; 2]> =
            given.iter().chain(supposed).map(|&form| Fact { form, owner: None }).collect();
        let known = self.facts.iter().filter(|(_, from)| self.reaches(*from, block));
        let facts: SmallVec<[&Fact; 16]> = given.iter().chain(known.map(|(f, _)| f)).collect();
        let follows_with = |forms: &[Linear]| {
            let more: SmallVec<[Fact; 2]> =
                forms.iter().map(|&form| Fact { form, owner: None }).collect();
            let facts: SmallVec<[&Fact; 16]> = more.iter().chain(facts.iter().copied()).collect();
            search::follows(&self.atoms, &facts, goal)
        };
        search::follows(&self.atoms, &facts, goal)
            || self.later.iter().any(|&(number, fact)| {
                let k = Linear::atom(number);
                goal.factor(number) < 0
                    && follows_with(&[k.negated()])
                    && follows_with(&[fact, k.plus(-1)])
            })
    }

    fn reaches(&self, from: Option<Block>, block: Block) -> bool {
        from.is_none_or(|from| self.dominators.dominates(from, block))
    }

    /// Notes the conditions on the way to the loop, once.
    fn gather_guards(&mut self) {
        if self.visited.insert(self.preheader) {
            let mut found = Conditions::new();
            self.passed_before(self.preheader.terminator(), &mut found);
            for block in conditions::climb(self.dominators, self.preheader) {
                self.on_reaching(block, &mut found);
            }
            found.truncate(MAX_FACTS);
            self.guards = found;
            self.waiting.extend(self.guards.iter().map(|&guard| Waiting::new(guard, None)));
        }
    }

    /// Notes what the program assumes of an invariant before the loop.
    fn gather_assumptions(&mut self, value: Value) {
        let mut found = Conditions::new();
        let is_there = value.as_inst().is_none_or(|inst| !inst.is_erased());
        if is_there && self.l.is_invariant(value) && self.guards.len() < MAX_CONDITIONS {
            for assume in self.cx.assumptions_about(value).take(MAX_ASSUMPTIONS) {
                if self.dominators.dominates(assume.block(), self.preheader) {
                    conditions::implied(assume.operand(0), true, &mut found);
                }
            }
        }
        found.retain(|each| !self.guards.contains(each));
        self.waiting.extend(found.iter().map(|&each| Waiting::new(each, None)));
        self.guards.extend(found);
    }

    /// Notes the conditions on the way to a block.
    fn gather(&mut self, block: Block) {
        self.gather_guards();
        for block in conditions::climb(self.dominators, block) {
            if self.waiting.len() >= MAX_CONDITIONS || !self.visited.insert(block) {
                break;
            }
            let mut found = Conditions::new();
            self.on_reaching(block, &mut found);
            self.waiting.extend(found.into_iter().map(|each| Waiting::new(each, Some(block))));
        }
    }

    /// Makes facts of the conditions that hold in `block` and speak of values seen so far.
    fn wake(&mut self, block: Block) {
        while self.depth < forms::MAX_DEPTH && self.facts.len() < MAX_FACTS {
            let is_seen = |&root: &Value| {
                Reading::BOTH.iter().any(|&by| self.forms.contains_key(&(root, by)))
            };
            let is_due =
                |each: &Waiting| each.roots.iter().any(is_seen) && self.reaches(each.from, block);
            // The last one is the farthest away, and may help with those after it.
            let Some(index) = self.waiting.iter().rposition(is_due) else { return };
            let Waiting { condition, from, .. } = self.waiting.remove(index);
            let mut forms = Forms::new();
            self.depth += 1;
            self.translate(condition, from.unwrap_or(self.preheader), &mut forms);
            self.depth -= 1;
            forms.into_iter().for_each(|form| self.learn(form, None, from));
        }
    }
}

impl Waiting {
    fn new(condition: Condition, from: Option<Block>) -> Self {
        Waiting { condition, from, roots: [condition.left, condition.right].map(root) }
    }
}

/// What is left of a value without the casts and constants applied to it.
fn root(value: Value) -> Value {
    let inner = |value: &Value| match value.op() {
        Op::Cast(Opcode::ZExt | Opcode::SExt | Opcode::Trunc, inner) => Some(inner),
        Op::Binary(Opcode::And, ..) => None,
        Op::Binary(_, inner, constant) if constant.is_constant() => Some(inner),
        _ => None,
    };
    std::iter::successors(Some(value), inner).take(4).last().unwrap_or(value)
}
