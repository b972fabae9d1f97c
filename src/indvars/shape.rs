//! A loop's counters and exit tests, read straight from the IR.
//!
//! ```text
//! preheader:  br header
//! header:     i = phi [start, preheader], [next, latch]     a counter
//!             br (i < limit), body, outside                 an exit, with its test
//! latch:      next = i + step
//! ```

use smallvec::SmallVec;

use super::prove::{Reading, width};
use crate::address::Address;
use crate::llvm::{Block, Context, Flags, Inst, Layout, Loop, Op, Opcode, Phi, Predicate, Value};

/// Any more are treated as phis of no known kind.
pub const MAX_COUNTERS: usize = 128;
/// ScalarEvolution takes time that is quadratic in a loop's exits, so beyond this it is not asked.
pub const MAX_COUNTED_EXITS: usize = 32;

/// A loop with a preheader and one latch. It is stale once the loop has changed.
pub struct Shape {
    pub l: Loop,
    pub header: Block,
    pub preheader: Block,
    pub latch: Block,
    pub counters: SmallVec<[Counter; 4]>,
}

/// An integer or pointer phi of the header that gains the same amount in every iteration.
#[derive(Clone, Copy, Debug)]
pub struct Counter {
    pub phi: Phi,
    pub start: Value,
    /// What the back edge brings: an `add`, a `sub` or a GEP of the phi.
    pub next: Inst,
    pub step: Step,
}

/// What a counter gains. For a pointer, that is in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Read as signed, and never 0.
    Constant(i64),
    /// An invariant times a factor, which is -1 for a `sub` and the stride for a GEP.
    Scaled(Value, i64),
}

/// A conditional branch with one successor outside the loop.
#[derive(Clone, Copy, Debug)]
pub struct Exit {
    pub block: Block,
    pub branch: Inst,
    pub condition: Value,
    pub stays_if: bool,
    pub outside: Block,
    /// Whether it is in no inner loop and runs in every iteration that reaches the latch.
    pub is_regular: bool,
}

/// The loop goes on while `counter predicate limit` holds.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub counter: Counter,
    /// Whether it reads the counter's `next` rather than its phi.
    pub reads_next: bool,
    pub predicate: Predicate,
    /// An invariant.
    pub limit: Value,
}

impl Shape {
    pub fn of(cx: &Context, l: Loop) -> Option<Shape> {
        let mut shape = Shape::without_counters(l)?;
        shape.read_counters(cx.layout());
        Some(shape)
    }

    /// For a look at single phis, which costs less than reading them all.
    pub fn without_counters(l: Loop) -> Option<Shape> {
        let (header, preheader, latch) = (l.header(), l.preheader()?, l.latch()?);
        Some(Shape { l, header, preheader, latch, counters: SmallVec::new() })
    }

    /// Brings the counters up to date, after a change that left the blocks alone.
    pub fn read_counters(&mut self, layout: Layout) {
        let counters = self.header.phis().filter_map(|phi| self.read_counter(phi, layout));
        self.counters = counters.take(MAX_COUNTERS).collect();
    }

    /// As [`counter`](Self::counter), but read from the IR.
    pub fn read_part(&self, part: Inst, layout: Layout) -> Option<(Counter, bool)> {
        let in_header = |value: Value| value.as_phi().filter(|phi| phi.block() == self.header);
        if let Some(phi) = in_header(*part) {
            return Some((self.read_counter(phi, layout)?, false));
        }
        let phis = part.operands().take(2).filter_map(in_header);
        let mut counters = phis.filter_map(|phi| self.read_counter(phi, layout));
        counters.find(|counter| counter.next == part).map(|counter| (counter, true))
    }

