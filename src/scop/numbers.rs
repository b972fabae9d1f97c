//! Integers and pointers of the IR as polynomials in the counters and the parameters.
//!
//! A [`Number`] is only *congruent* to its value, modulo 2 to the width of its type, so sums and
//! products are free of assumptions. Where the bits are read as signed or unsigned (extension,
//! comparison, division), the polynomial must lie in that range, and this becomes a [`Need`]. Needs
//! travel with the number, and must be met where it is finally used. `nsw` plays no part.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::affine::{Polynomial, Set, Var};
use super::assume::Assumptions;
use super::counters::{Counting, Start};
use super::demand::Need;
use super::flow::Flow;
use super::form::Form;
use super::invariants::{Claimed, Invariants};
use super::limits;
use super::model::InvariantId;
use super::polynomial::LARGEST_FACTOR;
use super::prover::Prover;
use super::reach::Place;
use crate::address::{Address, wrap};
use crate::llvm::{Block, Call, Context, Flags, Gep, Inst, Loop, Op, Opcode, Value};

#[derive(Clone, Debug)]
pub struct Number {
    /// For a pointer, its offset in bytes from the base.
    pub form: Form,
    pub base: Option<Base>,
    pub needs: Vec<Need>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Base {
    Invariant(InvariantId),
    /// The pointer that is stored at this offset from a table.
    Row(InvariantId, Polynomial),
}

pub struct Numbers<'a> {
    pub cx: &'a Context,
    pub flow: Flow,
    pub invariants: Invariants<'a>,
    pub prover: Prover,
    pub params: Vec<InvariantId>,
    /// The invariant pointers that have been asked about.
    pub bases: Vec<InvariantId>,
    /// The tables whose rows have been compared, each with the branch to blame.
    pub compared_rows: Vec<(InvariantId, Inst)>,
    /// The parameters that the model has come to use.
    pub kept_params: FxHashSet<usize>,
    pub assumed: Assumptions,
    /// The live edges that have been walked.
    pub edges: FxHashMap<(Block, Block), Place>,
    claimed: &'a Claimed,
    pub(super) known: FxHashMap<Value, Option<Number>>,
    /// The keys of `known`, in order, so that a guess can be taken back.
    pub(super) journal: Vec<Value>,
    pub(super) starts: FxHashMap<Loop, Start>,
    pub(super) countings: FxHashMap<Loop, Rc<Counting>>,
    /// How many phis stand for unknowns just now.
    pub(super) guesses: usize,
    pub(super) depth: usize,
}

impl Base {
    /// Whether both are the same pointer, or rows of the same table.
    pub fn is_like(&self, other: &Base) -> bool {
        match (self, other) {
            (Base::Row(one, _), Base::Row(other, _)) => one == other,
            _ => self == other,
        }
    }
}

impl From<Form> for Number {
    fn from(form: Form) -> Number {
        Number { form, base: None, needs: Vec::new() }
    }
}

impl Number {
    pub fn vars(&self) -> impl Iterator<Item = Var> {
        let row = if let Some(Base::Row(_, offset)) = &self.base { Some(offset) } else { None };
        let of_needs = self.needs.iter().flat_map(|need| need.form.vars());
        self.form.vars().chain(row.into_iter().flat_map(Polynomial::vars)).chain(of_needs)
    }

    pub fn with_needs(mut self, needs: &[Need]) -> Number {
        add_needs(&mut self.needs, needs);
        self
    }

    /// `self + factor * other`, with the base of `self`.
    pub fn add_scaled(mut self, factor: i64, other: &Number) -> Option<Number> {
        self.form = self.form.add_scaled(factor, &other.form)?;
        Some(self.with_needs(&other.needs))
    }

    /// The number that its low bits spell.
    pub fn read_as(mut self, bits: u32, is_signed: bool) -> Option<Number> {
        let size = 1i128 << bits;
        let least = if is_signed { -size / 2 } else { 0 };
        if let Some(number) = self.form.as_constant() {
            let number = (i128::from(number) - least).rem_euclid(size) + least;
            self.form = small(number)?.into();
            return Some(self);
        }
        // `(i + 0xffffffff) & 0xffffffff` is `i - 1`.
        if let Form::Plain(polynomial) = &mut self.form {
            let constant = polynomial.constant();
            *polynomial = polynomial.plus(wrap(constant, bits) - constant)?;
        }
        // Between 48 bits and 64 there is only room for a limit that is too strict.
        let limit = |n: i128| match bits {
            64 if n != 0 => None,
            _ => Some(n.clamp(-(1 << 47), 1 << 47) as i64),
        };
        let need =
            Need { form: self.form.clone(), least: limit(least), most: limit(least + size - 1) };
        Some(self.with_needs(&[need]))
    }
}

