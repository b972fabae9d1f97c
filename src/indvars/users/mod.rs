//! Simplifies what is computed from a loop's counters.
//!
//! A worklist starts at each counter, and goes on through the users that are themselves made of
//! counters and invariants. `compares`, `arithmetic` and `casts` hold the rules.

mod arithmetic;
mod casts;
mod compares;

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::edits::Edits;
use super::prove::{Prover, extreme};
use super::shape::Shape;
use crate::llvm::{Context, Inst, Op, Value};
pub use arithmetic::provable_flags;

struct Users<'a, 'b> {
    cx: &'a Context,
    shape: &'b Shape,
    prover: &'b mut Prover<'a>,
    edits: &'b mut Edits<'a>,
    /// Whether to make the rewrites that only prepare for later passes.
    canonicalises: bool,
    /// The values that are made of counters and invariants.
    derived: FxHashSet<Value>,
    pending: VecDeque<Inst>,
}

pub fn simplify<'a>(
    shape: &Shape,
    prover: &mut Prover<'a>,
    edits: &mut Edits<'a>,
    canonicalises: bool,
) {
    let derived = shape.counters.iter().map(|counter| counter.phi.value()).collect();
    let pending = VecDeque::new();
    Users { cx: edits.cx, shape, prover, edits, canonicalises, derived, pending }.walk();
}

impl Users<'_, '_> {
    fn walk(&mut self) {
        self.shape.counters.iter().for_each(|counter| self.queue_users(*counter.phi));
        let mut visited = FxHashSet::default();
        while let Some(user) = self.pending.pop_front() {
            if user.is_erased() {
                continue;
            }
            match visited.insert(user).then(|| self.rewrite(user)).flatten() {
                Some(new) => self.substitute(user, new),
                None if self.is_derived(user) && self.derived.insert(*user) => {
                    self.queue_users(user);
                }
                None => {}
            }
        }
    }

    fn queue_users(&mut self, inst: Inst) {
        self.pending.extend(inst.users().filter(|user| self.shape.l.contains(user.block())));
    }

    /// Replaces an instruction, and goes on with its users.
    fn substitute(&mut self, old: Inst, new: Value) {
        self.queue_users(old);
        self.edits.replace(old, new);
        if new.as_inst().is_some_and(|new| self.is_derived(new)) {
            self.derived.insert(new);
        }
    }

    fn is_known(&self, value: Value) -> bool {
        self.derived.contains(&value) || self.shape.l.is_invariant(value)
    }

    fn is_derived(&self, inst: Inst) -> bool {
        let is_plain = match inst.op() {
            Op::Binary(..) | Op::Cast(..) | Op::Gep(_) => true,
            Op::Call(call) => call.intrinsic().and_then(extreme).is_some(),
            _ => false,
        };
        let is_scalar = inst.ty().is_int() || inst.ty().is_pointer();
        is_plain && is_scalar && inst.operands().all(|each| self.is_known(each))
    }

    /// Improves an instruction in place, or gives what can replace it.
    fn rewrite(&mut self, inst: Inst) -> Option<Value> {
        match inst.op() {
            Op::ICmp(predicate, left, right) => self.compare(inst, predicate, left, right),
            Op::Binary(opcode, left, right) => self.binary(inst, opcode, left, right),
            Op::Cast(opcode, source) => self.cast(inst, opcode, source),
            Op::Gep(gep) => self.address(gep),
            Op::Call(call) => self.intrinsic(call),
            _ => None,
        }
    }

    /// Reports a rewrite of `inst`, and passes on its replacement.
    fn rewritten(&mut self, name: &str, inst: Inst, text: &str, new: Value) -> Option<Value> {
        self.edits.report(name, inst, text);
        Some(new)
    }
}
