//! Guesses which result each condition has in the main part of the loop.
//!
//! A wrong guess costs speed and nothing else.

use smallvec::SmallVec;

use super::model::{Event, Form, Model, Node, Relation};
use crate::llvm::{Call, Inst, Op, Opcode, Predicate, Value};

/// Two constants this close are taken for the same end of a range.
const NEAR: u64 = 16;

/// What the user of a condition knows about it.
#[derive(Clone, Copy)]
pub enum Wish {
    /// The loop goes on only with this result.
    Stays(bool),
    /// Only this result makes an index regular.
    Needs(bool),
    /// There is work to do only with this result.
    Prefers(bool),
    None,
}

impl Wish {
    fn truth(self) -> Option<bool> {
        match self {
            Wish::Stays(truth) | Wish::Needs(truth) | Wish::Prefers(truth) => Some(truth),
            Wish::None => None,
        }
    }

    fn inverse(self) -> Wish {
        match self {
            Wish::Stays(truth) => Wish::Stays(!truth),
            Wish::Needs(truth) => Wish::Needs(!truth),
            Wish::Prefers(truth) => Wish::Prefers(!truth),
            Wish::None => Wish::None,
        }
    }
}

impl Model<'_> {
    /// Gives a condition that `user` reads one result for the whole stretch.
    pub fn guess(&mut self, user: Inst, condition: Value, wish: Wish) -> Option<bool> {
        self.burn_fuel()?;
        if self.shape.l.is_invariant(condition) {
            let Wish::Stays(truth) = wish else { return None };
            let (predicate, right) = (Predicate::Eq, condition.ty().int(truth));
            self.expect(user, Event::Stays(Relation { predicate, left: condition, right }));
            return Some(truth);
        }
        if let Some(Node { form: Form::Known(truth), .. }) = self.node(condition) {
            return Some(truth);
        }
        let inst = condition.as_inst()?;
        self.attempt(|model| {
            let truth = model.guess_new(inst, wish)?;
            model.nodes.push(Node { inst, step: 0, form: Form::Known(truth) });
            Some(truth)
        })
    }

    fn guess_new(&mut self, inst: Inst, wish: Wish) -> Option<bool> {
        let is_true = |value: Value| value.as_i64() == Some(-1);
        // `unanimous` is the result that takes both operands: true for an `and`.
        let (one, other, unanimous) = match inst.op() {
            Op::ICmp(predicate, left, right) => {
                return self.guess_relation(inst, Relation { predicate, left, right }, wish);
            }
            Op::Binary(Opcode::Xor, operand, ones) if is_true(ones) => {
                return self.guess(inst, operand, wish.inverse()).map(|truth| !truth);
            }
            Op::Freeze(operand) => return self.guess(inst, operand, wish),
            Op::Binary(Opcode::And, one, other) => (one, other, true),
            Op::Binary(Opcode::Or, one, other) => (one, other, false),
            Op::Select(one, other, zero) if zero.is_zero() => (one, other, true),
            Op::Select(one, ones, other) if is_true(ones) => (one, other, false),
            _ => return None,
        };
        let wish = if wish.truth() == Some(unanimous) { wish } else { Wish::None };
        let results = [self.guess(inst, one, wish)?, self.guess(inst, other, wish)?];
        Some((results == [unanimous; 2]) == unanimous)
    }

    fn guess_relation(&mut self, at: Inst, relation: Relation, wish: Wish) -> Option<bool> {
        let moves = self.step(relation.left)? != self.step(relation.right)?;
        let is_equality = relation.predicate.is_equality();
        let truth = match wish {
            Wish::Stays(truth) => truth,
            _ if !moves => return None,
            _ if is_equality => relation.predicate == Predicate::Ne,
            Wish::Needs(truth) => truth,
            _ => self.likely_result(relation, wish),
        };
        let relation = relation.if_true(truth);
        if moves && relation.predicate == Predicate::Eq {
            return None;
        }
        let is_exit = matches!(wish, Wish::Stays(_));
        self.expect(at, if is_exit { Event::Stays(relation) } else { Event::Holds(relation) });
        Some(truth)
    }

    /// An ordering changes near the end of the range if its bound is like the loop's, and
    /// otherwise, as far as anyone can tell, near the start.
    fn likely_result(&self, relation: Relation, wish: Wish) -> bool {
        let relation =
            if self.known_step(relation.left) == 0 { relation.swapped() } else { relation };
        let rises = self.known_step(relation.left) > self.known_step(relation.right);
        let at_first = rises == (relation.predicate.unsigned().strict() == Predicate::Ult);
        if self.ends().into_iter().any(|end| are_alike(relation.right, end)) {
            at_first
        } else if relation.right.is_constant() {
            !at_first
        } else {
            wish.truth().unwrap_or(!at_first)
        }
    }

    /// The invariants at which the loop or one of its periods ends.
    fn ends(&self) -> Vec<Value> {
        let test = match self.shape.latch.terminator().op() {
            Op::Branch(condition, ..) => condition.as_inst(),
            _ => None,
        };
        let periods = self.events.iter().filter_map(|&(_, event)| match event {
            Event::Period { divisor: end, .. } | Event::Mask { mask: end, .. } => Some(end),
            _ => None,
        });
        let limits = test.into_iter().flat_map(Inst::operands);
        limits.filter(|&limit| self.shape.l.is_invariant(limit)).chain(periods).collect()
    }

    /// `arms` are for false and for true.
    pub fn read_select(&mut self, condition: Value, arms: [Value; 2]) -> Option<(i64, Form)> {
        let user = condition.as_inst();
        let wish =
            match (self.node(condition).map(|node| node.form), arms.map(|arm| self.peek(arm))) {
                (Some(Form::Known(_)), _) => Wish::None,
                // Either way it has the same step, so no guess is needed.
                (_, [Some(one), Some(other)])
                    if one == other && (one == 0 || arms[0].ty().is_int()) =>
                {
                    for operand in [condition, arms[0], arms[1]] {
                        self.step(operand)?;
                    }
                    return Some((one, Form::Piece));
                }
                (_, [Some(0) | None, Some(step)]) if step != 0 => Wish::Needs(true),
                (_, [Some(step), Some(0) | None]) if step != 0 => Wish::Needs(false),
                _ => Wish::None,
            };
        let truth = self.guess(user?, condition, wish)?;
        self.same_as(arms[usize::from(truth)])
    }

    /// A clamp is guessed to leave the value that moves alone.
    pub fn read_clamp(&mut self, call: Call) -> Option<(i64, Form)> {
        let name = call.intrinsic()?;
        let predicate = match name {
            "llvm.smin" => Predicate::Sle,
            "llvm.umin" => Predicate::Ule,
            "llvm.smax" | "llvm.abs" => Predicate::Sge,
            "llvm.umax" | "llvm.usub.sat" => Predicate::Uge,
            _ => return None,
        };
        let left = call.operand(0);
        let right = if name == "llvm.abs" { left.ty().zero() } else { call.operand(1) };
        let (left, right, form) = match (self.step(left)?, self.step(right)?) {
            (0, 0) => return None,
            (one, other) if name == "llvm.usub.sat" => {
                (left, right, (one.wrapping_sub(other), Form::Piece))
            }
            (0, _) => (right, left, self.same_as(right)?),
            _ => (left, right, self.same_as(left)?),
        };
        self.expect(*call, Event::Holds(Relation { predicate, left, right }));
        Some(form)
    }
}

/// Whether two bounds are close constants, or are made from the same variable.
fn are_alike(one: Value, other: Value) -> bool {
    if let (Some(one), Some(other)) = (one.as_i64(), other.as_i64()) {
        return one.abs_diff(other) <= NEAR
            && (other == 0 || one.abs_diff(other) < one.unsigned_abs());
    }
    let others = sources(other);
    sources(one).iter().any(|source| others.contains(source))
}

/// The variables that a bound is made from, a few steps back.
fn sources(bound: Value) -> SmallVec<[Value; 16]> {
    let mut found: SmallVec<[Value; 16]> = SmallVec::from_slice(&[bound]);
    let mut visited = 0;
    while visited < found.len().min(6) {
        match found[visited].op() {
            Op::Binary(_, left, right) => found.extend([left, right]),
            Op::Cast(_, operand) | Op::Freeze(operand) => found.push(operand),
            Op::Call(call) if call.intrinsic().is_some() => found.extend(call.arguments()),
            _ => {}
        }
        visited += 1;
    }
    found.retain(|value| !value.is_constant());
    found
}
