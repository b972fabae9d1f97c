//! Widens a narrow counter, so that its users need not extend it.
//!
//! ```text
//! i = phi i32 [0, next]              i = phi i64 [0, next]
//! a[sext(i + 1)] = i           =>    a[i + 1] = trunc(i)
//! next = i + 1; next < n             next = i + 1; next < sext(n)
//! ```
//!
//! A *member* is the counter, or arithmetic on members that cannot wrap. Each gets a wide twin,
//! which equals its extension unless the member is poison.

use rustc_hash::{FxHashMap, FxHashSet};

use super::edits::{Edits, Visit, dependents};
use super::prove::{Arithmetic, Prover, Reading, width};
use super::shape::{Counter, Shape, Step};
use crate::llvm::{Block, Builder, Flags, Inst, Op, Opcode, Phi, Predicate, Type, Value};

/// The most arithmetic on one counter that is looked at.
const MAX_MEMBERS: usize = 4096;

#[derive(Clone, Copy)]
struct Member {
    /// How its twin extends it.
    reading: Reading,
    /// How a constant on its right is extended: `i + -1` subtracts in either reading.
    of_constant: Reading,
    /// The sum that it is, if that may wrap. Its twin serves only where a test has ruled that out.
    doubtful: Option<Arithmetic>,
}

struct Plan {
    counter: Counter,
    ty: Type,
    /// The members, each before its users.
    order: Vec<Inst>,
    members: FxHashMap<Value, Member>,
    /// The extensions that the twins replace.
    absorbed: Vec<Inst>,
}

pub fn counters(shape: &mut Shape, edits: &mut Edits) {
    let cx = edits.cx;
    let mut prover = Prover::new(cx, shape);
    // Widening one counter may extend another, which was not worth widening before.
    for _ in 0..2 {
        let mut widened = false;
        for old in shape.counters.clone() {
            let counter = shape.read_counter(old.phi, cx.layout());
            let Some(plan) = counter.and_then(|each| plan(shape, each, &mut prover, edits)) else {
                continue;
            };
            let twins = FxHashMap::default();
            Widening { shape, plan: &plan, prover: &mut prover, twins }.apply(edits);
            widened = true;
        }
        if !widened {
            break;
        }
        edits.sweep();
        shape.read_counters(cx.layout());
    }
}

fn extension(inst: Inst) -> Option<Reading> {
    match inst.opcode() {
        Opcode::SExt => Some(Reading::Signed),
        Opcode::ZExt => Some(Reading::Unsigned),
        _ => None,
    }
}

fn plan(shape: &Shape, counter: Counter, prover: &mut Prover, edits: &Edits) -> Option<Plan> {
    let (layout, target, narrow) = (edits.cx.layout(), edits.cx.target(), counter.phi.ty());
    if width(counter.start)? >= layout.widest_legal_int() {
        return None;
    }
    shape.header.first_insertion_point()?;
    let mut candidates = dependents(*counter.phi, MAX_MEMBERS, |user| {
        let is_candidate = Arithmetic::of(*user).is_some() && shape.l.contains(user.block());
        if is_candidate { Visit::Follow } else { Visit::Skip }
    })?;
    let is_legal = |ty: &Type| ty.int_bits().is_some_and(|bits| layout.is_legal_int(bits.into()));
    let extensions = candidates.iter().flat_map(|each| each.users());
    let is_needed = |&user: &Inst| extension(user).is_some() && !user.is_unused();
    let types = extensions.filter(is_needed).map(|user| user.ty());
    let ty = types.filter(is_legal).max_by_key(|ty| ty.int_bits())?;
    if target.arithmetic_cost(Opcode::Add, ty) > target.arithmetic_cost(Opcode::Add, narrow) {
        return None;
    }
    // Arithmetic that leads to no extension or comparison is cheaper narrow.
    let mut useful = FxHashSet::from_iter([counter.next]);
    for &each in candidates.iter().rev() {
        let gains = |user: Inst| extension(user).is_some() || user.opcode() == Opcode::ICmp;
        if each.users().any(|user| gains(user) || useful.contains(&user)) {
            useful.insert(each);
        }
    }
    candidates.retain(|each| useful.contains(each));
    let mut best: Option<Plan> = None;
    for reading in Reading::BOTH {
        let (order, members, absorbed) = Default::default();
        let mut plan = Plan { counter, ty, order, members, absorbed };
        let is_complete = plan.fill(shape, &candidates, reading, prover);
        if plan.absorbed.len() > best.as_ref().map_or(0, |best| best.absorbed.len()) {
            best = Some(plan);
        }
        if is_complete {
            break;
        }
    }
    best
}

