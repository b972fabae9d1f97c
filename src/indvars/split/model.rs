//! The values that are `first + k * step` in a stretch, and the events that end it.

use super::Shortest;
use crate::address::{self, Address};
use crate::indvars::divide::Division;
use crate::indvars::shape::Shape;
use crate::llvm::{Block, Flags, Gep, Inst, Layout, Op, Opcode, Phi, Predicate, Value};

/// The most values that one model may look at, which also bounds its recursion.
const FUEL: u32 = 600;
/// A dividend with a longer step, as in a hash, would wrap in almost every iteration.
const LONGEST_DIVIDED_STEP: u64 = 64;
/// A constant period beyond this is a change of width, which ordinary runs never reach.
const LONGEST_PERIOD: u64 = 1 << 24;

pub struct Model<'a> {
    pub shape: &'a Shape,
    pub layout: Layout,
    pub shortest: Shortest,
    /// Each after its operands. Where an instruction has two, the later one counts.
    pub nodes: Vec<Node>,
    /// Each with the instruction whose form depends on it.
    pub events: Vec<(Inst, Event)>,
    /// The edges that a stretch can take, as far as they are known.
    pub live_edges: Vec<(Block, Block)>,
    fuel: u32,
}

#[derive(Clone, Copy)]
pub struct Node {
    pub inst: Inst,
    /// Wrapped to its width and read as signed. For a pointer, in bytes.
    pub step: i64,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Counter,
    /// A header phi that counts between events.
    Cursor,
    /// As regular as its operands, in wrapping arithmetic.
    Plain,
    /// Regular only between events.
    Piece,
    /// Equal to this operand between events.
    Same(Value),
    /// A condition with this guessed result.
    Known(bool),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Relation {
    pub predicate: Predicate,
    pub left: Value,
    pub right: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    /// The value passes an end of its type's range.
    Overflow { value: Value, is_signed: bool },
    /// The quotient changes. The divisor is an invariant.
    Period { dividend: Value, divisor: Value, is_signed: bool },
    /// The value carries out of the invariant mask's lowest run of ones.
    Mask { value: Value, mask: Value },
    /// The relation changes, whichever way it started.
    Flips(Relation),
    /// The relation, which is guessed, fails.
    Holds(Relation),
    /// The relation, without which the loop would be left, fails.
    Stays(Relation),
    /// The cursor's next value is not one step further.
    Closes(Phi),
}

impl Event {
    /// Whether ordinary runs meet it and go on.
    pub fn is_edge(self) -> bool {
        match self {
            Event::Overflow { value, .. } => value.ty().int_bits() <= Some(LONGEST_PERIOD.ilog2()),
            Event::Stays(_) => false,
            Event::Mask { mask, .. } => mask.as_u64().is_none_or(|mask| mask < LONGEST_PERIOD),
            _ => true,
        }
    }

    pub fn is_check(self) -> bool {
        matches!(self, Event::Stays(_))
    }
}

impl Relation {
    pub fn if_true(self, truth: bool) -> Relation {
        if truth { self } else { Relation { predicate: self.predicate.inverse(), ..self } }
    }

    pub fn swapped(self) -> Relation {
        Relation { predicate: self.predicate.swapped(), left: self.right, right: self.left }
    }
}

impl<'a> Model<'a> {
    /// `cursors` are taken at their word, until each is checked by [`Model::close`].
    pub fn new(
        shape: &'a Shape,
        layout: Layout,
        shortest: Shortest,
        cursors: &[(Phi, i64)],
    ) -> Self {
        let (nodes, events, live_edges) = Default::default();
        let mut model = Model { shape, layout, shortest, nodes, events, live_edges, fuel: FUEL };
        let counters = shape.counters.iter();
        let counters =
            counters.filter_map(|each| Some((each.phi, each.constant_step()?, Form::Counter)));
        for (phi, step, form) in
            counters.chain(cursors.iter().map(|&(phi, step)| (phi, step, Form::Cursor)))
        {
            model.add(*phi, step, form);
        }
        model
    }

