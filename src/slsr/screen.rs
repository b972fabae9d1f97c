//! A quick look at all of a function's arithmetic, to find the little that is worth reading.
//!
//! Each instruction gets a *signature*: a small Bloom filter of the values that it is computed from.
//! Instructions with the same atoms have the same signature, so one whose signature occurs only
//! once has no family.

use rustc_hash::FxHashMap;

use super::order::{Order, Position};
use crate::llvm::{Inst, Opcode, Value};

/// How many casts and constant offsets in a row are looked through.
const MAX_OFFSETS: usize = 8;

type Signature = u64;

/// Arithmetic that polynomials can describe.
pub enum Arithmetic {
    /// It casts this operand, or adds a constant to it.
    Offset(Value),
    /// It multiplies, or combines two run-time values.
    Compound,
}

impl Arithmetic {
    pub fn of(inst: Inst) -> Option<Self> {
        match inst.opcode() {
            Opcode::Add
            | Opcode::Or
            | Opcode::Gep
            | Opcode::SExt
            | Opcode::ZExt
            | Opcode::Trunc => {
                let mut operands = inst.operands();
                let first = operands.next()?;
                let is_offset = operands.all(Value::is_constant);
                Some(if is_offset { Self::Offset(first) } else { Self::Compound })
            }
            Opcode::Sub | Opcode::Mul | Opcode::Shl => Some(Self::Compound),
            _ => None,
        }
    }
}

/// The compound instructions that may belong to a family, in program order.
pub fn screen(order: &Order) -> Vec<Position> {
    let mut signatures = Signatures::default();
    let (mut compounds, mut repeats) = (Vec::new(), Vec::new());
    let mut latest = FxHashMap::default();
    for (inst, position) in order.instructions() {
        if let Some(Arithmetic::Compound) = Arithmetic::of(inst) {
            let signature = signatures.of_compound(inst);
            compounds.push((position, signature));
            let previous = latest.insert(signature, (position, *inst));
            // `(x * 3) * 5` is one expression, and not a pair.
            let is_pair = |(earlier, value): (Position, Value)| {
                let is_part = value.has_one_use() && inst.operands().any(|it| it == value);
                order.are_near(earlier, position) && !is_part
            };
            if let Some((earlier, _)) = previous.filter(|&other| is_pair(other)) {
                repeats.push((earlier, position, signature));
            }
        }
    }

    // A family may also adopt a basis that has only some of its atoms.
    let mut rest = repeats.as_slice();
    let mut is_wanted = |position: Position, own: Signature| {
        let passed = rest.iter().take_while(|repeat| !order.are_near(repeat.1, position)).count();
        rest = &rest[passed..];
        let mut near = rest.iter().take_while(|repeat| order.are_near(position, repeat.0));
        near.any(|repeat| own & !repeat.2 == 0)
    };
    compounds.into_iter().filter(|&(at, own)| is_wanted(at, own)).map(|pair| pair.0).collect()
}

/// Values are numbered as they are met, so that the collisions are the same in every run.
#[derive(Default)]
struct Signatures(FxHashMap<Value, Signature>);

impl Signatures {
    fn of_compound(&mut self, inst: Inst) -> Signature {
        let variables = inst.operands().filter(|operand| operand.as_i128().is_none());
        let union = variables.fold(0, |union, operand| union | self.of_operand(operand));
        self.0.insert(*inst, union);
        union
    }

    fn of_operand(&mut self, mut value: Value) -> Signature {
        for _ in 0..MAX_OFFSETS {
            match value.as_inst().and_then(Arithmetic::of) {
                Some(Arithmetic::Offset(inner)) => value = inner,
                _ => break,
            }
        }
        let number = self.0.len();
        *self.0.entry(value).or_insert(1 << (number % 31) | 1 << (31 + number % 33))
    }
}
