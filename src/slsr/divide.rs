//! Gets the quotients and remainders of consecutive numbers from one divide:
//!
//! ```text
//! q0 = t / w         r0 = t % w
//! carry = r0 + 1 == w
//! q1 = q0 + carry    r1 = carry ? 0 : r0 + 1
//! ```
//!
//! The divide stays where the first one was, so no division by zero is new. Constant divisors are
//! left to the back end, which multiplies instead.

use super::order::{Order, Position};
use super::series::{Sum, group};
use crate::llvm::{Builder, Inst, Op, Opcode, Predicate, Value};

/// A `div` or a `rem` of `base + offset`.
#[derive(Clone, Copy)]
struct Division {
    inst: Inst,
    position: Position,
    offset: i128,
    /// Whether the dividend is `base + offset` without wrapping, or else poison.
    is_exact: bool,
    /// The `dividend - quotient * divisor` that stands for a `rem` on targets without one.
    remainder: Option<Inst>,
    /// Whether the dividend is frozen, so that it is some number even where it overflows.
    is_frozen: bool,
}

/// What the divisions of a run have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Operands {
    base: Value,
    divisor: Value,
    is_signed: bool,
}

/// Divisions with consecutive offsets, in order of those.
pub struct Run {
    operands: Operands,
    divisions: Vec<Division>,
    /// The division that dominates the others.
    head: Inst,
    /// Where to compute the results for each offset after the first.
    steps: Vec<Inst>,
}

pub fn is_division(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::UDiv | Opcode::URem | Opcode::SDiv | Opcode::SRem)
}

/// No run has more than `max_chain` steps.
pub fn find_runs(order: &Order, max_chain: usize) -> Vec<Run> {
    let divisions = order.with_opcode(is_division).filter_map(|(inst, at)| read(inst, at));
    let mut runs = Vec::new();
    for (operands, mut divisions) in group(order, divisions) {
        divisions.sort_by_key(|division| division.offset);
        for consecutive in divisions.chunk_by(|a, b| b.offset.abs_diff(a.offset) <= 1) {
            let part =
                |it: &Division| (it.offset - consecutive[0].offset) / (max_chain as i128 + 1);
            let parts = consecutive.chunk_by(|a, b| part(a) == part(b));
            runs.extend(parts.filter_map(|divisions| Run::plan(order, operands, divisions)));
        }
    }
    runs
}

fn read(inst: Inst, position: Position) -> Option<(Operands, Position, Division)> {
    inst.ty().int_bits().filter(|bits| (2..128).contains(bits))?;
    let is_signed = matches!(inst.opcode(), Opcode::SDiv | Opcode::SRem);
    let remainder = expanded_remainder(inst);
    // A freeze that only the expansion needed, to use its operand twice.
    let thaw = |value: Value| match value.op() {
        Op::Freeze(inner) if remainder.is_some() && value.uses().take(3).count() == 2 => inner,
        _ => value,
    };
    let (dividend, divisor) = (thaw(inst.operand(0)), thaw(inst.operand(1)));
    let Sum { base, offset, is_exact } = Sum::of(dividend, is_signed);
    let is_frozen = dividend != inst.operand(0);
    let division = Division { inst, position, offset, is_exact, remainder, is_frozen };
    // A signed dividend that wraps has no simple relation to the one before it.
    (!base.is_constant() && !divisor.is_constant() && (is_exact || !is_signed)).then_some((
        Operands { base, divisor, is_signed },
        position,
        division,
    ))
}

/// Finds `dividend - quotient * divisor` among the first few users of a quotient.
fn expanded_remainder(quotient: Inst) -> Option<Inst> {
    let Op::Binary(Opcode::UDiv | Opcode::SDiv, dividend, divisor) = quotient.op() else {
        return None;
    };
    let is_product = |user: &Inst| {
        matches!(user.op(), Op::Binary(Opcode::Mul, a, b) if a == divisor || b == divisor)
            && user.has_one_use()
    };
    let user = quotient.users().take(8).find(is_product)?.users().next()?;
    matches!(user.op(), Op::Binary(Opcode::Sub, left, _) if left == dividend).then_some(user)
}

impl Run {
    fn plan(order: &Order, operands: Operands, divisions: &[Division]) -> Option<Self> {
        // Each step goes before the divisions that need it or a later one.
        let mut places: Vec<Position> = Vec::new();
        for alike in divisions.chunk_by(|a, b| a.offset == b.offset).rev() {
            let positions = alike.iter().map(|it| it.position).chain(places.last().copied());
            places.extend(positions.reduce(|one, other| order.meet(one, other)));
        }
        let first = places.pop()?;
        let head = divisions.iter().find(|division| division.position == first)?;
        // Another signed dividend could overflow the divide.
        let can_divide = !operands.is_signed || head.offset == divisions[0].offset;
        let has_places = !places.is_empty() && places.iter().all(|&it| order.can_insert_at(it));
        let steps = places.iter().rev().map(|&place| order.inst(place)).collect();
        (can_divide && has_places).then(|| Self {
            operands,
            divisions: divisions.to_vec(),
            head: head.inst,
            steps,
        })
    }

