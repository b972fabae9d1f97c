//! Goes through a region in the order of one iteration, and finds where each instruction runs.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::affine::{Affine, Conjunction, Polynomial, Set, Var};
use super::conditions::Test;
use super::counters::lower_bounds;
use super::decline::{Result, Why};
use super::demand::Need;
use super::effects::Effect;
use super::flow::{Item, is_failure, is_undefined};
use super::form::{Condition, Form};
use super::numbers::Numbers;
use super::reach::{Place, Reach, TICK};
use crate::llvm::{Block, Inst, Loop, Op, Value};

/// A loop of the model.
pub struct Span {
    pub bounds: Conjunction,
    pub entered: Rc<Reach>,
    pub body: Rc<Reach>,
    /// The ends of its counter, unless they are a `max` and a `min`.
    pub first: Option<Affine>,
    pub last: Option<Affine>,
}

#[derive(Default)]
pub struct Walk {
    pub spans: Vec<Span>,
    pub places: FxHashMap<Inst, Place>,
    /// In order, and only of the instructions that have one.
    pub effects: Vec<(Inst, Effect)>,
    /// The conditions of the branches that depend on data.
    pub data_tests: Vec<Value>,
    /// Whether the old code has a check that may fail.
    pub can_fail: bool,
}

/// The body of one loop, or the region's line, part of the way through.
struct Level {
    /// What reaches an item that no live edge passes by.
    whole: Place,
    /// The edges whose targets are still to come.
    open: Vec<(Block, Rc<Reach>)>,
    /// The block that decides whether the loop goes on, and the constraints under which it does.
    exiting: Option<(Block, Block, Conjunction)>,
}

struct Walker<'a, 'b> {
    numbers: &'a mut Numbers<'b>,
    walk: Walk,
}

impl Walk {
    pub fn of(numbers: &mut Numbers) -> Result<Walk> {
        let line = numbers.flow.line.clone();
        let reach = Reach::of(Set(vec![Vec::new()]));
        let whole =
            Place { reach, nest: Rc::new([]), block: line.entry, time: 0, is_certain: true };
        let mut level = Level { whole: whole.clone(), open: Vec::new(), exiting: None };
        let mut walker = Walker { numbers, walk: Walk::default() };
        walker.leave(line.entry, &whole, &mut level)?;
        walker.items(&line.items, level)?;
        Ok(walker.walk)
    }
}

impl Walker<'_, '_> {
    fn tick(&mut self, place: &Place) -> Place {
        self.numbers.assumed.now += TICK;
        Place { time: self.numbers.assumed.now, ..place.clone() }
    }

    fn items(&mut self, items: &[Item], mut level: Level) -> Result<()> {
        for &item in items {
            let block = item.first_block();
            let ways: Vec<_> =
                level.open.extract_if(.., |edge| edge.0 == block).map(|edge| edge.1).collect();
            let is_exiting = level.exiting.as_ref().is_some_and(|exiting| exiting.0 == block);
            if is_exiting && (ways.is_empty() || !level.open.is_empty()) {
                return Err(Why::EarlyExit.at(block.terminator()));
            }
            let mut place = Place { block, ..level.whole.clone() };
            if ways.is_empty() {
                self.numbers.flow.kill(item);
                continue;
            } else if !level.open.is_empty() {
                let reach = Reach::union(&ways, &self.numbers.prover);
                place.reach = reach.ok_or(Why::TooComplex.at(block.terminator()))?;
                place.is_certain = false;
            }
            match item {
                Item::Block(block) => self.block(block, &place, &mut level)?,
                Item::Loop(l) => {
                    let exit = self.each_iteration(l, &place)?;
                    self.edge(exit, &place, &mut level);
                }
            }
        }
        Ok(())
    }

    fn edge(&mut self, (from, to): (Block, Block), place: &Place, level: &mut Level) {
        let place = Place { block: to, ..self.tick(place) };
        level.open.push((to, place.reach.clone()));
        self.numbers.edges.insert((from, to), place);
    }

    fn block(&mut self, block: Block, place: &Place, level: &mut Level) -> Result<()> {
        for inst in block.instructions() {
            let here = self.tick(place);
            self.walk.places.insert(inst, here);
            match Effect::of(inst, self.numbers.cx.layout())? {
                Effect::Assume(condition) if place.is_certain => {
                    self.numbers.trust(condition, block)
                }
                Effect::None | Effect::Assume(_) => {}
                effect => self.walk.effects.push((inst, effect)),
            }
        }
        self.leave(block, place, level)
    }

    fn leave(&mut self, block: Block, place: &Place, level: &mut Level) -> Result<()> {
        let mut targets = self.numbers.flow.successors(block);
        if self.numbers.flow.is_forced(block) {
            for to in block.successors().filter(|&to| !targets.contains(&to) && !is_undefined(to)) {
                self.avoid(block, to, place.domain())?;
            }
        }
        if let Some((_, exit, stays)) = level.exiting.take_if(|exiting| exiting.0 == block) {
            targets.retain(|&to| to != exit);
            level.whole.reach = level.whole.reach.bounded(&stays);
            level.whole.is_certain = false;
            self.edge((block, targets[0]), &level.whole.clone(), level);
            return Ok(());
        }
        let reaches = match targets[..] {
            [_] => vec![place.reach.clone()],
            _ => self.fork(block, &targets, &place.reach)?,
        };
        for (to, reach) in targets.into_iter().zip(reaches) {
            if reach.domain.0.is_empty() {
                self.numbers.flow.kill_edge(block, to);
            } else {
                self.edge((block, to), &Place { reach, ..place.clone() }, level);
            }
        }
        Ok(())
    }

