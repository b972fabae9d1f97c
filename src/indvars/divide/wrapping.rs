//! Remainders and quotients of a counter, as counters of their own.
//!
//! ```text
//! before:  r = |x| % |d|;  q = |x| / |d|;  dr = |step| % |d|;  dq = |step| / |d|
//! latch:   x += step;  carry = r >= |d| - dr;  r += carry ? dr - |d| : dr;  q += dq + carry
//!          if (x overflowed, or either x was negative) divide again
//! ```
//!
//! A counter that falls borrows in the same way.

use super::division::{Division, merge_rare};
use crate::llvm::{
    Builder, Context, Expander, Flags, Inst, Loop, Opcode, Predicate, Scev, ScevOp, Value,
};

/// A dividend that is `start + i * step`, wrapped to its width.
struct Dividend {
    start: Scev,
    /// The step's magnitude.
    stride: Scev,
    falls: bool,
    /// Whether, as the division reads it, it never overflows and is never negative.
    is_tame: bool,
}

/// A remainder and a quotient, of magnitudes.
#[derive(Clone, Copy)]
struct Parts {
    remainder: Value,
    quotient: Value,
}

/// Replaces the divisions of counters, and takes them off the list.
pub fn replace(cx: &Context, l: Loop, divisions: &mut Vec<Division>) {
    let mut index = 0;
    while let Some(&leader) = divisions.get(index) {
        let Some(dividend) = Dividend::of(cx, l, &leader) else {
            index += 1;
            continue;
        };
        let key = |each: &Division| (each.dividend(), each.divisor(), each.is_signed);
        let shared = key(&leader);
        let group: Vec<_> = divisions.extract_if(index.., |each| key(each) == shared).collect();
        replace_group(cx, l, &dividend, &group);
        // Other divisions may have served only these.
        index -= divisions[..index].iter().filter(|each| each.inst.is_erased()).count();
        divisions.retain(|each| !each.inst.is_erased());
    }
}

impl Dividend {
    fn of(cx: &Context, l: Loop, division: &Division) -> Option<Dividend> {
        // Counting in every iteration for a division that seldom runs would be a loss.
        if !division.runs_in_every_iteration(cx, l) {
            return None;
        }
        let evolution = cx.evolution();
        let whole = evolution.of(division.dividend())?;
        let ScevOp::Recurrence(owner, &[start, step]) = whole.op() else { return None };
        let (expander, place) = (Expander::new(evolution), entry_of(l));
        if owner != l || !expander.is_safe(start, place) || !expander.is_safe(step, place) {
            return None;
        }
        let steps = evolution.bounds(step);
        let falls = steps.is_some_and(|bounds| bounds.signed_max < 0);
        let rises = steps.is_some_and(|bounds| bounds.signed_min >= 0);
        let stride =
            if falls { evolution.sub(evolution.constant(step.ty(), 0), step)? } else { step };
        let is_non_negative = evolution.bounds(whole).is_some_and(|bounds| bounds.signed_min >= 0);
        let is_tame = (is_non_negative && (rises || falls))
            || (!division.is_signed && !falls && whole.flags().contains(Flags::NUW));
        Some(Dividend { start, stride, falls, is_tame })
    }
}

fn entry_of(l: Loop) -> Inst {
    l.preheader().expect("the loop is simplified").terminator()
}

fn latch_of(l: Loop) -> Inst {
    l.latch().expect("the loop is simplified").terminator()
}

/// Replaces divisions that have the same operands and signedness.
fn replace_group(cx: &Context, l: Loop, dividend: &Dividend, group: &[Division]) {
    let (leader, ty) = (group[0], group[0].ty());
    let [start, stride] = [dividend.start, dividend.stride].map(|scev| {
        let value = Expander::new(cx.evolution()).expand(scev, entry_of(l));
        cx.frozen(value, entry_of(l))
    });
    let divisor = leader.safe_divisor(cx, entry_of(l));
    let before = Builder::before(entry_of(l));
    let first = Parts::of(&before, leader.magnitude(&before, start), divisor);
    let is_counting = stride.as_u64() == Some(1);
    let gain = if is_counting {
        // A remainder of 1 is as good as one of 0 for a divisor of 1: it always carries.
        Parts { remainder: stride, quotient: ty.zero() }
    } else {
        let is_long = before.compare(Predicate::Ugt, stride, divisor);
        let short = Parts { remainder: stride, quotient: ty.zero() };
        short.unless(cx, is_long, entry_of(l), |rare| Parts::of(rare, stride, divisor))
    };

    let phis = [(); 3].map(|()| l.header().add_phi(ty, 2));
    let [counter, remainder, quotient] = phis.map(|phi| phi.value());
    let latch = Builder::before(latch_of(l));
    let advance = if dividend.falls { Opcode::Sub } else { Opcode::Add };
    let counter_next = latch.binary(advance, counter, stride);
    let mut next = Parts { remainder, quotient }.advance(&latch, dividend.falls, gain, divisor);
    if !dividend.is_tame {
        let is_lost = loses_track(&latch, &leader, dividend.falls, counter, counter_next);
        let again = |rare: &Builder| Parts::of(rare, leader.magnitude(rare, counter_next), divisor);
        next = next.unless(cx, is_lost, latch_of(l), again);
    }
    let inputs =
        [(start, counter_next), (first.remainder, next.remainder), (first.quotient, next.quotient)];
    for (phi, (first, next)) in phis.into_iter().zip(inputs) {
        phi.add_incoming(first, entry_of(l).block());
        phi.add_incoming(next, latch_of(l).block());
    }

    for division in group {
        cx.remark("WrappingCounter", division.inst, || {
            format!("the {} of a counter is now counted, not divided", division.noun())
        });
        let result = if division.is_remainder { remainder } else { quotient };
        division.replace(cx, result, (!dividend.is_tame).then_some(counter));
    }
    for value in [quotient, remainder, counter] {
        erase_if_only_counting(cx, value);
    }
}