    pub fn head(&self) -> Inst {
        self.head
    }

    pub fn dividends(&self) -> usize {
        self.steps.len() + 1
    }

    /// Inserts the new code, and gives each old instruction with its new value. Adds to `spare` the
    /// results that nothing may want.
    pub fn emit(&self, spare: &mut Vec<Value>) -> Vec<(Inst, Value)> {
        let Operands { base, divisor, is_signed } = self.operands;
        let is_frozen = self.divisions.iter().any(|division| division.is_frozen);
        let may_overflow = is_frozen || self.divisions.iter().any(|division| !division.is_exact);
        let (divide, take_remainder) =
            if is_signed { (Opcode::SDiv, Opcode::SRem) } else { (Opcode::UDiv, Opcode::URem) };

        let b = Builder::before(self.head);
        let base = if is_frozen { b.freeze(base) } else { base };
        let first = self.divisions[0].offset;
        let dividend = if first == 0 { base } else { b.add(base, base.ty().int(first)) };
        let quotient = b.binary(divide, dividend, divisor);
        let remainder = b.binary(take_remainder, dividend, divisor);
        let mut results = vec![Results { dividend, quotient, remainder }];
        let signs = is_signed.then(|| Signs::of(&b, divisor));
        for (index, &place) in self.steps.iter().enumerate() {
            b.move_before(place);
            results.push(match signs {
                Some(signs) => results[index].next_signed(&b, signs, may_overflow),
                None => results[index].next_unsigned(&b, divisor, may_overflow),
            });
        }

        let last = results[results.len() - 1];
        spare.extend([last.dividend, last.quotient, last.remainder]);
        let mut pairs = Vec::new();
        for &Division { inst, offset, remainder, .. } in &self.divisions {
            let new = results[(offset - first) as usize];
            pairs.push((inst, if inst.opcode() == divide { new.quotient } else { new.remainder }));
            pairs.extend(remainder.map(|old| (old, new.remainder)));
        }
        pairs
    }
}

/// A signed divisor's magnitude, and its sign as 1 or -1.
#[derive(Clone, Copy)]
struct Signs {
    magnitude: Value,
    sign: Value,
}

impl Signs {
    fn of(b: &Builder, divisor: Value) -> Self {
        let ty = divisor.ty();
        let is_negative = b.compare(Predicate::Slt, divisor, ty.zero());
        let magnitude = b.select(is_negative, b.sub(ty.zero(), divisor), divisor);
        Self { magnitude, sign: b.select(is_negative, ty.int(-1), ty.int(1)) }
    }
}

#[derive(Clone, Copy)]
struct Results {
    dividend: Value,
    quotient: Value,
    remainder: Value,
}

impl Results {
    fn next_unsigned(self, b: &Builder, divisor: Value, may_wrap: bool) -> Self {
        let ty = divisor.ty();
        let dividend = b.add(self.dividend, ty.int(1));
        let bumped = b.add(self.remainder, ty.int(1));
        let mut resets = b.compare(Predicate::Eq, bumped, divisor);
        let mut quotient = b.add(self.quotient, b.cast(Opcode::ZExt, resets, ty));
        if may_wrap {
            let wraps = b.compare(Predicate::Eq, dividend, ty.zero());
            quotient = b.select(wraps, ty.zero(), quotient);
            resets = b.or(resets, wraps);
        }
        Self { dividend, quotient, remainder: b.select(resets, ty.zero(), bumped) }
    }

    /// A negative dividend's remainder counts up to 0, and then starts again from `1 - magnitude`.
    /// A frozen dividend that overflows may be any number, so it stays the greatest.
    fn next_signed(self, b: &Builder, Signs { magnitude, sign }: Signs, is_frozen: bool) -> Self {
        let ty = magnitude.ty();
        let mut step = ty.int(1);
        if let Some(bits) = ty.int_bits().filter(|_| is_frozen) {
            let greatest = ty.int(i128::MAX >> (128 - bits));
            step = b.cast(Opcode::ZExt, b.compare(Predicate::Ne, self.dividend, greatest), ty);
        }
        let bumped = b.add(self.remainder, step);
        let is_negative = b.compare(Predicate::Slt, self.dividend, ty.zero());
        let carries = b.compare(Predicate::Eq, bumped, b.select(is_negative, ty.int(1), magnitude));
        Self {
            dividend: b.add(self.dividend, step),
            quotient: b.add(self.quotient, b.select(carries, sign, ty.zero())),
            remainder: b.select(carries, b.sub(bumped, magnitude), bumped),
        }
    }
}