pub fn add_needs(needs: &mut Vec<Need>, more: &[Need]) {
    for need in more {
        if !needs.contains(need) {
            needs.push(need.clone());
        }
    }
}

fn small(number: i128) -> Option<i64> {
    i64::try_from(number).ok().filter(|number| number.unsigned_abs() <= LARGEST_FACTOR as u64)
}

impl<'a> Numbers<'a> {
    pub fn new(
        cx: &'a Context,
        flow: Flow,
        pinned: &[Inst],
        claimed: &'a Claimed,
        work: usize,
    ) -> Self {
        Numbers {
            cx,
            invariants: Invariants::new(cx, &flow, pinned, claimed),
            flow,
            prover: Prover::new(work),
            params: Vec::new(),
            bases: Vec::new(),
            compared_rows: Vec::new(),
            kept_params: FxHashSet::default(),
            assumed: Assumptions::default(),
            edges: FxHashMap::default(),
            claimed,
            known: FxHashMap::default(),
            journal: Vec::new(),
            starts: FxHashMap::default(),
            countings: FxHashMap::default(),
            guesses: 0,
            depth: 0,
        }
    }

    pub fn invariant(&mut self, value: Value) -> Option<InvariantId> {
        self.invariants.of(value, &self.flow)
    }

    /// The value as a block sees it: a loop that has ended has left its last iteration's.
    pub fn at(&mut self, value: Value, block: Block) -> Option<Number> {
        let value = self.flow.resolve(value);
        let mut number = self.of(value)?;
        let around = self.flow.inside(value).and_then(|inst| self.flow.loops.around(inst.block()));
        for l in around.into_iter().flat_map(Loop::outwards).take_while(|l| !l.contains(block)) {
            if !self.flow.contains(l.header()) {
                break;
            }
            let depth = self.flow.depth(l);
            if self.prover.depth(number.vars()) > depth {
                let last = self.counting(l)?.last.clone()?;
                number = self.substituted(&number, Var::Counter(depth), &last)?;
            }
        }
        Some(number)
    }

    /// Like [`Numbers::at`], but an invariant that is not affine is a parameter of its own.
    pub fn linear_at(&mut self, value: Value, block: Block) -> Option<Number> {
        let number = self.at(value, block)?;
        if number.form.leaves().iter().all(|leaf| leaf.degree() <= 1) {
            return Some(number);
        }
        self.opaque(value).or(Some(number))
    }

    pub fn substituted(&mut self, number: &Number, var: Var, by: &Polynomial) -> Option<Number> {
        let by = [(var, by.clone())];
        let prover = &mut self.prover;
        let base = match &number.base {
            Some(Base::Row(table, offset)) => {
                Some(Base::Row(*table, prover.substitute(offset, &by)?))
            }
            other => other.clone(),
        };
        let mut change = |form: &Form| {
            form.map(false, &mut |leaf| prover.substitute(leaf, &by).map(Form::Plain))
        };
        let needs =
            number.needs.iter().map(|need| Some(Need { form: change(&need.form)?, ..*need }));
        let needs = needs.collect::<Option<_>>()?;
        Some(Number { form: change(&number.form)?, base, needs })
    }

    pub(super) fn remember(&mut self, value: Value, number: Option<Number>) {
        self.known.insert(value, number);
        self.journal.push(value);
    }

    /// Whether its operands may be used. Those in another region may be gone from the new code.
    pub(super) fn is_visible(&self, inst: Inst) -> bool {
        !self.claimed.contains(&inst.block())
    }

    /// The value where it is defined.
    fn of(&mut self, value: Value) -> Option<Number> {
        if let Some(known) = self.known.get(&value) {
            return known.clone();
        }
        let ty = value.ty();
        let is_address = ty.is_pointer() && self.cx.layout().index_bits(ty) == 64;
        if !is_address && ty.int_bits().is_none_or(|bits| bits > 64) {
            return None;
        }
        if value.is_constant() && !is_address {
            return Some(Form::from(small(value.as_i64()?.into())?).into());
        }
        if is_address
            && value.as_inst().is_none()
            && let (global, offset) = value.without_offset(self.cx.function())
            && global != value
        {
            return self.opaque(global)?.add_scaled(1, &Form::from(offset).into());
        }
        if self.depth == limits::RECURSION || !self.prover.spend(4) {
            return None;
        }
        self.depth += 1;
        let visible = value.as_inst().filter(|&inst| self.is_visible(inst));
        let number = visible.and_then(|inst| self.compute(inst)).filter(|n| n.needs.len() < 32);
        let number = number.or_else(|| self.opaque(value));
        self.depth -= 1;
        self.remember(value, number.clone());
        number
    }

