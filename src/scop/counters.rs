//! How a loop counts: its counter, its bounds, and the phis that follow the counter.

use std::rc::Rc;

use super::affine::{Affine, Conjunction, Polynomial, Set, Var};
use super::conditions::{Test, junction};
use super::demand::Need;
use super::form::{Condition, Form};
use super::numbers::{Number, Numbers, add_needs};
use super::prover::{insert, tightened};
use crate::llvm::{Block, Inst, Loop, Op, Opcode, Phi, Value};

/// Counters from here on stand for phis whose steps are being found.
const FIRST_GUESS: usize = 64;

#[derive(Clone)]
pub struct Start {
    /// The source's counter, and its step of 1 or -1.
    source: Option<(Phi, i64)>,
    /// The first value of the counter: affine forms under `max`.
    pub first: Number,
}

/// The loop runs for each value of its counter from the first while `upper` holds.
pub struct Counting {
    pub start: Start,
    /// Each has a negative factor of the counter. They must hold for the first value.
    pub upper: Conjunction,
    /// What must hold in every iteration for that to be true.
    pub premises: Vec<Condition>,
    pub needs: Vec<Need>,
    /// The last value of the counter, unless that is a `min`.
    pub last: Option<Polynomial>,
}

impl Numbers<'_> {
    /// The one number that all these inputs of a phi have.
    fn common_input(
        &mut self,
        phi: Phi,
        is_wanted: impl Fn(Block) -> bool,
        seen_from: Block,
    ) -> Option<Number> {
        let inputs: Vec<_> = self.flow.inputs(phi).filter(|input| is_wanted(input.1)).collect();
        let mut common = self.at(inputs.first()?.0, seen_from)?;
        for &(input, _) in &inputs[1..] {
            let other = self.at(input, seen_from)?;
            if other.form != common.form || other.base != common.base {
                return None;
            }
            add_needs(&mut common.needs, &other.needs);
        }
        Some(common)
    }

    /// The number that each input of a phi equals on its edge.
    pub(super) fn same_input(&mut self, phi: Phi) -> Option<Number> {
        let block = phi.block();
        let on_edge = |(value, from)| Some((value, self.edges.get(&(from, block))?.reach.clone()));
        let inputs: Option<Vec<_>> = self.flow.inputs(phi).map(on_edge).collect();
        let Some(inputs) = inputs.filter(|_| self.guesses == 0) else {
            return self.common_input(phi, |_| true, block);
        };
        let inputs: Vec<_> = inputs
            .into_iter()
            .map(|(value, reach)| Some((self.at(value, block)?, reach)))
            .collect::<Option<_>>()?;
        let stands_for_all = |general: &&Number| {
            inputs.iter().all(|(number, reach)| {
                let both = number.form.as_plain().zip(general.form.as_plain());
                number.base == general.base
                    && both.map_or(number.form == general.form, |(a, b)| {
                        self.prover.agree_on(&reach.domain, a, b)
                    })
            })
        };
        let general = inputs.iter().map(|input| &input.0).find(stands_for_all)?.clone();
        for (number, reach) in &inputs {
            self.meet(&number.needs, &reach.domain)?;
        }
        Some(Number { needs: Vec::new(), ..general })
    }

    fn initial(&mut self, phi: Phi, l: Loop) -> Option<Number> {
        self.common_input(phi, |from| !l.contains(from), phi.block())
    }

    /// What `next` adds to the phi. Redundancy elimination may have made a phi of two sums.
    fn constant_step(&self, phi: Phi, next: Value) -> Option<i64> {
        let step = |sum: Value| match self.flow.resolve(sum).op() {
            Op::Binary(Opcode::Add, from, step) if self.flow.resolve(from) == phi.value() => {
                step.as_i64()
            }
            _ => None,
        };
        let join = self
            .flow
            .resolve(next)
            .as_phi()
            .filter(|join| self.flow.headed_by(join.block()).is_none());
        let Some(join) = join else { return step(next) };
        self.flow
            .inputs(join)
            .map(|input| step(input.0))
            .reduce(|all, each| all.filter(|_| all == each))?
    }

    /// Rust steps an inclusive range by `i != last`. That is 1 wherever the sum makes a difference.
    pub(super) fn is_step_unless_last(&self, step: Inst) -> bool {
        let only_user = |inst: Inst| inst.users().next().filter(|_| inst.has_one_use());
        let matched = || {
            let l = self
                .flow
                .loops
                .around(step.block())
                .filter(|_| step.operand(0).ty().int_bits() == Some(1))?;
            let ends = self.flow.ends(l)?;
            let Op::Branch(test, on_true, _) = ends.exiting.terminator().op() else { return None };
            let stays = on_true != ends.exit;
            let (_, first, second) = junction(test).filter(|parts| parts.0 == stays)?;
            let sum =
                only_user(step).filter(|sum| sum.opcode() == Opcode::Add && test.has_one_use())?;
            let is_idle_at_end = |user: Inst| {
                user.as_phi().is_some() && user.block() == l.header()
                    || *user == second && user.has_one_use()
            };
            Some(is_same_test(step.operand(0), first, stays) && sum.users().all(is_idle_at_end))
        };
        matched() == Some(true)
    }

    fn start(&mut self, l: Loop) -> Option<Start> {
        if let Some(known) = self.starts.get(&l) {
            return Some(known.clone());
        }
        let ends = self.flow.ends(l)?;
        let Op::Branch(test, ..) = ends.exiting.terminator().op() else { return None };
        let mut start = Start { source: None, first: Form::from(0).into() };
        for phi in l.header().phis().filter(|phi| mentions(test, phi.value(), 4)) {
            if let Some(step @ (1 | -1)) = self.constant_step(phi, phi.value_from(ends.latch)?)
                && let Some(initial) = self.initial(phi, l)
                && let Some(first) = Number::from(Form::from(0)).add_scaled(step, &initial)
                && lower_bounds(&first.form).is_some()
            {
                start = Start { source: Some((phi, step)), first };
                break;
            }
        }
        // Whatever is being guessed, the loop must get the same counter.
        if self.prover.depth(start.first.vars()) > FIRST_GUESS {
            return None;
        }
        self.starts.insert(l, start.clone());
        Some(start)
    }

    /// A phi of a loop's header that changes by the same amount each time, or that trails one.
    pub(super) fn recurrence(&mut self, phi: Phi, l: Loop) -> Option<Number> {
        let Start { source, first } = self.start(l)?;
        let depth = self.flow.depth(l);
        let counter = Polynomial::from(Var::Counter(depth));
        if let Some((_, step)) = source.filter(|source| source.0 == phi) {
            return Some(Number::from(Form::Plain(counter.scaled(step)?)).with_needs(&first.needs));
        }
        let initial = self.initial(phi, l)?;
        let guess = Polynomial::from(Var::Counter(FIRST_GUESS + self.guesses));
        let next = self.next_given(
            phi,
            l,
            Number { form: Form::Plain(guess.clone()), ..initial.clone() },
        )?;
        let begin = first.form.as_plain()?;
        let step = next.form.as_plain()?.minus(&guess)?;
        let of_needs = next.needs.iter().flat_map(|need| need.form.vars());
        if next.base == initial.base && self.prover.depth(step.vars().chain(of_needs)) <= depth {
            let gain = Number { form: Form::Plain(step.times(&counter.minus(begin)?)?), ..next };
            return initial.add_scaled(1, &gain);
        }
        if self.prover.depth(next.vars()) > FIRST_GUESS {
            return None;
        }
        let trailing = self.substituted(&next, Var::Counter(depth), &counter.plus(-1)?)?;
        let at_first = self.substituted(&trailing, Var::Counter(depth), begin)?;
        let is_same = at_first.form == initial.form && at_first.base == initial.base;
        is_same.then(|| trailing.with_needs(&initial.needs))
    }

    /// What the phi is next, if it is now `guess`.
    fn next_given(&mut self, phi: Phi, l: Loop, guess: Number) -> Option<Number> {
        let latch = self.flow.ends(l)?.latch;
        let mark = self.journal.len();
        self.guesses += 1;
        self.remember(phi.value(), Some(guess));
        let next = phi.value_from(latch).and_then(|next| self.at(next, l.header()));
        self.guesses -= 1;
        for value in self.journal.split_off(mark) {
            self.known.remove(&value);
        }
        next
    }

    pub(super) fn counting(&mut self, l: Loop) -> Option<Rc<Counting>> {
        self.counting_within(l, &Set(vec![Vec::new()]))
    }

    /// `entered` is where the loop starts, which may settle a `min` or a `max`.
    pub fn counting_within(&mut self, l: Loop, entered: &Set) -> Option<Rc<Counting>> {
        if let Some(known) = self.countings.get(&l) {
            return Some(known.clone());
        }
        let (start, ends) = (self.start(l)?, self.flow.ends(l)?);
        let Op::Branch(test, on_true, _) = ends.exiting.terminator().op() else { return None };
        let depth = self.flow.depth(l);
        let var = Var::Counter(depth);
        let Test { condition, needs } =
            self.staying(test, on_true != ends.exit, ends.exiting, var, entered)?;
        if self.prover.depth(condition.atoms().into_iter().flat_map(Polynomial::vars)) > depth + 1 {
            return None;
        }
        let mut counting =
            Counting { start, upper: Vec::new(), premises: Vec::new(), needs, last: None };
        let mut pending = vec![condition];
        while let Some(condition) = pending.pop() {
            let falls = |atom: &Polynomial| atom.split(var).0.as_constant().is_some_and(|n| n < 0);
            match condition {
                Condition::All(parts) => pending.extend(parts.into_iter().rev()),
                Condition::Any(parts) if parts.len() == 1 => pending.extend(parts),
                Condition::NonNegative(atom) if falls(&atom) => {
                    let stays = atom
                        .as_affine()
                        .filter(|form| self.prover.depth(form.without(var).vars()) <= depth)?;
                    // An iteration runs if the one before it stayed.
                    insert(&mut counting.upper, tightened(&stays + -stays.factor(var)));
                }
                other if other.atoms().into_iter().any(falls) => return None,
                other => counting.premises.push(other),
            }
        }
        counting.last = match &counting.upper[..] {
            [] => return None,
            [only] => Some((&self.prover.quotient(&only.without(var), -only.factor(var))).into()),
            _ => None,
        };
        let counting = Rc::new(counting);
        if self.guesses == 0 {
            self.countings.insert(l, counting.clone());
        }
        Some(counting)
    }
}

