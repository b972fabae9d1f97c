//! Takes `n` steps of `s = (s * a + b) & mask` in `log n` iterations, each of which squares the map.
//!
//! The loop must be there for nothing else. Its short runs go to a copy, since LLVM unrolls such a
//! loop and folds the unrolled steps into one.

use super::closed::{other, slice};
use super::{Effects, can_expand, effects, expand, live_values, looks_counted};
use crate::indvars::edits::Edits;
use crate::indvars::growth::{self, Length, Role};
use crate::indvars::shape::{Exit, Shape};
use crate::llvm::{Builder, Context, Expander, Loop, Op, Opcode, Phi, Predicate, Value};

/// The fewest back edges at which squaring is the faster.
const FEWEST_BACK_EDGES: u64 = 191;

struct Affine {
    factor: Value,
    addend: Value,
    mask: Option<Value>,
}

/// Says whether it changed anything.
pub fn square_steps(cx: &Context, l: Loop) -> bool {
    try_squaring(cx, l).is_some()
}

fn try_squaring(cx: &Context, l: Loop) -> Option<()> {
    let shape = Shape::without_counters(l).filter(|_| l.is_innermost())?;
    let as_affine =
        |phi: Phi| Some((phi, Affine::of(l, phi.value(), phi.value_from(shape.latch)?)?));
    let (phi, map) = shape.header.phis().filter(|phi| phi.ty().is_int()).find_map(as_affine)?;
    let (own, exit) = (slice(l, phi)?, only_exit(cx, &shape)?);
    let is_all_there_is = live_values(&shape, &exit).next().is_some()
        && live_values(&shape, &exit).all(|(_, value)| own.contains(&value))
        && Role::of(l).is_none()
        && l.is_simplified()
        && looks_counted(cx, &shape, &exit)
        && effects(cx, l, Effects::None) == Effects::None;
    let count = is_all_there_is.then(|| cx.evolution().back_edges(l))??;
    let entry = shape.preheader.terminator();
    if !can_expand(&Expander::new(cx.evolution()), count, entry) {
        return None;
    }
    let length = Length::of(cx, l, Some(count), FEWEST_BACK_EDGES);
    match length {
        Length::Long => {}
        Length::Tested(..) if growth::pay_for_copies(cx, l, 1) => {}
        _ => return None,
    }
    let count = expand(cx, count, entry).expect("it can be expanded");
    length.divert_short_runs(cx, l, Role::Fallback);

    let shape = Shape::without_counters(l).expect("a copy leaves the loop simplified");
    let exit = only_exit(cx, &shape).expect("a copy adds no exit");
    let mut edits = Edits::new(cx, l);
    edits.report("StepsSquared", l, "n linear steps are taken in log n iterations");
    square(&shape, &exit, phi, &map, count, &mut edits);
    edits.finish();
    cx.request_clean_up();
    Some(())
}

fn only_exit(cx: &Context, shape: &Shape) -> Option<Exit> {
    let (exits, are_all) = shape.exits(cx);
    exits.first().copied().filter(|_| are_all && exits.len() == 1)
}

impl Affine {
    fn of(l: Loop, own: Value, next: Value) -> Option<Affine> {
        let is_low_bits = |mask: Value| mask.as_u64().is_some_and(|m| m & m.wrapping_add(1) == 0);
        let (sum, mask) = match next.op() {
            Op::Binary(Opcode::And, sum, mask) if is_low_bits(mask) => (sum, Some(mask)),
            _ => (next, None),
        };
        let (product, addend) = match sum.op() {
            Op::Binary(Opcode::Add, product, addend) if l.is_invariant(addend) => (product, addend),
            Op::Binary(Opcode::Add, addend, product) if l.is_invariant(addend) => (product, addend),
            _ => (sum, own.ty().zero()),
        };
        let Op::Binary(Opcode::Mul, left, right) = product.op() else { return None };
        Some(Affine { factor: other(l, own, left, right)?, addend, mask })
    }
}

/// Makes the loop go over the bits of `count`. In iteration `k` the map is that of `2^k` steps.
fn square(shape: &Shape, exit: &Exit, phi: Phi, map: &Affine, count: Value, edits: &mut Edits) {
    let [left, factor, addend] = [count, map.factor, map.addend].map(|start| {
        let new = shape.header.add_phi(start.ty(), 2);
        new.set_location(phi.location());
        new.add_incoming(start, shape.preheader);
        new
    });
    let [n, a, b] = [left, factor, addend].map(Phi::value);
    let builder = Builder::before(shape.latch.terminator());
    let stepped = builder.add(builder.mul(phi.value(), a), b);
    let stepped = map.mask.map_or(stepped, |mask| builder.and(stepped, mask));
    let is_odd = builder.cast(Opcode::Trunc, n, builder.types().bool());
    let index = usize::from(phi.incoming_block(1) == shape.latch);
    edits.set_operand(*phi, index, builder.select(is_odd, stepped, phi.value()));
    left.add_incoming(builder.binary(Opcode::LShr, n, n.ty().int(1)), shape.latch);
    factor.add_incoming(builder.mul(a, a), shape.latch);
    addend.add_incoming(builder.add(builder.mul(a, b), b), shape.latch);
    builder.move_before(exit.branch);
    let predicate = if exit.stays_if { Predicate::Ne } else { Predicate::Eq };
    edits.set_condition(exit.branch, builder.compare(predicate, n, n.ty().zero()));
}
