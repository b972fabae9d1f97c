//! Division by multiplication.
//!
//! ```text
//! before:  m = UMAX / d
//! inside:  q = (x * m) >> bits;  r = x - q * d;  if (r >= d) q++, r -= d
//! ```
//!
//! `m` is short of `2^bits / d` by at most 1, and `x < 2^bits`, so `q` is short by at most 1. The
//! set-up is one division of the original width, and needs no library call.

use super::division::Division;
use crate::indvars::growth::{self, Length, Role};
use crate::llvm::{Builder, Context, Flags, Inst, Loop, Opcode, Predicate, Value};

/// The fewest back edges at which the set-up is repaid.
const FEWEST_BACK_EDGES: u64 = 7;

#[derive(Clone, Copy)]
enum Refusal {
    Short,
    Uncounted,
    Large,
}

/// Says whether it replaced any.
pub fn replace(cx: &Context, l: Loop, divisions: &[Division]) -> bool {
    // A wider product is a call or a long sequence, and GPUs divide by reciprocals already.
    let widest = cx.layout().widest_legal_int();
    let widest = if widest == 0 { 64 } else { widest };
    let divisions: Vec<_> = divisions.iter().filter(|each| each.bits() <= widest).collect();
    if divisions.is_empty() || cx.target().is_gpu() {
        return false;
    }
    if let Err(refusal) = ensure_long_runs(cx, l) {
        cx.missed("DivisionStays", divisions[0].inst, || refusal.text().into());
        return false;
    }
    let entry = l.preheader().expect("the loop is simplified").terminator();
    let mut prepared: Vec<((Value, bool), Reciprocal)> = Vec::new();
    for division in divisions {
        cx.remark("Reciprocal", division.inst, || {
            format!("the {} now uses a reciprocal computed before the loop", division.noun())
        });
        let key = (division.divisor(), division.is_signed);
        let known = prepared.iter().find(|(each, _)| *each == key).map(|&(_, known)| known);
        let reciprocal = known.unwrap_or_else(|| Reciprocal::of(cx, division, entry));
        prepared.push((key, reciprocal));
        reciprocal.replace(cx, division);
    }
    true
}

impl Refusal {
    fn text(self) -> &'static str {
        match self {
            Refusal::Short => "the division stays: the loop is too short to repay a reciprocal",
            Refusal::Uncounted => "the division stays: the loop's length is unknown when it starts",
            Refusal::Large => "the division stays: the loop cannot be copied for its short runs",
        }
    }
}

/// Makes sure that the loop runs long enough, by sending its short runs to a copy if it has any.
fn ensure_long_runs(cx: &Context, l: Loop) -> Result<(), Refusal> {
    if Role::of(l) == Some(Role::Long) {
        return Ok(());
    }
    let evolution = cx.evolution();
    let counted = l.latch().and_then(|latch| evolution.exit_count(l, latch));
    // A constant that merely limits the count, as for a value that shrinks, says nothing.
    let limit = || evolution.most_back_edges(l).filter(|limit| limit.as_constant().is_none());
    let length = Length::of(cx, l, counted.or_else(limit), FEWEST_BACK_EDGES);
    match length {
        Length::Long => return Ok(()),
        Length::Short => return Err(Refusal::Short),
        Length::Unknown => return Err(Refusal::Uncounted),
        Length::Tested(..) if !growth::pay_for_copies(cx, l, 1) => return Err(Refusal::Large),
        Length::Tested(..) => {}
    }
    length.divert_short_runs(cx, l, Role::Short);
    Ok(())
}

#[derive(Clone, Copy)]
struct Reciprocal {
    /// The divisor's magnitude.
    divisor: Value,
    multiplier: Value,
}

impl Reciprocal {
    fn of(cx: &Context, division: &Division, entry: Inst) -> Reciprocal {
        let divisor = division.safe_divisor(cx, entry);
        let multiplier = Builder::before(entry).binary(Opcode::UDiv, divisor.ty().int(-1), divisor);
        multiplier.set_name("reciprocal");
        Reciprocal { divisor, multiplier }
    }

    fn replace(self, cx: &Context, division: &Division) {
        let (ty, bits) = (division.ty(), division.bits());
        let dividend = cx.frozen(division.dividend(), division.inst);
        let has_sign =
            division.is_signed && !cx.is_non_negative(division.dividend(), division.inst);
        let builder = Builder::before(division.inst);
        let magnitude = if has_sign { division.magnitude(&builder, dividend) } else { dividend };

        let wide = cx.types().int(2 * bits);
        let [left, right] =
            [magnitude, self.multiplier].map(|x| builder.cast(Opcode::ZExt, x, wide));
        let product = builder.binary_with(Opcode::Mul, left, right, Flags::NUW);
        let high = builder.binary(Opcode::LShr, product, wide.int(bits));
        let estimate = builder.cast(Opcode::Trunc, high, ty);
        let rest = builder.sub(magnitude, builder.mul(estimate, self.divisor));
        let result = if division.is_remainder {
            builder.unsigned_min(rest, builder.sub(rest, self.divisor))
        } else {
            let is_short = builder.compare(Predicate::Uge, rest, self.divisor);
            builder.add(estimate, builder.cast(Opcode::ZExt, is_short, ty))
        };
        division.replace(cx, result, has_sign.then_some(dividend));
    }
}