    /// The width of an integer or a pointer that can be modelled.
    pub fn bits(&self, value: Value) -> Option<u32> {
        let (ty, layout) = (value.ty(), self.layout);
        let bits = if ty.is_pointer() && !layout.is_non_integral(ty) {
            Some(layout.index_bits(ty)).filter(|&bits| layout.bits(ty) == Some(bits.into()))
        } else {
            ty.int_bits()
        };
        bits.filter(|&bits| bits <= 64)
    }

    pub fn node(&self, value: Value) -> Option<Node> {
        self.nodes.iter().rfind(|node| *node.inst == value).copied()
    }

    /// The step of an invariant or of a value that is in the model.
    pub fn known_step(&self, value: Value) -> i64 {
        self.node(value).map_or(0, |node| node.step)
    }

    /// Keeps what `extend` adds only if it succeeds.
    pub fn attempt<T>(&mut self, extend: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (nodes, events) = (self.nodes.len(), self.events.len());
        extend(self).or_else(|| {
            self.nodes.truncate(nodes);
            self.events.truncate(events);
            None
        })
    }

    pub fn burn_fuel(&mut self) -> Option<()> {
        self.fuel.checked_sub(1).map(|left| self.fuel = left)
    }

    /// Brings the value into the model, and gives its step.
    pub fn step(&mut self, value: Value) -> Option<i64> {
        self.bits(value)?;
        if self.shape.l.is_invariant(value) {
            return Some(0);
        }
        if let Some(node) = self.node(value) {
            return Some(node.step);
        }
        self.burn_fuel()?;
        let inst = value.as_inst()?;
        self.attempt(|model| {
            let (step, form) = model.read(inst)?;
            model.add(inst, step, form)
        })
    }

    /// Fails for a value that would overflow too often for any stretch to be long.
    fn add(&mut self, inst: Inst, step: i64, form: Form) -> Option<i64> {
        let bits = self.bits(*inst)?;
        let step = address::wrap(step, bits);
        let fits = u128::from(self.least_period(step)) <= 1 << bits;
        fits.then(|| self.nodes.push(Node { inst, step, form })).map(|()| step)
    }

    /// The step that the value would have, without adding it.
    pub fn peek(&mut self, value: Value) -> Option<i64> {
        let mut step = None;
        self.attempt(|model| {
            step = model.step(value);
            None::<()>
        });
        step
    }

    /// Confirms that a cursor's next value moves as it does.
    pub fn close(&mut self, cursor: Phi) -> Option<()> {
        let next = cursor.value_from(self.shape.latch)?;
        let moves_alike = self.step(next)? == self.known_step(cursor.value());
        // An equal address is not enough for a pointer: it must be into the same object.
        let source = |&value: &Value| match (self.node(value)?.form, value.op()) {
            (Form::Same(operand), _) => Some(operand),
            (_, Op::Gep(gep)) => Some(gep.base()),
            _ => None,
        };
        let origin = std::iter::successors(Some(next), source).last();
        let is_same_object = !next.ty().is_pointer() || origin == Some(cursor.value());
        (moves_alike && is_same_object).then(|| self.expect(*cursor, Event::Closes(cursor)))
    }

    pub fn expect(&mut self, at: Inst, event: Event) {
        self.events.push((at, event));
    }

