//! The arithmetic around one stretch: each value in its first iteration, and how far it can go.
//!
//! A *room* is a number of iterations after the first in which an event does not happen. It may be
//! too small, which only makes the stretch shorter. `None` is room without end.

use rustc_hash::FxHashMap;

use super::model::{Event, Form, Model, Relation, cursor_step};
use super::plan::Plan;
use crate::address;
use crate::llvm::{Builder, Context, Flags, Inst, Op, Opcode, Phi, Predicate, Type, Value};

pub struct Stretch<'a> {
    cx: &'a Context,
    plan: &'a Plan<'a>,
    model: &'a Model<'a>,
    /// Before the loop and all its versions.
    guard: Inst,
    /// Before each stretch.
    builder: Builder,
    firsts: FxHashMap<Value, Value>,
    /// The type of a room, which is as wide as any value.
    pub count: Type,
}

/// What decides where the loop goes next. A condition that is `None` always holds.
#[derive(Default)]
pub struct Outlook {
    /// The number of the stretch's last iteration, if both conditions hold.
    pub last: Option<Value>,
    pub guesses_hold: Option<Value>,
    pub checks_pass: Option<Value>,
    /// The room of the guesses that are wrong.
    pub detour: Option<Value>,
    /// The room of the exits.
    pub remaining: Option<Value>,
}

impl<'a> Stretch<'a> {
    /// `state` holds each header phi with its value at `place`.
    pub fn new(
        cx: &'a Context,
        plan: &'a Plan,
        guard: Inst,
        place: Inst,
        state: &[(Phi, Value)],
    ) -> Self {
        let (model, builder) = (&plan.model, Builder::before(place));
        let widths = model.nodes.iter().filter_map(|node| model.bits(*node.inst));
        let count = cx.types().int(if widths.max() > Some(32) { 64 } else { 32 });
        let mut firsts = FxHashMap::default();
        for &(phi, value) in state {
            let is_number = phi.ty().is_int() && model.node(phi.value()).is_some();
            firsts.insert(phi.value(), if is_number { builder.freeze(value) } else { value });
        }
        Stretch { cx, plan, model, guard, builder, firsts, count }
    }

    /// The value in the first iteration, if the guesses hold. An integer is never poison.
    pub fn first(&mut self, value: Value) -> Value {
        if let Some(&first) = self.firsts.get(&value) {
            return first;
        }
        let first = match self.model.node(value) {
            None if value.ty().is_int() => self.cx.frozen(value, self.guard),
            None => value,
            Some(node) => match node.form {
                Form::Same(operand) => self.first(operand),
                Form::Known(truth) => value.ty().int(truth),
                _ => self.compute(node.inst),
            },
        };
        self.firsts.insert(value, first);
        first
    }

    fn compute(&mut self, inst: Inst) -> Value {
        if let Op::ICmp(predicate, left, right) = inst.op() {
            return self.test(Relation { predicate, left, right });
        }
        let operands: Vec<_> = inst.operands().map(|operand| self.first(operand)).collect();
        if inst.opcode() == Opcode::Or && inst.flags().contains(Flags::DISJOINT) {
            return self.builder.add(operands[0], operands[1]);
        }
        let copy = self.builder.copy_with(inst, operands);
        copy.drop_poison_annotations();
        copy.drop_ub_annotations();
        let may_be_poison = match inst.op() {
            Op::Binary(Opcode::Shl | Opcode::LShr | Opcode::AShr, ..) | Op::Call(_) => true,
            Op::Cast(_, operand) => !operand.ty().is_int(),
            _ => false,
        };
        if may_be_poison { self.builder.freeze(*copy) } else { *copy }
    }

    /// The first value as an integer.
    fn number(&mut self, value: Value) -> Value {
        let first = self.first(value);
        self.as_number(&self.builder, first)
    }