    /// An invariant as a parameter or a base.
    pub(super) fn opaque(&mut self, value: Value) -> Option<Number> {
        let id = self.invariant(value)?;
        if value.ty().is_pointer() {
            self.bases.push(id);
            return Some(Number { base: Some(Base::Invariant(id)), ..Form::from(0).into() });
        }
        let index = self.params.iter().position(|&each| each == id).unwrap_or_else(|| {
            self.params.push(id);
            self.params.len() - 1
        });
        Some(Form::Plain(Var::Param(index).into()).into())
    }

    fn compute(&mut self, inst: Inst) -> Option<Number> {
        let block = inst.block();
        let is_inside = self.flow.contains(block);
        match inst.op() {
            Op::Binary(opcode, left, right) => self.binary(inst, opcode, left, right),
            Op::Cast(Opcode::Trunc, from) => {
                self.at(from, block).filter(|number| self.is_worth_reading(inst, number))
            }
            Op::Cast(Opcode::ZExt, _) if self.is_step_unless_last(inst) => {
                Some(Form::from(1).into())
            }
            Op::Cast(opcode @ (Opcode::SExt | Opcode::ZExt), from) => {
                let bits = from.ty().int_bits()?;
                // Half of all bytes are negative if read as signed.
                if bits < 32 && self.invariant(*inst).is_some() {
                    return None;
                }
                self.at(from, block)?.read_as(bits, opcode == Opcode::SExt)
            }
            Op::Freeze(from) if self.invariant(from).is_none() || from.opcode().is_binary() => {
                self.at(from, block).filter(|_| is_inside)
            }
            Op::Gep(gep) => self.address(gep),
            Op::Call(call) => self.extreme(call),
            Op::Phi(_) | Op::Load(_) if is_inside && self.invariant(*inst).is_some() => {
                let id = self.invariant(*inst)?;
                let same = self.invariants.value(id);
                if same == *inst { None } else { self.at(same, block) }
            }
            Op::Phi(phi) if is_inside => match self.flow.headed_by(block) {
                Some(l) => self.recurrence(phi, l),
                None => self.same_input(phi),
            },
            Op::Load(load) if is_inside && inst.ty() == load.pointer().ty() => {
                let Number { form, base, needs } = self.at(load.pointer(), block)?;
                let Base::Invariant(table) = base? else { return None };
                let base = Some(Base::Row(table, form.as_plain()?.clone()));
                Some(Number { form: 0.into(), base, needs })
            }
            _ => None,
        }
    }

    /// A truncated invariant may be any part of a larger value, such as a pair in one register.
    fn is_worth_reading(&mut self, trunc: Inst, number: &Number) -> bool {
        self.prover.depth(number.form.vars()) > 0
            || trunc.flags().intersects(Flags::NSW | Flags::NUW)
            || trunc.operand(0).as_inst().is_some_and(|from| from.opcode() != Opcode::Load)
    }

