//! Bounds on the indices and lengths of an object's touches.
//!
//! An index is often a loop's counter, or a field of the same object. Each such *variable* starts
//! with no values, and grows until it holds all that is assigned to it. A field is assumed to be out
//! of the indexed writes' reach, which is checked at the end: then no write can be the first to go
//! astray.

mod interval;

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::interval::Interval;
use super::merges;
use crate::llvm::{Block, Context, Flags, Inst, Op, Opcode, Phi, Predicate, TypeKind, Value};
use crate::slots::{Kind, Slot, Touch};

/// How many operations deep a value is followed.
const MAX_DEPTH: usize = 8;
/// How many dominators up a branch is looked for.
const MAX_BRANCHES: usize = 12;
const MAX_VARIABLES: usize = 64;
const MAX_FIELDS: usize = 8;
/// How often the variables may grow, and after how many of those they jump to their type's limits.
const MAX_PASSES: (usize, usize) = (16, 8);

/// A comparison that holds.
type Fact = (Predicate, Value, Value);
type Facts = SmallVec<[Fact; 8]>;

#[derive(Clone, PartialEq)]
enum Variable {
    Phi(Phi),
    Field(Range<u64>, u32),
}

struct Solver<'a> {
    cx: &'a Context,
    slot: &'a Slot,
    /// The plain loads at fixed offsets.
    fields: FxHashMap<Inst, Range<u64>>,
    variables: Vec<(Variable, Interval)>,
    /// The numbers that comparisons mention, which are where a variable may stop growing.
    stops: Vec<i64>,
    /// The values that may yet be looked at.
    budget: usize,
}

/// Narrows the pins of the `loose` touches, each given with its index in `pins`.
pub fn narrow(
    cx: &Context,
    slot: &Slot,
    loose: &[(usize, &Touch)],
    pins: &mut [Option<Range<u64>>],
) {
    let is_field = |touch: &&Touch| matches!(touch.kind, Kind::Load(_)) && !touch.is_volatile;
    let loads = slot.touches.iter().filter(is_field);
    let fields: FxHashMap<_, _> =
        loads.filter_map(|load| Some((load.inst, load.bytes()?))).collect();
    // Nothing is gained from cutting a plain array.
    let element = match slot.alloca.allocated_type().kind() {
        TypeKind::Array(element, _) => Some(element),
        _ => None,
    };
    if fields.keys().all(|load| Some(load.ty()) == element) {
        return;
    }
    let budget = 1024 + 128 * slot.touches.len();
    let mut solver = Solver { cx, slot, fields, variables: vec![], stops: vec![], budget };
    while let Some(spans) = solver.solve(loose) {
        let mut narrowed = pins.to_vec();
        loose.iter().zip(spans).for_each(|(&(at, _), span)| narrowed[at] = Some(span));
        let readers: Vec<usize> =
            loose.iter().filter(|(_, t)| t.reads()).map(|each| each.0).collect();
        let is_hit = |field: &Range<u64>| {
            let hits = |pin: &Range<u64>| pin.start < field.end && field.start < pin.end;
            let mut all = narrowed.iter().enumerate();
            all.any(|(at, pin)| {
                pin.as_ref().is_some_and(hits) && readers.binary_search(&at).is_err()
            })
        };
        let hit = solver.variables.iter().find_map(|(variable, _)| match variable {
            Variable::Field(bytes, _) if is_hit(bytes) => Some(bytes.clone()),
            _ => None,
        });
        let Some(hit) = hit else { return pins.clone_from_slice(&narrowed) };
        solver.fields.retain(|_, bytes| *bytes != hit);
        solver.variables.clear();
    }
}