    fn as_number(&self, builder: &Builder, value: Value) -> Value {
        if value.ty().is_int() {
            return value;
        }
        builder.freeze(builder.cast(
            Opcode::PtrToInt,
            value,
            self.model.layout.index_type(value.ty()),
        ))
    }

    /// The value in iteration number `iteration` of the stretch.
    pub fn at(&mut self, builder: &Builder, value: Value, iteration: Value) -> Value {
        let (first, step) = (self.first(value), self.model.known_step(value));
        if step == 0 {
            return first;
        }
        let is_pointer = value.ty().is_pointer();
        let ty = if is_pointer { self.model.layout.index_type(value.ty()) } else { value.ty() };
        let is_extended = matches!(value.opcode(), Opcode::ZExt | Opcode::SExt);
        let flags = if is_extended { Flags::NSW } else { Flags::empty() };
        let iteration = builder.resize(Opcode::ZExt, iteration, ty);
        let gain = builder.binary_with(Opcode::Mul, iteration, ty.int(step), flags);
        if is_pointer {
            builder.byte_gep(first, gain, flags)
        } else {
            builder.binary_with(Opcode::Add, first, gain, flags)
        }
    }

    /// Before the loop: whether every period is long enough. That makes each divisor positive.
    pub fn periods_are_long(&mut self) -> Option<Value> {
        let (model, builder, wide) =
            (self.model, Builder::before(self.guard), self.cx.types().int(64));
        let mut all = None;
        for &(_, event) in &model.events {
            let (period, predicate, least) = match event {
                Event::Period { dividend, divisor, is_signed } => {
                    let (extension, predicate) = if is_signed {
                        (Opcode::SExt, Predicate::Sge)
                    } else {
                        (Opcode::ZExt, Predicate::Uge)
                    };
                    let period = builder.resize(extension, self.first(divisor), wide);
                    (period, predicate, model.least_period(model.known_step(dividend)))
                }
                Event::Mask { value, mask } => {
                    let ones =
                        builder.resize(Opcode::ZExt, low_ones(&builder, self.first(mask)), wide);
                    (ones, Predicate::Uge, model.least_period(model.known_step(value)) - 1)
                }
                Event::Closes(cursor) => {
                    let Some(period) = self.period_of(&builder, cursor) else { continue };
                    (
                        period,
                        Predicate::Uge,
                        model.least_period(model.known_step(cursor.value())) - 1,
                    )
                }
                _ => continue,
            };
            let is_long = builder.compare(predicate, period, wide.int(least));
            all = combine(all, Some(is_long), |one, other| builder.and(one, other));
        }
        all
    }

    /// About how far a cursor goes, if a comparison sends it back.
    fn period_of(&mut self, builder: &Builder, cursor: Phi) -> Option<Value> {
        let (model, l) = (self.model, self.model.shape.l);
        let step = Some(model.known_step(cursor.value())).filter(|&step| step != 0)?;
        let next = cursor.value_from(model.shape.latch)?.as_inst()?;
        let bound = model.events.iter().rev().find_map(|&(_, event)| {
            let (Event::Holds(test) | Event::Flips(test)) = event else { return None };
            let test = if l.is_invariant(test.left) { test.swapped() } else { test };
            let is_its_test = cursor_step(test.left, cursor, model.layout, 0).is_some();
            (is_its_test && l.is_invariant(test.right)).then_some(test.right)
        })?;
        let reset = match next.op() {
            Op::Select(..) | Op::Phi(_) => next.operands().rfind(|&each| l.is_invariant(each)),
            _ => None,
        };
        if reset.is_none() && step < 0 {
            return None;
        }
        let [bound, reset] = [bound, reset.unwrap_or(bound.ty().zero())].map(|value| {
            let first = self.first(value);
            builder.resize(Opcode::ZExt, self.as_number(builder, first), self.cx.types().int(64))
        });
        Some(if step > 0 { builder.sub(bound, reset) } else { builder.sub(reset, bound) })
    }