    fn binary(&mut self, inst: Inst, opcode: Opcode, left: Value, right: Value) -> Option<Number> {
        let (block, bits) = (inst.block(), inst.ty().int_bits().filter(|&bits| bits > 1)?);
        let constant = right.as_i64();
        let power =
            || constant.filter(|n| (0..48.min(i64::from(bits))).contains(n)).map(|n| 1i64 << n);
        match opcode {
            Opcode::Add => self.at(left, block)?.add_scaled(1, &self.at(right, block)?),
            Opcode::Or if inst.flags().contains(Flags::DISJOINT) => {
                self.at(left, block)?.add_scaled(1, &self.at(right, block)?)
            }
            Opcode::Sub => self.at(left, block)?.add_scaled(-1, &self.at(right, block)?),
            Opcode::Xor if constant == Some(-1) => {
                Number::from(Form::from(-1)).add_scaled(-1, &self.at(left, block)?)
            }
            Opcode::Shl => Number::from(Form::from(0)).add_scaled(power()?, &self.at(left, block)?),
            Opcode::Mul => {
                let (mut product, other) = (self.at(left, block)?, self.at(right, block)?);
                product.form = product.form.times(&other.form)?;
                Some(product.with_needs(&other.needs))
            }
            Opcode::AShr | Opcode::LShr => {
                // `(x << 32) >> 32` extends the low half, and `(x << 32) >> 29` scales it too.
                if let Op::Binary(Opcode::Shl, low, by) = left.op()
                    && let Some(by) =
                        by.as_i64().filter(|&by| by >= constant.unwrap_or(64) && by < bits.into())
                {
                    let low =
                        self.at(low, block)?.read_as(bits - by as u32, opcode == Opcode::AShr)?;
                    let scale =
                        1i64.checked_shl(by as u32 - power()?.ilog2()).filter(|&n| n > 0)?;
                    return Number::from(Form::from(0)).add_scaled(scale, &low);
                }
                let mut dividend = self.at(left, block)?;
                if let Some(exact) =
                    dividend.form.as_plain().and_then(|all| all.divided_exactly(power()?))
                {
                    dividend.form = Form::Plain(exact);
                    return dividend.read_as(bits - constant? as u32, opcode == Opcode::AShr);
                }
                let dividend = dividend.read_as(bits, opcode == Opcode::AShr)?;
                self.divided(dividend, power()?, false)
            }
            Opcode::UDiv | Opcode::URem | Opcode::SDiv | Opcode::SRem => {
                // Below the sign bit, all four round down.
                let dividend = self.at(left, block)?.read_as(bits, true)?.read_as(bits, false)?;
                let is_remainder = matches!(opcode, Opcode::URem | Opcode::SRem);
                self.divided(dividend, constant.filter(|n| (1..1 << 32).contains(n))?, is_remainder)
            }
            Opcode::And => match constant? {
                // An extension, whose mask may leave out the low bits that are known to be clear.
                mask @ 0x4000_0000..=0xffff_ffff if (mask + (mask & -mask)).count_ones() == 1 => {
                    let number = self.at(left, block)?;
                    let is_multiple = number
                        .form
                        .leaves()
                        .iter()
                        .all(|leaf| leaf.content() % (mask & -mask) == 0);
                    number.read_as(mask.ilog2() + 1, false).filter(|_| is_multiple)
                }
                mask @ 1..0x7fff_ffff if mask & (mask + 1) == 0 => {
                    let dividend = self.at(left, block)?;
                    self.divided(dividend, mask + 1, true)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The quotient rounded down, or the remainder. An invariant one is left to be a parameter.
    pub(super) fn divided(
        &mut self,
        mut number: Number,
        divisor: i64,
        is_remainder: bool,
    ) -> Option<Number> {
        let dividend = number.form.as_plain()?;
        let quotient = match dividend.divided_exactly(divisor) {
            Some(quotient) => quotient,
            None if self.prover.depth(dividend.vars()) == 0 => return None,
            None if self.prover.nesting(dividend.vars()) >= limits::QUOTIENTS => return None,
            None => (&self.prover.quotient(&dividend.as_affine()?, divisor)).into(),
        };
        let result =
            if is_remainder { dividend.add_scaled(-divisor, &quotient)? } else { quotient };
        let magnitude = Need::magnitude(number.form.clone());
        number.form = Form::Plain(result);
        Some(number.with_needs(&[magnitude]))
    }

    fn address(&mut self, gep: Gep) -> Option<Number> {
        let Address { base, constant, terms, .. } = Address::of(gep, self.cx.layout())?;
        let constant = Form::from(small(constant.into())?).into();
        let mut sum = self.at(base, gep.block())?.add_scaled(1, &constant)?;
        for term in terms {
            let mut index = self.at(term.index, gep.block())?;
            if let bits @ ..64 = term.index.ty().int_bits()? {
                index = index.read_as(bits, true)?;
            }
            sum = sum.add_scaled(term.stride, &index)?;
        }
        Some(sum)
    }

    fn extreme(&mut self, call: Call) -> Option<Number> {
        let name = call.intrinsic()?;
        let (is_max, is_signed) = match name {
            "llvm.smax" => (true, true),
            "llvm.smin" => (false, true),
            "llvm.umax" | "llvm.usub.sat" => (true, false),
            "llvm.umin" => (false, false),
            _ => return None,
        };
        let (block, bits) = (call.block(), call.ty().int_bits()?);
        let left = self.linear_at(call.operand(0), block)?.read_as(bits, is_signed)?;
        let right = self.linear_at(call.operand(1), block)?.read_as(bits, is_signed)?;
        let form = match name {
            "llvm.usub.sat" => {
                Form::extreme(true, left.form.add_scaled(-1, &right.form)?, 0.into())
            }
            _ => Form::extreme(is_max, left.form.clone(), right.form.clone()),
        };
        let form = form?.resolved(&self.prover, &Set(vec![Vec::new()]));
        let is_useful = form.as_plain().is_some() || self.prover.depth(form.vars()) > 0;
        is_useful.then(|| Number { form, ..left }.with_needs(&right.needs))
    }
}
