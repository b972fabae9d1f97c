//! A quick look at all of a function's arithmetic, to find the little that is worth reading.
//!
//! Each instruction gets a *signature*: a small Bloom filter of the values that it is computed from.
//! Instructions with the same atoms have the same signature, so one with no like signature
//! nearby has no family.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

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
    pub fn is_possible(opcode: Opcode) -> bool {
        matches!(
            opcode,
            Opcode::Add
                | Opcode::Or
                | Opcode::Gep
                | Opcode::SExt
                | Opcode::ZExt
                | Opcode::Trunc
                | Opcode::Sub
                | Opcode::Mul
                | Opcode::Shl
        )
    }

    pub fn of(inst: Inst) -> Option<Self> {
        match inst.opcode() {
            Opcode::Sub | Opcode::Mul | Opcode::Shl => Some(Self::Compound),
            opcode if Self::is_possible(opcode) => {
                let mut operands = inst.operands();
                let first = operands.next()?;
                let is_offset = operands.all(Value::is_constant);
                Some(if is_offset { Self::Offset(first) } else { Self::Compound })
            }
            _ => None,
        }
    }
}

/// The compound instructions that may belong to a family, in program order.
pub fn screen(order: &Order) -> Vec<Position> {
    let mut signatures = Signatures::default();
    let (mut compounds, mut repeats) = (Vec::new(), Vec::new());
    let mut latest = FxHashMap::default();
    for (inst, position) in order.with_opcode(Arithmetic::is_possible) {
        if let Some(Arithmetic::Compound) = Arithmetic::of(inst) {
            let (signature, lesser) = signatures.of_compound(inst);
            compounds.push((position, signature));
            // `(x * 3) * 5` is one expression, and not a pair.
            let is_relative = |&&(earlier, value): &&(Position, Value)| {
                let is_part = || value.has_one_use() && inst.operands().any(|it| it == value);
                order.are_near(earlier, position) && !is_part()
            };
            let found = lesser.iter().chain([&signature]).filter_map(|key| latest.get(key));
            let earliest = found.filter(is_relative).map(|pair| pair.0).min();
            repeats.extend(earliest.map(|earlier| (earlier, position, signature)));
            latest.insert(signature, (position, *inst));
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

#[derive(Clone, Copy)]
struct Summary {
    whole: Signature,
    /// The signature without one side of the outermost sum within it, and without the other.
    halves: Option<[Signature; 2]>,
}

/// Values are numbered as they are met, so that the collisions are the same in every run.
#[derive(Default)]
struct Signatures(FxHashMap<Value, Summary>);

impl Signatures {
    /// Also gives the signatures that it would have if an operand lacked a summand: `p + 4*s` is a
    /// basis for `p + 4*(s + d)`.
    fn of_compound(&mut self, inst: Inst) -> (Signature, SmallVec<[Signature; 4]>) {
        let (mut whole, mut lesser, mut sides) = (0, SmallVec::new(), None);
        for operand in inst.operands().filter(|operand| operand.as_i128().is_none()) {
            let own = self.of_operand(operand);
            lesser.iter_mut().for_each(|each| *each |= own.whole);
            lesser.extend(own.halves.into_iter().flatten().map(|half| whole | half));
            sides = (whole != 0 && inst.opcode() != Opcode::Mul).then_some([whole, own.whole]);
            whole |= own.whole;
        }
        self.0.insert(*inst, Summary { whole, halves: sides.or(lesser.first_chunk().copied()) });
        (whole, lesser)
    }

    fn of_operand(&mut self, mut value: Value) -> Summary {
        for _ in 0..MAX_OFFSETS {
            match value.as_inst().and_then(Arithmetic::of) {
                Some(Arithmetic::Offset(inner)) => value = inner,
                _ => break,
            }
        }
        let number = self.0.len();
        let whole = 1 << (number % 31) | 1 << (31 + number % 33);
        *self.0.entry(value).or_insert(Summary { whole, halves: None })
    }
}