impl Plan {
    /// Says whether the members absorb every extension.
    fn fill(&mut self, shape: &Shape, all: &[Inst], reading: Reading, prover: &mut Prover) -> bool {
        let mut is_complete = true;
        for &inst in all {
            let extensions = inst.users().filter_map(|user| Some((user, extension(user)?)));
            let Some(member) = self.admit(shape, inst, reading, prover) else {
                is_complete &= extensions.count() == 0;
                continue;
            };
            self.order.push(inst);
            self.members.insert(*inst, member);
            for (user, wanted) in extensions {
                let is_either = user.flags().contains(Flags::NON_NEGATIVE);
                let wanted = if is_either { member.reading } else { wanted };
                let is_same = self.has_twin(*inst, wanted, user.block(), prover);
                self.absorbed.extend(is_same.then_some(user));
                is_complete &= is_same;
            }
        }
        is_complete
    }

    /// Whether the value is a member whose twin, in `block`, is its extension in `reading`.
    fn has_twin(&self, value: Value, reading: Reading, block: Block, prover: &mut Prover) -> bool {
        self.members.get(&value).is_some_and(|own| {
            own.doubtful.is_none_or(|op| prover.is_exact(op, own.reading, own.of_constant, block))
                && (own.reading == reading || prover.is_non_negative(value, block))
        })
    }

    fn admit(
        &self,
        shape: &Shape,
        inst: Inst,
        reading: Reading,
        prover: &mut Prover,
    ) -> Option<Member> {
        let (counter, block) = (self.counter, inst.block());
        let own = Member { reading, of_constant: Reading::Signed, doubtful: None };
        if inst == *counter.phi {
            let is_exact = counter.promises_no_wrap(reading)
                || (counter.constant_step().is_some() && prover.slope(*inst, reading).is_some());
            return is_exact.then_some(own);
        }
        let op = Arithmetic::of(*inst)?;
        let first = [op.left, op.right].into_iter().find_map(|each| self.members.get(&each))?;
        let is_offset = op.opcode == Opcode::Add
            && op.left == counter.phi.value()
            && op.right.as_i64().is_some()
            && self.has_room();
        let later = |user: Inst| extension(user).is_some() && user.block() != block;
        let doubtful = Some(Member { doubtful: Some(op), ..own })
            .filter(|_| is_offset && inst.users().any(later));
        if inst == counter.next {
            let is_exact = counter.promises_no_wrap(reading)
                || prover.is_exact(op, reading, Reading::Signed, block);
            return is_exact.then_some(own).or(doubtful);
        }
        // An operand that needs a new extension in the loop must at least save one.
        let is_free = |each: Value| {
            self.members.contains_key(&each)
                || shape.l.is_invariant(each)
                || shape.counter(each).is_some()
        };
        let saves = || inst.users().all(|user| extension(user).is_some());
        if !(is_free(op.left) && is_free(op.right) || saves()) {
            return None;
        }
        let exact = [first.reading, first.reading.other()].into_iter().find_map(|reading| {
            let is_promised = op.flags.contains(reading.no_wrap());
            let of_constant = if is_promised { reading } else { Reading::Signed };
            let mut operands = [op.left, op.right].into_iter();
            let is_exact = operands.any(|each| self.has_twin(each, reading, block, prover))
                && (is_promised || prover.is_exact(op, reading, of_constant, block));
            is_exact.then_some(Member { reading, of_constant, doubtful: None })
        });
        exact.or(doubtful)
    }