    /// Assumes that an edge is never taken.
    fn avoid(&mut self, from: Block, to: Block, domain: &Set) -> Result<()> {
        let fails = is_failure(to);
        self.walk.can_fail |= fails;
        let numbers = &mut *self.numbers;
        let avoided = numbers.taken(from, to, domain).and_then(|test| {
            numbers.meet(&test.needs, domain)?;
            numbers.assume_on(&test.condition.negated(), domain)
        });
        avoided.ok_or((if fails { Why::FailedCheck } else { Why::Condition }).at(from.terminator()))
    }

    /// What reaches each target of a branch.
    fn fork(&mut self, block: Block, targets: &[Block], reach: &Reach) -> Result<Vec<Rc<Reach>>> {
        let numbers = &mut *self.numbers;
        let narrowed = |numbers: &mut Numbers, test: Test| {
            let set = test.condition.to_set()?;
            numbers.meet(&test.needs, &reach.domain)?;
            reach.within(&set, &numbers.prover)
        };
        let affine = targets.iter().map(|&to| {
            let test = numbers.taken(block, to, &reach.domain)?;
            narrowed(numbers, test)
        });
        if let Some(reaches) = affine.collect() {
            return Ok(reaches);
        }
        let Op::Branch(test, on_true, _) = block.terminator().op() else {
            return Err(Why::Tangled.at(block.terminator()));
        };
        self.walk.data_tests.push(test);
        let side = |&to| {
            let implied = numbers.implied(test, to == on_true, block, &reach.domain);
            narrowed(numbers, implied).as_deref().unwrap_or(reach).given((test, to == on_true))
        };
        Ok(targets.iter().map(side).collect())
    }

    /// Walks a loop, and gives the edge by which it ends.
    fn each_iteration(&mut self, l: Loop, entered: &Place) -> Result<(Block, Block)> {
        let ends = self.numbers.flow.ends(l).expect("every live loop has been shaped");
        let counter = Var::Counter(entered.nest.len());
        let span = self
            .span(l, counter, &entered.reach)
            .map_err(|why| why.at(ends.exiting.terminator()))?;
        let upper = span.bounds.iter().filter(|row| row.factor(counter) < 0);
        let stays = upper.map(|row| row + row.factor(counter)).collect();
        let nest = entered.nest.iter().copied().chain([self.walk.spans.len()]).collect();
        let level = Level {
            whole: Place { reach: span.body.clone(), nest, ..entered.clone() },
            open: vec![(l.header(), span.body.clone())],
            exiting: Some((ends.exiting, ends.exit, stays)),
        };
        self.walk.spans.push(span);
        let items = self.numbers.flow.body(l).expect("it has ends").to_vec();
        self.items(&items, level)?;
        if !self.numbers.edges.contains_key(&(ends.latch, l.header())) {
            return Err(Why::Bound.at(ends.latch.terminator()));
        }
        Ok((ends.exiting, ends.exit))
    }

    fn span(
        &mut self,
        l: Loop,
        counter: Var,
        entered: &Rc<Reach>,
    ) -> std::result::Result<Span, Why> {
        let numbers = &mut *self.numbers;
        let counting = numbers.counting_within(l, &entered.domain).ok_or(Why::Bound)?;
        let lower = lower_bounds(&counting.start.first.form).ok_or(Why::Bound)?;
        // The body runs once before its test, so the bounds must allow that.
        for first in &lower {
            for upper in &counting.upper {
                let at_first = Polynomial::from(&upper.without(counter))
                    .add_scaled(upper.factor(counter), &first.into());
                let runs = Condition::NonNegative(at_first.ok_or(Why::Wrap)?);
                numbers.assume_on(&runs, &entered.domain).ok_or(Why::Bound)?;
            }
        }
        let from_first = lower.iter().map(|first| &Affine::from(counter) - first);
        let bounds: Conjunction = from_first.chain(counting.upper.iter().cloned()).collect();
        let body = entered.bounded(&bounds);
        numbers.meet(&counting.start.first.needs, &entered.domain).ok_or(Why::Wrap)?;
        numbers.meet(&counting.needs, &body.domain).ok_or(Why::Wrap)?;
        numbers
            .meet(&[Need::magnitude(Form::Plain(counter.into()))], &body.domain)
            .ok_or(Why::Wrap)?;
        for premise in &counting.premises {
            numbers.assume_on(premise, &body.domain).ok_or(Why::Bound)?;
        }
        let first = counting.start.first.form.as_affine();
        let last = counting.last.as_ref().and_then(Polynomial::as_affine);
        Ok(Span { bounds, entered: entered.clone(), body, first, last })
    }
}