    fn read(&mut self, inst: Inst) -> Option<(i64, Form)> {
        if let Some(division) = Division::of(inst) {
            return self.read_division(division);
        }
        let regular = match inst.op() {
            Op::Binary(opcode, left, right) => self.read_binary(inst, opcode, left, right),
            Op::Cast(Opcode::Trunc, operand) => Some((self.step(operand)?, Form::Plain)),
            Op::Cast(opcode @ (Opcode::ZExt | Opcode::SExt), operand) => {
                let step = self.step(operand)?;
                self.unless_it_overflows(inst, operand, opcode == Opcode::SExt);
                Some((step, Form::Piece))
            }
            Op::Gep(gep) => Some((self.read_address(gep)?, Form::Plain)),
            Op::Freeze(operand) if operand.ty().is_int() => self.same_as(operand),
            Op::Phi(phi) => return self.read_merge(phi),
            Op::ICmp(predicate, left, right) => {
                if (self.step(left)?, self.step(right)?) != (0, 0) {
                    self.expect(inst, Event::Flips(Relation { predicate, left, right }));
                }
                Some((0, Form::Piece))
            }
            Op::Select(condition, on_true, on_false) => {
                return self.attempt(|model| model.read_select(condition, [on_false, on_true]));
            }
            Op::Call(call) => self.attempt(|model| model.read_clamp(call)),
            _ => None,
        };
        regular.or_else(|| self.read_fixed(inst))
    }

    pub fn same_as(&mut self, operand: Value) -> Option<(i64, Form)> {
        Some((self.step(operand)?, Form::Same(operand)))
    }

    /// Any arithmetic on values that stand still.
    fn read_fixed(&mut self, inst: Inst) -> Option<(i64, Form)> {
        let is_pure = inst.ty().is_int() && inst.is_speculatable() && !inst.may_read_memory();
        let is_arithmetic = match inst.op() {
            Op::Call(call) => call.intrinsic().is_some() && !inst.has_metadata("noundef"),
            Op::Binary(..) | Op::Cast(..) => true,
            _ => false,
        };
        (is_pure && is_arithmetic && inst.operands().all(|each| self.step(each) == Some(0)))
            .then_some((0, Form::Piece))
    }

    fn read_binary(
        &mut self,
        inst: Inst,
        opcode: Opcode,
        left: Value,
        right: Value,
    ) -> Option<(i64, Form)> {
        let (step, other) = (self.step(left)?, self.step(right)?);
        let bits = self.bits(left)?;
        let shift = right.as_u64().filter(|&shift| shift < bits.into()).map(|shift| shift as u32);
        let plain = match opcode {
            Opcode::Add => step.wrapping_add(other),
            Opcode::Or if inst.flags().contains(Flags::DISJOINT) => step.wrapping_add(other),
            Opcode::Sub => step.wrapping_sub(other),
            Opcode::Xor if right.as_i64() == Some(-1) => step.wrapping_neg(),
            Opcode::Mul => step.wrapping_mul(right.as_i64()?),
            Opcode::Shl => step << shift?,
            Opcode::And if step != 0 => {
                return Some((self.masked(inst, left, right)?, Form::Piece));
            }
            Opcode::And if other != 0 => {
                return Some((self.masked(inst, right, left)?, Form::Piece));
            }
            Opcode::LShr | Opcode::AShr if step.trailing_zeros() >= shift? => {
                self.unless_it_overflows(inst, left, opcode == Opcode::AShr);
                return Some((step >> shift?, Form::Piece));
            }
            Opcode::LShr | Opcode::AShr => {
                self.masked(inst, left, left.ty().int((1_i128 << shift?) - 1))?;
                return Some((0, Form::Piece));
            }
            _ => return None,
        };
        Some((plain, Form::Plain))
    }

    fn unless_it_overflows(&mut self, at: Inst, value: Value, is_signed: bool) {
        if self.known_step(value) != 0 {
            self.expect(at, Event::Overflow { value, is_signed });
        }
    }

    /// The shortest period at which a value with this step has stretches that are long enough.
    pub fn least_period(&self, step: i64) -> u64 {
        step.unsigned_abs().saturating_mul(self.shortest.0.into()).max(1)
    }