    pub fn outlook(&mut self) -> Outlook {
        let (mut outlook, mut seen) = (Outlook::default(), Vec::new());
        let mut horizon = None;
        for &(at, event) in &self.model.events {
            let is_tail = self.plan.tail.contains(&at);
            if seen.contains(&(event, false)) || seen.contains(&(event, is_tail)) {
                continue;
            }
            seen.push((event, is_tail));
            let (holds, mut room) = self.foresee(event);
            match (event, holds) {
                (Event::Stays(_), Some(holds)) => {
                    let room = self.choose(holds, room, Some(self.count.zero()));
                    outlook.remaining = self.least(outlook.remaining, room);
                }
                (Event::Period { .. } | Event::Mask { .. }, _) => {
                    horizon = self.least(horizon, room)
                }
                _ => {}
            }
            match (event, holds) {
                _ if is_tail => {
                    let one = self.count.int(1);
                    room = room.map(|room| {
                        *self.builder.intrinsic("llvm.uadd.sat", self.count, &[room, one])
                    });
                    room = holds
                        .map_or(room, |holds| self.choose(holds, room, Some(self.count.zero())));
                }
                (Event::Holds(relation), Some(holds)) => {
                    let wrong = self.room_of(relation.if_true(false));
                    let wrong = self.choose(holds, Some(self.count.zero()), wrong);
                    outlook.detour =
                        combine(outlook.detour, wrong, |a, b| self.builder.unsigned_max(a, b));
                    outlook.guesses_hold = self.both(outlook.guesses_hold, Some(holds));
                }
                _ => outlook.checks_pass = self.both(outlook.checks_pass, holds),
            }
            outlook.last = self.least(outlook.last, room);
        }
        outlook.detour = outlook.detour.and(self.least(outlook.detour, horizon));
        outlook
    }

    /// What must hold in the first iteration, and the room if it does.
    fn foresee(&mut self, event: Event) -> (Option<Value>, Option<Value>) {
        match event {
            Event::Overflow { value, is_signed } => (None, self.room_in_type(value, is_signed)),
            Event::Period { dividend, divisor, is_signed } => {
                let (number, divisor) = (self.first(dividend), self.first(divisor));
                let (builder, ty) = (&self.builder, number.ty());
                let top = builder.sub(divisor, ty.int(1));
                let place = if is_signed {
                    // Below zero, a quotient's remainders run from `-top` to 0.
                    let is_negative = builder.compare(Predicate::Slt, number, ty.zero());
                    let shift = builder.select(is_negative, top, ty.zero());
                    builder.add(builder.binary(Opcode::SRem, number, divisor), shift)
                } else {
                    builder.binary(Opcode::URem, number, divisor)
                };
                (None, self.room_between(dividend, ty.zero(), place, top))
            }
            Event::Mask { value, mask } => {
                let (number, mask) = (self.first(value), self.first(mask));
                let top = low_ones(&self.builder, mask);
                (
                    None,
                    self.room_between(value, top.ty().zero(), self.builder.and(number, top), top),
                )
            }
            Event::Flips(relation) => {
                let [if_true, if_false] =
                    [true, false].map(|truth| self.room_of(relation.if_true(truth)));
                let holds = self.test(relation);
                (None, self.choose(holds, if_true, if_false))
            }
            Event::Holds(relation) | Event::Stays(relation) => {
                (Some(self.test(relation)), self.room_of(relation))
            }
            Event::Closes(cursor) => {
                let next =
                    cursor.value_from(self.model.shape.latch).expect("a cursor has a next value");
                let (now, next) = (self.number(cursor.value()), self.number(next));
                let expected =
                    self.builder.add(now, now.ty().int(self.model.known_step(cursor.value())));
                (Some(self.builder.compare(Predicate::Eq, next, expected)), None)
            }
        }
    }