    /// Whether no sum of two extended values can overflow.
    fn has_room(&self) -> bool {
        self.ty.int_bits() > width(self.counter.start).map(|bits| bits + 1)
    }
}

struct Widening<'a, 'b> {
    shape: &'b Shape,
    plan: &'b Plan,
    prover: &'b mut Prover<'a>,
    /// Of the members, and of the invariants that have been extended.
    twins: FxHashMap<(Value, Option<Reading>), Value>,
}

impl Widening<'_, '_> {
    fn apply(mut self, edits: &mut Edits) {
        let Plan { counter, order, members, absorbed, .. } = self.plan;
        let text = "a counter is widened, so that its users need not extend it";
        edits.report("CounterWidened", counter.next, text);
        edits.outdate_counters();
        let wide_next = self.build_counter();
        for &inst in order.iter().filter(|&&each| each != *counter.phi && each != counter.next) {
            let twin = self.build_member(inst);
            self.twins.insert((*inst, None), twin);
        }
        let users = order.iter().flat_map(|member| member.users());
        let compares: Vec<Inst> = users.filter(|user| user.opcode() == Opcode::ICmp).collect();
        for compare in compares {
            if let Some(new) = self.build_compare(compare) {
                edits.replace(compare, new);
            }
        }
        for &user in absorbed {
            let twin = self.twins[&(user.operand(0), None)];
            edits.replace(user, Builder::before(user).resize(user.opcode(), twin, user.ty()));
        }
        if !members.contains_key(&counter.next) {
            self.retire(counter.next, wide_next, Flags::empty(), edits);
        }
        for &inst in order.iter().rev() {
            let Member { reading, doubtful, .. } = members[&*inst];
            let flags = if doubtful.is_none() { reading.no_wrap() } else { Flags::empty() };
            self.retire(inst, self.twins[&(*inst, None)], flags, edits);
        }
    }

    /// Gives the wide increment, which is a twin only if the narrow one is a member.
    fn build_counter(&mut self) -> Value {
        let Plan { counter, ty, ref members, .. } = *self.plan;
        let (shape, reading) = (self.shape, members[&counter.phi.value()].reading);
        let phi = shape.header.add_phi(ty, 2);
        phi.set_location(counter.phi.location());
        phi.take_name(counter.phi.value());
        let mut flags = Flags::empty();
        flags.set(Flags::NSW, self.plan.has_room() || members.contains_key(&counter.next));
        let no_carry = reading == Reading::Unsigned || counter.promises_no_wrap(Reading::Unsigned);
        let (opcode, amount) = match counter.step {
            Step::Constant(step) => {
                flags.set(Flags::NUW, no_carry && step > 0);
                (Opcode::Add, ty.int(step))
            }
            Step::Scaled(amount, _) => {
                flags.set(Flags::NUW, no_carry);
                (counter.next.opcode(), self.extend(amount, reading, counter.next))
            }
        };
        let next = Builder::before(counter.next).binary_with(opcode, phi.value(), amount, flags);
        next.take_name(*counter.next);
        phi.add_incoming(self.extend(counter.start, reading, counter.next), shape.preheader);
        phi.add_incoming(next, shape.latch);
        self.twins
            .extend([((counter.phi.value(), None), phi.value()), ((*counter.next, None), next)]);
        next
    }