/// The forms whose greatest the form is.
pub fn lower_bounds(first: &Form) -> Option<Vec<Affine>> {
    match first {
        Form::Plain(polynomial) => Some(vec![polynomial.as_affine()?]),
        Form::Max(both) => Some([lower_bounds(&both[0])?, lower_bounds(&both[1])?].concat()),
        Form::Min(_) => None,
    }
}

/// Whether one condition is the other, or with `truth` false its opposite.
fn is_same_test(one: Value, other: Value, truth: bool) -> bool {
    match (one.op(), other.op()) {
        (Op::Binary(Opcode::Xor, from, ones), _) => {
            from == other && ones.as_u64() == Some(1) && !truth
        }
        (Op::ICmp(p, a, b), Op::ICmp(q, c, d)) => {
            (p, a, b) == (if truth { q } else { q.inverse() }, c, d)
        }
        _ => one == other && truth,
    }
}

fn mentions(value: Value, wanted: Value, steps: usize) -> bool {
    let is_simple = matches!(
        value.op(),
        Op::Binary(..) | Op::Cast(..) | Op::ICmp(..) | Op::Select(..) | Op::Phi(_)
    );
    let is_simple = is_simple && value.as_inst().is_some_and(|inst| inst.operands().len() <= 3);
    let operands = value
        .as_inst()
        .filter(|_| steps > 0 && is_simple)
        .into_iter()
        .flat_map(|inst| inst.operands());
    value == wanted || operands.into_iter().any(|operand| mentions(operand, wanted, steps - 1))
}