    fn test(&mut self, relation: Relation) -> Value {
        let (left, right) = (self.number(relation.left), self.number(relation.right));
        self.builder.compare(relation.predicate, left, right)
    }

    /// The room of a relation that holds in the first iteration.
    fn room_of(&mut self, relation: Relation) -> Option<Value> {
        let falls = relation.predicate.unsigned().strict() == Predicate::Ugt;
        let Relation { predicate, left: low, right: high } =
            if falls { relation.swapped() } else { relation };
        let [low_step, high_step] = [low, high].map(|side| self.model.known_step(side));
        let (from, to) = (self.number(low), self.number(high));
        let (gap, one) = (self.builder.sub(to, from), from.ty().int(1));
        if predicate.is_equality() {
            let closing = address::wrap(low_step.wrapping_sub(high_step), from.ty().int_bits()?);
            let distance = match (predicate, closing) {
                (_, 0) => return None,
                (Predicate::Eq, _) => return Some(self.count.zero()),
                (_, 1..) => self.builder.sub(gap, one),
                _ => self.builder.not(gap),
            };
            return Some(self.steps_in(distance, closing.unsigned_abs()));
        }
        let mut room = (low_step > high_step).then(|| {
            let is_strict = predicate == predicate.strict();
            let distance = if is_strict { self.builder.sub(gap, one) } else { gap };
            self.steps_in(distance, low_step.abs_diff(high_step))
        });
        // A side that moves towards the other meets it before it can overflow.
        for (side, moves_away) in [(low, low_step < 0), (high, high_step > 0)] {
            if moves_away {
                let in_type = self.room_in_type(side, predicate.is_signed());
                room = self.least(room, in_type);
            }
        }
        room
    }

    fn room_in_type(&mut self, value: Value, is_signed: bool) -> Option<Value> {
        let number = self.number(value);
        let (ty, bits) = (number.ty(), number.ty().int_bits()?);
        let bottom = if is_signed { -(1_i128 << (bits - 1)) } else { 0 };
        self.room_between(value, ty.int(bottom), number, ty.int(bottom - 1))
    }

    /// The room in which `place`, which moves as `value` does, stays from `bottom` to `top`.
    fn room_between(&self, value: Value, bottom: Value, place: Value, top: Value) -> Option<Value> {
        let step = Some(self.model.known_step(value)).filter(|&step| step != 0)?;
        let distance =
            if step > 0 { self.builder.sub(top, place) } else { self.builder.sub(place, bottom) };
        Some(self.steps_in(distance, step.unsigned_abs()))
    }

    fn steps_in(&self, distance: Value, step: u64) -> Value {
        let steps = self.builder.binary(Opcode::UDiv, distance, distance.ty().int(step));
        self.builder.resize(Opcode::ZExt, steps, self.count)
    }

    fn choose(
        &self,
        condition: Value,
        if_true: Option<Value>,
        if_false: Option<Value>,
    ) -> Option<Value> {
        let [if_true, if_false] =
            [if_true, if_false].map(|room| room.unwrap_or(self.count.int(-1)));
        Some(self.builder.select(condition, if_true, if_false))
    }

    fn least(&self, one: Option<Value>, other: Option<Value>) -> Option<Value> {
        combine(one, other, |one, other| self.builder.unsigned_min(one, other))
    }

    pub fn both(&self, one: Option<Value>, other: Option<Value>) -> Option<Value> {
        combine(one, other, |one, other| self.builder.and(one, other))
    }
}

/// Joins what is there of two values.
pub fn combine(
    one: Option<Value>,
    other: Option<Value>,
    join: impl Fn(Value, Value) -> Value,
) -> Option<Value> {
    one.into_iter().chain(other).reduce(join)
}

/// The run of ones at the bottom of a mask.
fn low_ones(builder: &Builder, mask: Value) -> Value {
    builder.and(mask, builder.not(builder.add(mask, mask.ty().int(1))))
}