    pub fn read_counter(&self, phi: Phi, layout: Layout) -> Option<Counter> {
        let (start, next) = (phi.value_from(self.preheader)?, phi.value_from(self.latch)?);
        let scaled = |amount: Value, factor: i64| match amount.as_i64() {
            Some(0) => None,
            Some(number) => Some(Step::Constant(number.checked_mul(factor)?)),
            None => self.l.is_invariant(amount).then_some(Step::Scaled(amount, factor)),
        };
        let step = match next.op() {
            Op::Binary(..) if !phi.ty().is_int() => return None,
            Op::Binary(Opcode::Add, own, amount) if own == phi.value() => scaled(amount, 1)?,
            Op::Binary(Opcode::Add, amount, own) if own == phi.value() => scaled(amount, 1)?,
            Op::Binary(Opcode::Sub, own, amount) if own == phi.value() => scaled(amount, -1)?,
            Op::Gep(gep) if gep.base() == phi.value() => {
                let address = Address::of(gep, layout)?;
                match (address.constant, address.terms.as_slice()) {
                    (0, [term]) if !term.index.is_constant() => scaled(term.index, term.stride)?,
                    (bytes, []) if bytes != 0 => Step::Constant(bytes),
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(Counter { phi, start, next: next.as_inst()?, step })
    }

    /// The counter whose phi (`false`) or `next` (`true`) this is.
    pub fn counter(&self, value: Value) -> Option<(Counter, bool)> {
        let is_part = |each: &&Counter| value == each.phi.value() || value == *each.next;
        self.counters.iter().find(is_part).map(|&counter| (counter, value == *counter.next))
    }

    /// The exits that are conditional branches, the regular ones first and in the order in which
    /// they run. The flag says whether they are all the edges that leave the loop.
    pub fn exits(&self, cx: &Context) -> (Vec<Exit>, bool) {
        let (dominators, loops) = (cx.dominators(), cx.loops());
        let (mut exits, mut are_all) = (Vec::new(), true);
        for (block, outside) in self.l.exit_edges() {
            let branch = block.terminator();
            let Op::Branch(condition, _, on_false) = branch.op() else {
                are_all = false;
                continue;
            };
            let is_regular =
                loops.around(block) == Some(self.l) && dominators.dominates(block, self.latch);
            let stays_if = on_false == outside;
            exits.push(Exit { block, branch, condition, stays_if, outside, is_regular });
        }
        exits.sort_by_key(|exit| if exit.is_regular { dominators.depth(exit.block) } else { !0 });
        (exits, are_all)
    }

    /// An exit's condition, if it compares a counter with an invariant.
    pub fn test(&self, exit: &Exit) -> Option<Test> {
        let Op::ICmp(predicate, left, right) = exit.condition.op() else { return None };
        let predicate = if exit.stays_if { predicate } else { predicate.inverse() };
        let sides = [(predicate, left, right), (predicate.swapped(), right, left)];
        sides.into_iter().find_map(|(predicate, value, limit)| {
            let (counter, reads_next) = self.counter(value)?;
            self.l.is_invariant(limit).then_some(Test { counter, reads_next, predicate, limit })
        })
    }
}

impl Test {
    /// Whether the prover knows as much about it as ScalarEvolution does.
    pub fn is_for_prover(&self) -> bool {
        width(self.limit).is_some() && self.counter.constant_step().is_some()
    }
}

impl Exit {
    /// Reads the condition again, after a change that left the blocks alone.
    pub fn refresh(&mut self) {
        self.condition = self.branch.operand(0);
    }

    pub fn is_always_taken(&self) -> bool {
        self.is_regular && self.condition.as_u64() == Some((!self.stays_if).into())
    }
}

impl Counter {
    pub fn constant_step(&self) -> Option<i64> {
        match self.step {
            Step::Constant(step) => Some(step),
            Step::Scaled(..) => None,
        }
    }

    /// The flags of `next`. They make a wrapped value poison, which is UB only once it is used.
    pub fn flags(&self) -> Flags {
        self.next.flags()
    }

    /// Whether its flags make an integer counter poison once it would wrap.
    pub fn promises_no_wrap(&self, reading: Reading) -> bool {
        // To `nuw`, a negative constant is a large positive one.
        let is_misread = reading == Reading::Unsigned
            && self.next.operands().any(|amount| amount.as_i64().is_some_and(i64::is_negative));
        self.flags().contains(reading.no_wrap()) && !is_misread
    }
}
