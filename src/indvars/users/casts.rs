//! Casts of counters that lose nothing.

use super::Users;
use crate::indvars::floats::{integer_form, whole};
use crate::indvars::prove::{Interval, Reading, width};
use crate::llvm::{Builder, Inst, Op, Opcode, Value};

impl Users<'_, '_> {
    pub(super) fn cast(&mut self, inst: Inst, opcode: Opcode, source: Value) -> Option<Value> {
        match opcode {
            Opcode::SExt => self.undo_truncation(inst, source, Reading::Signed),
            Opcode::ZExt => self.undo_truncation(inst, source, Reading::Unsigned),
            _ if !self.canonicalises => None,
            Opcode::Trunc => self.compare_untruncated(inst, source),
            Opcode::SIToFP => self.skip_float(inst, source, Reading::Signed),
            Opcode::UIToFP => self.skip_float(inst, source, Reading::Unsigned),
            _ => None,
        }
    }

    /// Whether the type of `narrow` holds the value of `wide`.
    fn survives(&mut self, wide: Value, narrow: Inst, reading: Reading) -> bool {
        narrow.flags().contains(reading.no_wrap())
            || width(*narrow).is_some_and(|bits| {
                self.prover.is_within(wide, reading, reading.range(bits), narrow.block())
            })
    }

    fn undo_truncation(&mut self, inst: Inst, narrow: Value, reading: Reading) -> Option<Value> {
        let Op::Cast(Opcode::Trunc, wide) = narrow.op() else { return None };
        let is_same = wide.ty() == inst.ty() && self.survives(wide, narrow.as_inst()?, reading);
        if is_same { self.identity(inst, wide) } else { None }
    }

    /// If a truncation only feeds comparisons with invariants, extends those instead.
    fn compare_untruncated(&mut self, inst: Inst, wide: Value) -> Option<Value> {
        let l = self.shape.l;
        let mut plan = Vec::new();
        for user in inst.users() {
            let Op::ICmp(predicate, left, right) = user.op() else { return None };
            let (predicate, limit) =
                if left == *inst { (predicate, right) } else { (predicate.swapped(), left) };
            if !l.is_invariant(limit) || !l.contains(user.block()) {
                return None;
            }
            // A sign extension keeps both orders.
            let readings =
                &[Reading::Signed, Reading::Unsigned][..2 - predicate.is_signed() as usize];
            let reading = readings.iter().rev().find(|&&by| self.survives(wide, inst, by))?;
            plan.push((user, predicate, limit, reading.extension()));
        }
        for (user, predicate, limit, extension) in plan {
            let before = Builder::before(self.shape.preheader.terminator());
            let limit = before.cast(extension, limit, wide.ty());
            let new = Builder::before(user).compare(predicate, wide, limit);
            new.take_name(*user);
            self.edits.report("TruncationRemoved", user, "a counter is compared at its full width");
            self.substitute(user, new);
        }
        None
    }

    /// `(int)(double)i` is `i`, and `(double)i < 9.0` is `i < 9`.
    fn skip_float(&mut self, inst: Inst, source: Value, reading: Reading) -> Option<Value> {
        let may_go =
            |user: &Inst| matches!(user.opcode(), Opcode::FPToSI | Opcode::FPToUI | Opcode::FCmp);
        let users: Vec<Inst> = inst.users().filter(may_go).collect();
        let largest = 1 << inst.ty().precision().filter(|_| !users.is_empty())?;
        let exact = Interval::new(-largest, largest);
        if !self.prover.is_within(source, reading, exact, inst.block()) {
            return None;
        }
        for user in users {
            if user.opcode() == Opcode::FCmp {
                self.compare_as_integer(user, source, reading);
                continue;
            }
            // A number that the result cannot hold was poison.
            let new = Builder::before(user).resize(reading.extension(), source, user.ty());
            self.edits.report("FloatSkipped", user, "a counter survives a trip through a float");
            self.substitute(user, new);
        }
        None
    }

    /// For a comparison of the exact float of `source` with a whole constant.
    fn compare_as_integer(&mut self, compare: Inst, source: Value, by: Reading) -> Option<()> {
        let Op::FCmp(predicate, _, limit) = compare.op() else { return None };
        let (predicate, limit) = (integer_form(predicate)?, i128::from(whole(limit)?));
        if !by.range(width(source)?).contains(Interval::new(limit, limit)) {
            return None;
        }
        let predicate = by.pick(predicate, predicate.unsigned());
        let new = Builder::before(compare).compare(predicate, source, source.ty().int(limit));
        self.edits.report("FloatCompare", compare, "a counter is compared as an integer");
        self.substitute(compare, new);
        self.pending.extend(new.as_inst());
        Some(())
    }
}