    fn build_member(&mut self, inst: Inst) -> Value {
        let Member { reading, of_constant, .. } = self.plan.members[&*inst];
        let op = Arithmetic::of(*inst).expect("members are arithmetic");
        let left = self.extend(op.left, reading, inst);
        let (opcode, right) = match inst.opcode() {
            Opcode::Shl => (Opcode::Shl, self.extend(inst.operand(1), Reading::Unsigned, inst)),
            _ if op.right.as_i64().is_some() => {
                (op.opcode, self.extend(op.right, of_constant, inst))
            }
            _ => (op.opcode, self.extend(op.right, reading, inst)),
        };
        let is_negative = right.as_i64().is_some_and(i64::is_negative);
        let mut flags = Flags::NSW | (op.flags & Flags::NUW);
        if reading == Reading::Unsigned {
            flags.set(Flags::NUW, !is_negative);
        }
        let twin = Builder::before(inst).binary_with(opcode, left, right, flags);
        twin.take_name(*inst);
        twin
    }

    /// The new comparison has no `samesign`: that may not hold of the extended operands.
    fn build_compare(&mut self, compare: Inst) -> Option<Value> {
        if compare.is_erased() {
            return None;
        }
        let Op::ICmp(predicate, left, right) = compare.op() else { return None };
        let (own, other) =
            if self.plan.members.contains_key(&left) { (left, right) } else { (right, left) };
        // An outer loop's counter absorbs only the extension that its flags allow.
        let is_signed =
            |value: Value| Arithmetic::of(value).is_some_and(|op| op.flags == Flags::NSW);
        let preferred = match predicate {
            _ if is_signed(other)
                && self.plan.has_twin(own, Reading::Signed, compare.block(), self.prover) =>
            {
                Reading::Signed
            }
            Predicate::Eq | Predicate::Ne => self.plan.members[&own].reading,
            _ => Reading::of(predicate)?,
        };
        // A sign extension keeps both orders.
        let mut readings = [preferred, Reading::Signed].into_iter();
        let reading = self.prover.at(compare, |prover| {
            readings.find(|&by| self.plan.has_twin(own, by, compare.block(), prover))
        })?;
        let twin = self.twins[&(own, None)];
        let [left, right] = [left, right]
            .map(|each| if each == own { twin } else { self.extend(each, reading, compare) });
        let new = Builder::before(compare).compare(predicate, left, right);
        new.take_name(*compare);
        Some(new)
    }

    /// The extension of an operand of `user`, made as far out as it can be.
    fn extend(&mut self, value: Value, reading: Reading, user: Inst) -> Value {
        if self.plan.has_twin(value, reading, user.block(), self.prover) {
            return self.twins[&(value, None)];
        }
        let cast = |place| Builder::before(place).cast(reading.extension(), value, self.plan.ty);
        let around = self.shape.l.outwards().take_while(|l| l.is_invariant(value));
        match around.map_while(|l| l.preheader()).last() {
            Some(before) => *self
                .twins
                .entry((value, Some(reading)))
                .or_insert_with(|| cast(before.terminator())),
            None => cast(user),
        }
    }

    /// Gives the users that are left a truncation of the twin, after the loop where that serves.
    fn retire(&self, narrow: Inst, twin: Value, flags: Flags, edits: &mut Edits) {
        let truncate = |wide: Value, place: Inst| {
            let builder = Builder::before(place);
            builder.set_location(narrow.location().or(place.location()));
            let new = builder.cast(Opcode::Trunc, wide, narrow.ty());
            new.as_inst().inspect(|new| new.set_flags(flags));
            new
        };
        let is_exit = |phi: &Phi| phi.incoming().len() == 1 && !self.shape.l.contains(phi.block());
        for old in
            narrow.users().filter_map(|user| user.as_phi()).filter(is_exit).collect::<Vec<_>>()
        {
            if let Some(place) = old.block().first_insertion_point() {
                let phi = old.block().add_phi(self.plan.ty, 1);
                phi.set_location(old.location());
                phi.add_incoming(twin, old.incoming_block(0));
                edits.replace(*old, truncate(phi.value(), place));
            }
        }
        let place =
            narrow.as_phi().map_or(Some(narrow), |_| narrow.block().first_insertion_point());
        edits.replace(narrow, truncate(twin, place.expect("the plan has checked it")));
    }
}