    fn masked(&mut self, at: Inst, value: Value, mask: Value) -> Option<i64> {
        let step = self.known_step(value);
        let is_long = |mask: u64| mask & !mask.wrapping_add(1) >= self.least_period(step) - 1;
        let is_usable = self.shape.l.is_invariant(mask)
            && step.unsigned_abs() <= LONGEST_DIVIDED_STEP
            && mask.as_u64().is_none_or(is_long);
        is_usable.then(|| self.expect(at, Event::Mask { value, mask })).map(|()| step)
    }

    fn read_division(&mut self, division: Division) -> Option<(i64, Form)> {
        let (dividend, divisor) = (division.dividend(), division.divisor());
        let (step, is_signed) = (self.step(dividend)?, division.is_signed);
        let is_long = |period: i64| period > 0 && period as u64 >= self.least_period(step);
        if !self.shape.l.is_invariant(divisor)
            || step.unsigned_abs() > LONGEST_DIVIDED_STEP
            || !divisor.as_i64().is_none_or(is_long)
        {
            return None;
        }
        self.expect(division.inst, Event::Period { dividend, divisor, is_signed });
        if step > 0 || is_signed {
            self.unless_it_overflows(division.inst, dividend, is_signed);
        }
        Some((if division.is_remainder { step } else { 0 }, Form::Piece))
    }

    fn read_address(&mut self, gep: Gep) -> Option<i64> {
        let address = Address::of(gep, self.layout)?;
        let mut step = self.step(address.base)?;
        for term in &address.terms {
            let gain = self.step(term.index)?;
            if self.bits(term.index)? < address.index_bits {
                self.unless_it_overflows(*gep, term.index, true);
            }
            step = step.wrapping_add(gain.wrapping_mul(term.stride));
        }
        Some(step)
    }

    /// A phi that only one live edge reaches.
    fn read_merge(&mut self, phi: Phi) -> Option<(i64, Form)> {
        let is_live = |&(_, from): &(Value, Block)| self.live_edges.contains(&(from, phi.block()));
        let inputs: Vec<_> = phi.incoming().filter(is_live).collect();
        let &[(input, _)] = inputs.as_slice() else { return None };
        self.same_as(input)
    }
}

/// The step of a header phi that may be a cursor, read along the way from `value` back to it.
pub fn cursor_step(value: Value, cursor: Phi, layout: Layout, depth: u32) -> Option<i64> {
    const DEEPEST: u32 = 6;
    if value == cursor.value() {
        return Some(0);
    }
    let back = |value| (depth < DEEPEST).then(|| cursor_step(value, cursor, layout, depth + 1))?;
    let shortest = |one, other| {
        back(one).into_iter().chain(back(other)).min_by_key(|step| step.unsigned_abs())
    };
    // What is added only at a wrap: `c ? n : 0`, or a condition as a number.
    let is_rare = |value: Value| match value.op() {
        Op::Select(_, one, other) => one.is_zero() || other.is_zero(),
        Op::Cast(_, operand) => operand.ty().int_bits() == Some(1),
        _ => false,
    };
    match value.op() {
        Op::Binary(Opcode::Add | Opcode::Sub, left, right) if is_rare(right) => back(left),
        Op::Binary(Opcode::Add, left, right) if is_rare(left) => back(right),
        Op::Binary(Opcode::Add, left, right) => right.as_i64()?.checked_add(back(left)?),
        Op::Binary(Opcode::URem | Opcode::SRem, left, _) => back(left),
        Op::Binary(Opcode::And, one, other) | Op::Select(_, one, other) => shortest(one, other),
        Op::Cast(Opcode::ZExt | Opcode::SExt | Opcode::Trunc, operand) => back(operand),
        Op::Phi(phi) if phi.block() != cursor.block() && phi.incoming().len() == 2 => {
            shortest(phi.operand(0), phi.operand(1))
        }
        Op::Gep(gep) => {
            let address = Address::of(gep, layout).filter(|address| address.terms.is_empty())?;
            address.constant.checked_add(back(address.base)?)
        }
        _ => None,
    }
}