impl Solver<'_> {
    /// The bytes that each touch may reach. `None` if that takes too long.
    fn solve(&mut self, loose: &[(usize, &Touch)]) -> Option<Vec<Range<u64>>> {
        let slot = self.slot;
        for pass in 0..MAX_PASSES.0 {
            let mut spans = Vec::with_capacity(loose.len());
            let known = self.variables.len();
            for (_, touch) in loose {
                let facts = self.facts(touch.inst.block());
                let bounds =
                    |value| self.range(value, &facts, touch.inst, MAX_DEPTH).map(Interval::ends);
                spans.push(slot.clamp(slot.reach_within(touch, bounds)));
            }
            let (mut next, mut grew) = (0, false);
            while let Some((variable, old)) = self.variables.get(next).cloned() {
                let new = self.assigned(&variable, old.bits);
                let stops = if pass < MAX_PASSES.1 { &self.stops[..] } else { &[] };
                self.variables[next].1 = old.widened(new, stops);
                grew |= self.variables[next].1 != old;
                next += 1;
            }
            if self.budget == 0 {
                return None;
            } else if !grew && known == self.variables.len() {
                return Some(spans);
            }
        }
        None
    }

    /// All that is assigned to a variable, if the variables hold what they do so far.
    fn assigned(&mut self, variable: &Variable, bits: u32) -> Interval {
        let (mut all, full) = (Interval::empty(bits), Interval::full(bits));
        match variable {
            Variable::Phi(phi) => {
                for (input, from) in phi.incoming() {
                    let mut facts = self.facts(from);
                    add_edge(&mut facts, from, phi.block());
                    all = all.join(
                        self.range(input, &facts, from.terminator(), MAX_DEPTH).unwrap_or(full),
                    );
                }
            }
            Variable::Field(field, _) => {
                // A defined address is the same whatever an uninitialised field holds.
                all = Interval::only(bits, 0);
                self.budget = self.budget.saturating_sub(self.slot.touches.len() / 8);
                for touch in self.slot.touches.iter().filter(|touch| touch.writes()) {
                    let overlaps =
                        |bytes: &Range<u64>| bytes.start < field.end && field.start < bytes.end;
                    let Some(bytes) = touch.bytes().filter(overlaps) else { continue };
                    let covers = bytes.start <= field.start && field.end <= bytes.end;
                    let value = touch.inst.operand(usize::from(touch.kind == Kind::Fill));
                    all = all.join(match touch.kind {
                        Kind::Fill | Kind::Store(_)
                            if covers && value.is_zero() && !value.ty().is_aggregate() =>
                        {
                            Interval::only(bits, 0)
                        }
                        Kind::Store(ty) if bytes == *field && ty.int_bits() == Some(bits) => {
                            let facts = self.facts(touch.inst.block());
                            self.range(value, &facts, touch.inst, MAX_DEPTH).unwrap_or(full)
                        }
                        _ => full,
                    });
                }
            }
        }
        all
    }

    /// What the branches above a block say.
    fn facts(&self, mut block: Block) -> Facts {
        let mut facts = Facts::new();
        for _ in 0..MAX_BRANCHES {
            let Some(above) = self.cx.dominators().parent(block) else { break };
            if block.single_predecessor().is_some() {
                add_edge(&mut facts, above, block);
            }
            block = above;
        }
        facts
    }

    /// `None` for all but integers of up to 64 bits.
    fn range(
        &mut self,
        value: Value,
        facts: &Facts,
        place: Inst,
        depth: usize,
    ) -> Option<Interval> {
        let bits = value.ty().int_bits().filter(|&bits| bits <= 64)?;
        if let Some(number) = value.as_i64() {
            return Some(Interval::only(bits, number));
        }
        self.budget = self.budget.saturating_sub(1);
        if depth == 0 || self.budget == 0 {
            return Some(Interval::full(bits));
        }
        let mut range =
            self.computed(value, bits, facts, place, depth - 1).unwrap_or(Interval::full(bits));
        for &(test, left, right) in facts {
            let (test, other) = match value {
                _ if left == value => (test, right),
                _ if right == value => (test.swapped(), left),
                _ => continue,
            };
            let other = self.range(other, &Facts::new(), place, depth.min(3) - 1)?;
            let (_, limit) = other.ends();
            for stop in [limit.saturating_sub(1), limit, limit.saturating_add(1)] {
                if !self.stops.contains(&stop) && self.stops.len() < MAX_VARIABLES {
                    self.stops.push(stop);
                }
            }
            range = range.given(test, other);
        }
        Some(range)
    }

    fn computed(
        &mut self,
        value: Value,
        bits: u32,
        facts: &Facts,
        place: Inst,
        depth: usize,
    ) -> Option<Interval> {
        let mut of = |value| self.range(value, facts, place, depth);
        match value.op() {
            Op::Binary(
                opcode @ (Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl),
                left,
                right,
            ) => Some(of(left)?.combined(opcode, of(right)?)),
            Op::Binary(Opcode::Or, left, right)
                if value.as_inst()?.flags().contains(Flags::DISJOINT) =>
            {
                Some(of(left)?.combined(Opcode::Add, of(right)?))
            }
            Op::Cast(opcode @ (Opcode::ZExt | Opcode::SExt | Opcode::Trunc), from) => {
                Some(of(from)?.cast(opcode, bits))
            }
            Op::Select(condition, one, other) => {
                let mut side = |value, holds| {
                    let mut facts = facts.clone();
                    add_condition(&mut facts, condition, holds);
                    self.range(value, &facts, place, depth)
                };
                Some(side(one, true)?.join(side(other, false)?))
            }
            Op::Phi(phi) if merges::is_small(phi) => self.variable(Variable::Phi(phi), bits),
            Op::Load(load) if self.fields.contains_key(&*load) => {
                self.variable(Variable::Field(self.fields[&*load].clone(), bits), bits)
            }
            _ => self
                .cx
                .bounds(value, place)
                .map(|known| Interval::new(bits, known.signed_min, known.signed_max)),
        }
    }

    fn variable(&mut self, variable: Variable, bits: u32) -> Option<Interval> {
        if let Some((_, range)) = self.variables.iter().find(|(each, _)| *each == variable) {
            return Some(*range);
        }
        let is_field = |variable: &Variable| matches!(variable, Variable::Field(..));
        let fields = self.variables.iter().filter(|(each, _)| is_field(each)).count();
        let has_room =
            self.variables.len() < MAX_VARIABLES && (fields < MAX_FIELDS || !is_field(&variable));
        has_room.then(|| {
            self.variables.push((variable, Interval::empty(bits)));
            Interval::empty(bits)
        })
    }
}

fn add_edge(facts: &mut Facts, from: Block, to: Block) {
    if let Op::Branch(condition, on_true, on_false) = from.terminator().op()
        && on_true != on_false
    {
        add_condition(facts, condition, to == on_true);
    }
}

/// Looks one level into a conjunction that holds, or a disjunction that does not.
fn add_condition(facts: &mut Facts, condition: Value, holds: bool) {
    let parts = match condition.op() {
        Op::Binary(Opcode::And, one, other) if holds => [one, other],
        Op::Binary(Opcode::Or, one, other) if !holds => [one, other],
        Op::Select(one, other, no) if holds && no.is_zero() => [one, other],
        Op::Select(one, yes, other) if !holds && yes.as_u64() == Some(1) => [one, other],
        _ => [condition, condition.ty().poison()],
    };
    for part in parts {
        if let Op::ICmp(test, left, right) = part.op() {
            facts.push((if holds { test } else { test.inverse() }, left, right));
        }
    }
}