/// Whether the step from `old` to `new` overflows or, if signed, touches a negative number.
fn loses_track(
    builder: &Builder,
    division: &Division,
    falls: bool,
    old: Value,
    new: Value,
) -> Value {
    let backwards = if falls { Predicate::Ugt } else { Predicate::Ult };
    let overflows = builder.compare(backwards, new, old);
    if !division.is_signed {
        return overflows;
    }
    builder.or(overflows, builder.compare(Predicate::Slt, builder.or(old, new), old.ty().zero()))
}

/// Erases a phi that is used for nothing but its own next value.
fn erase_if_only_counting(cx: &Context, phi: Value) {
    /// The phi, and the most instructions that `replace_group` puts between it and itself.
    const LONGEST_CYCLE: usize = 8;
    let Some(phi) = phi.as_inst().filter(|phi| !phi.is_erased()) else { return };
    let (mut cycle, mut visited) = (vec![phi], 0);
    while let Some(&member) = cycle.get(visited) {
        if cycle.len() > LONGEST_CYCLE || !member.is_removable() {
            return;
        }
        for user in member.users() {
            if !cycle.contains(&user) {
                cycle.push(user);
            }
        }
        visited += 1;
    }
    // A user outside the cycle, such as a phi of an exit block, may be the only one there is.
    if cycle.iter().all(|member| !member.is_unused()) {
        let inputs: Vec<Value> = cycle.iter().flat_map(|member| member.operands()).collect();
        cycle.into_iter().for_each(|member| cx.erase(member));
        cx.erase_if_dead(inputs);
    }
}

impl Parts {
    fn of(builder: &Builder, dividend: Value, divisor: Value) -> Parts {
        let divide = |opcode| {
            if dividend.is_zero() { dividend } else { builder.binary(opcode, dividend, divisor) }
        };
        Parts { remainder: divide(Opcode::URem), quotient: divide(Opcode::UDiv) }
    }

    /// These, or what `compute` gives in the rare case that `condition` holds before `place`.
    fn unless(
        self,
        cx: &Context,
        condition: Value,
        place: Inst,
        compute: impl FnOnce(&Builder) -> Parts,
    ) -> Parts {
        let rare = cx.add_rare_block(condition, place, "divide");
        let computed = compute(&Builder::before(rare.terminator()));
        Parts {
            remainder: merge_rare(rare, computed.remainder, self.remainder),
            quotient: merge_rare(rare, computed.quotient, self.quotient),
        }
    }

    /// Adds or subtracts `gain`, whose remainder is at most the divisor.
    fn advance(self, builder: &Builder, falls: bool, gain: Parts, divisor: Value) -> Parts {
        let rest = builder.sub(divisor, gain.remainder);
        let (advance, retreat) =
            if falls { (Opcode::Sub, Opcode::Add) } else { (Opcode::Add, Opcode::Sub) };
        let carries = if falls {
            builder.compare(Predicate::Ult, self.remainder, gain.remainder)
        } else {
            builder.compare(Predicate::Uge, self.remainder, rest)
        };
        let wrapped = if !falls && gain.remainder.as_u64() == Some(1) {
            divisor.ty().zero()
        } else {
            builder.binary(retreat, self.remainder, rest)
        };
        let straight = builder.binary(advance, self.remainder, gain.remainder);
        let carry = builder.cast(Opcode::ZExt, carries, divisor.ty());
        Parts {
            remainder: builder.select(carries, wrapped, straight),
            quotient: builder.binary(advance, self.quotient, builder.add(gain.quotient, carry)),
        }
    }
}
