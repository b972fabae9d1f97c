//! Conditions of the IR as conditions on counters and parameters.

use super::affine::{Set, Var};
use super::demand::Need;
use super::form::{Condition, Form};
use super::limits;
use super::numbers::{Base, Number, Numbers, add_needs};
use crate::llvm::{Block, Flags, Op, Opcode, Predicate, Value};

const MOST_CASES: usize = 16;

/// A condition that is exact where its needs are met.
pub struct Test {
    pub condition: Condition,
    pub needs: Vec<Need>,
}

/// Where a condition is evaluated.
#[derive(Clone, Copy)]
struct Scene<'a> {
    block: Block,
    domain: &'a Set,
    /// The counter of the loop that goes on while the condition holds.
    counter: Option<Var>,
}

impl Numbers<'_> {
    /// When control goes from one block straight to the other.
    pub fn taken(&mut self, block: Block, to: Block, domain: &Set) -> Option<Test> {
        let scene = Scene { block, domain, counter: None };
        match block.terminator().op() {
            Op::Branch(test, on_true, on_false) if on_true != on_false => {
                self.test(test, to == on_true, scene)
            }
            Op::Switch(switch) if switch.cases().count() <= MOST_CASES => {
                let is_default = switch.default() == to;
                let mut tests = Vec::new();
                for (case, _) in switch.cases().filter(|case| (case.1 == to) != is_default) {
                    let predicate = if is_default { Predicate::Ne } else { Predicate::Eq };
                    tests.push(self.compare(predicate, switch.condition(), case, scene)?);
                }
                Some(combined(is_default, tests))
            }
            Op::Switch(_) => None,
            _ => Some(combined(true, Vec::new())),
        }
    }

    /// When a loop goes on. It takes `i != n` as `i < n`, which is right if the loop starts below.
    pub(super) fn staying(
        &mut self,
        test: Value,
        truth: bool,
        block: Block,
        counter: Var,
        domain: &Set,
    ) -> Option<Test> {
        self.test(test, truth, Scene { block, domain, counter: Some(counter) })
    }

    pub fn holding(&mut self, test: Value, block: Block, domain: &Set) -> Option<Test> {
        self.test(test, true, Scene { block, domain, counter: None })
    }

    /// What the affine parts of a condition say where the whole has this truth.
    pub fn implied(&mut self, test: Value, truth: bool, block: Block, domain: &Set) -> Test {
        let (mut pending, mut tests) = (vec![test], Vec::new());
        for _ in 0..MOST_CASES {
            let Some(value) = pending.pop() else { break };
            match junction(value)
                .filter(|parts| parts.0 == truth && self.flow.inside(value).is_some())
            {
                Some((_, one, other)) => pending.extend([one, other]),
                None if self.invariant(value).is_some() => {}
                None => {
                    tests.extend(self.test(value, truth, Scene { block, domain, counter: None }))
                }
            }
        }
        combined(true, tests)
    }

    fn test(&mut self, value: Value, truth: bool, scene: Scene) -> Option<Test> {
        let value = self.flow.resolve(value);
        if let Some(constant) = value.as_u64() {
            return Some(Test {
                condition: Condition::constant((constant != 0) == truth),
                needs: Vec::new(),
            });
        }
        if self.depth == limits::RECURSION || !self.prover.spend(4) {
            return None;
        }
        self.depth += 1;
        let test =
            self.take_apart(value, truth, scene).filter(|test| test.condition.atoms().len() <= 32);
        self.depth -= 1;
        test.or_else(|| {
            // Read as signed, true is -1.
            let Number { form, needs, .. } = self.opaque(value)?;
            Some(Test { condition: form.at_least(0)?.negated_if(truth), needs })
        })
    }

    fn take_apart(&mut self, value: Value, truth: bool, scene: Scene) -> Option<Test> {
        let (is_and, one, other) = match value.as_inst().filter(|&inst| self.is_visible(inst))?.op()
        {
            Op::ICmp(predicate, left, right) => {
                return self.compare(
                    if truth { predicate } else { predicate.inverse() },
                    left,
                    right,
                    scene,
                );
            }
            Op::Binary(Opcode::Xor, from, ones) if ones.as_u64() == Some(1) => {
                return self.test(from, !truth, scene);
            }
            Op::Freeze(from) if self.invariant(from).is_none() => {
                return self.test(from, truth, scene);
            }
            Op::Cast(Opcode::Trunc, from) if self.invariant(from).is_none() => {
                let number = self.at(from, scene.block)?;
                let Number { form, needs, .. } = self.divided(number, 2, true)?;
                return Some(Test { condition: form.at_most(0)?.negated_if(truth), needs });
            }
            _ => junction(value)?,
        };
        let tests = vec![self.test(one, truth, scene)?, self.test(other, truth, scene)?];
        Some(combined(is_and == truth, tests))
    }

    fn compare(
        &mut self,
        predicate: Predicate,
        left: Value,
        right: Value,
        scene: Scene,
    ) -> Option<Test> {
        // `(a | b) >= 0` is how two tests of signs arrive.
        if let Op::Binary(Opcode::Or, one, other) = left.op()
            && left.as_inst().is_some_and(|inst| self.is_visible(inst))
            && let Some(is_and) = match (predicate, right.as_i64()) {
                (Predicate::Sgt, Some(-1)) | (Predicate::Sge | Predicate::Eq, Some(0)) => {
                    Some(true)
                }
                (Predicate::Sle, Some(-1)) | (Predicate::Slt | Predicate::Ne, Some(0)) => {
                    Some(false)
                }
                _ => None,
            }
            && self.depth < limits::RECURSION
            && self.prover.spend(4)
        {
            self.depth += 1;
            let tests = [one, other].map(|each| self.compare(predicate, each, right, scene));
            self.depth -= 1;
            return Some(combined(is_and, tests.into_iter().collect::<Option<_>>()?));
        }
        let bits = left.ty().int_bits().unwrap_or(64);
        if bits < 32 && self.invariant(left).is_some() && self.invariant(right).is_some() {
            return None;
        }
        let [mut a, mut b] =
            [self.linear_at(left, scene.block)?, self.linear_at(right, scene.block)?];
        a.form = a.form.resolved(&self.prover, scene.domain);
        b.form = b.form.resolved(&self.prover, scene.domain);
        if a.base != b.base {
            return None;
        }
        if let Some(Base::Row(table, _)) = a.base {
            self.compared_rows.push((table, scene.block.terminator()));
        }
        if predicate.is_equality() {
            return self.equality(predicate == Predicate::Eq, a.add_scaled(-1, &b)?, bits, scene);
        }
        // Pointers into one object are ordered as their offsets are.
        let is_in_bounds =
            |v: Value| v.as_gep().is_some_and(|gep| gep.flags().contains(Flags::IN_BOUNDS));
        if a.base.is_some()
            && !(predicate.is_unsigned() && is_in_bounds(left) && is_in_bounds(right))
        {
            return None;
        }
        let is_signed = predicate.is_signed() || a.base.is_some();
        // From here on it is `a < b`, or with `negate` its opposite.
        let (mut a, mut b, mut negate) = match predicate.signed() {
            Predicate::Slt => (a, b, false),
            Predicate::Sge => (a, b, true),
            Predicate::Sgt => (b, a, false),
            _ => (b, a, true),
        };
        let mut gap = 1;
        if a.form.as_constant().is_some() {
            (a, b, negate, gap) = (b, a, !negate, 0);
        }
        // `a <u b` is also how `0 <= a && a < b` arrives, so `a` may be negative.
        let a = a.read_as(bits, true)?;
        let mut b = b.read_as(bits, true)?;
        let mut parts = Vec::new();
        if !is_signed {
            b = b.form.as_constant().is_none_or(|n| n >= 0).then_some(b)?.read_as(bits, false)?;
            parts.push(a.form.at_least(0)?);
        }
        let difference = b.add_scaled(-1, &a)?;
        parts.push(difference.form.at_least(gap)?);
        let mut condition = Condition::All(parts);
        let mut needs = difference.needs;
        if !is_signed && negate && scene.counter.is_some() {
            // A loop that counts down to an unsigned limit must stop before it is negative.
            add_needs(&mut needs, &[Need { form: a.form, least: Some(0), most: None }]);
            condition = difference.form.at_least(gap)?;
        }
        Some(Test { condition: condition.negated_if(negate), needs })
    }

    fn equality(
        &mut self,
        is_equal: bool,
        difference: Number,
        bits: u32,
        scene: Scene,
    ) -> Option<Test> {
        let Number { mut form, mut needs, .. } = difference;
        let limit = (bits < 64).then(|| (1 << bits.min(47)) - 1);
        add_needs(
            &mut needs,
            &[Need { form: form.clone(), least: limit.map(|n: i64| -n), most: limit }],
        );
        let slope = scene.counter.and_then(|counter| {
            let slopes: Vec<_> = form.leaves().iter().map(|leaf| leaf.split(counter).0).collect();
            slopes.iter().all(|each| *each == slopes[0]).then(|| slopes[0].clone())
        });
        let Some(slope) = slope.filter(|slope| !is_equal && !slope.is_zero()) else {
            let condition = Condition::All(vec![form.at_least(0)?, form.at_most(0)?]);
            return Some(Test { condition: condition.negated_if(!is_equal), needs });
        };
        // The loop must meet its limit exactly, so it is the steps that are left that count.
        let step = slope.as_constant()?;
        form = Form::from(0).add_scaled(-step.signum(), &form)?;
        if step.abs() > 1 {
            let distance = form.as_plain()?.split(scene.counter?).1.as_affine()?;
            let whole = &self.prover.quotient(&distance, step.abs()) * step.abs();
            add_needs(
                &mut needs,
                &[Need { form: (&(&distance - &whole)).into(), least: Some(0), most: Some(0) }],
            );
        }
        Some(Test { condition: form.at_least(1)?, needs })
    }
}

/// Whether it is an `and` rather than an `or`, and its two sides.
pub(super) fn junction(condition: Value) -> Option<(bool, Value, Value)> {
    match condition.op() {
        Op::Binary(Opcode::And, one, other) => Some((true, one, other)),
        Op::Binary(Opcode::Or, one, other) => Some((false, one, other)),
        Op::Select(one, other, no) if no.as_u64() == Some(0) => Some((true, one, other)),
        Op::Select(one, yes, other) if yes.as_u64() == Some(1) => Some((false, one, other)),
        _ => None,
    }
}

fn combined(is_and: bool, tests: Vec<Test>) -> Test {
    let mut needs = Vec::new();
    tests.iter().for_each(|test| add_needs(&mut needs, &test.needs));
    let parts = tests.into_iter().map(|test| test.condition).collect();
    Test { condition: if is_and { Condition::All(parts) } else { Condition::Any(parts) }, needs }
}
