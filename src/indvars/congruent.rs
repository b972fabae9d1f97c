//! Merges the header phis that are always equal.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::edits::Edits;
use super::exits::spreads_poison_of;
use super::prove::Prover;
use super::shape::{Counter, Shape, Step};
use super::users::provable_flags;
use crate::llvm::{Builder, Context, Flags, Inst, Op, Opcode, Phi, Scev, ScevOp, Type, Value};

/// The most phis of one loop that ScalarEvolution is asked about.
const MAX_ASKED: usize = 16;
/// The most instructions that are read to see how a start or a step is made.
const MAX_LOOK: usize = 8;

/// Merges the counters that have the same start and step, where that loses no flag. Widening would
/// hide from each what the other's flags promise.
pub fn merge_twins(shape: &Shape, edits: &mut Edits) {
    if shape.counters.len() < 2 || shape.header.first_insertion_point().is_none() {
        return;
    }
    let loses_nothing = |&(kept, copy): &(Counter, Counter)| {
        let (own, other) = (kept.flags(), copy.flags());
        are_twins(kept, copy) && own.contains(other) && (own == other || kept.next.poison_is_ub())
    };
    let mut firsts = FxHashMap::default();
    for &counter in &shape.counters {
        let first = firsts.entry(key(&counter, counter.phi.ty())).or_insert(counter);
        let pairs = [(*first, counter), (counter, *first)];
        if first.phi != counter.phi
            && let Some((kept, copy)) = pairs.into_iter().find(loses_nothing)
        {
            *first = kept;
            merge(shape, kept, copy, edits);
        }
    }
}

/// Replaces each counter that is another one, or its low bits.
pub fn merge_counters(shape: &Shape, edits: &mut Edits) {
    if shape.counters.len() < 2 || shape.header.first_insertion_point().is_none() {
        return;
    }
    let mut counters = shape.counters.clone();
    counters.sort_by_key(|counter| std::cmp::Reverse(counter.phi.ty().int_bits()));
    let mut types: Vec<Type> = counters.iter().map(|counter| counter.phi.ty()).collect();
    types.dedup();
    let (target, mut kept) = (edits.cx.target(), FxHashMap::default());
    for counter in counters {
        let own = counter.phi.ty();
        if let Some(&original) = kept.get(&key(&counter, own)) {
            merge(shape, original, counter, edits);
            continue;
        }
        let is_narrower = |ty: Type| ty.is_int() && ty.int_bits() < own.int_bits();
        for &ty in &types {
            if ty == own || (is_narrower(ty) && target.truncates_freely(own, ty)) {
                kept.entry(key(&counter, ty)).or_insert(counter);
            }
        }
    }
}

/// A value, and how it is extended if it is too narrow.
type Bits = (Value, Option<Opcode>);

/// Equal for counters whose values agree in the bits of `ty`.
fn key(counter: &Counter, ty: Type) -> (Type, Bits, Option<Bits>, i64) {
    let low_bits = |value: Value| match (value.op(), value.as_signed()) {
        _ if !ty.is_int() => (value, None),
        (_, Some(number)) => (ty.big_int(&number), None),
        (Op::Cast(cast @ (Opcode::SExt | Opcode::ZExt | Opcode::Trunc), source), _) => {
            (source, Some(cast).filter(|_| source.ty().int_bits() < ty.int_bits()))
        }
        _ => (value, None),
    };
    match counter.step {
        Step::Constant(step) => (ty, low_bits(counter.start), None, step),
        Step::Scaled(amount, factor) => {
            (ty, low_bits(counter.start), Some(low_bits(amount)), factor)
        }
    }
}

fn are_twins(one: Counter, other: Counter) -> bool {
    let inputs = |counter: Counter| counter.next.operands().skip(1).chain([counter.start]);
    one.next.opcode() == other.next.opcode() && inputs(one).eq(inputs(other))
}

fn merge(shape: &Shape, kept: Counter, copy: Counter, edits: &mut Edits) {
    let cx = edits.cx;
    edits.report("CountersMerged", copy.next, "two counters are always equal, so one is enough");
    if !cx.dominators().is_available(*kept.next, copy.next) {
        kept.next.move_before(copy.next);
        kept.next.set_location(copy.next.location());
    }
    // The one that stays gains users, for whom it must be no more poisonous than theirs was.
    let is_twin = are_twins(kept, copy);
    if !is_twin {
        let all = kept.next.operands().chain([kept.start]);
        for cast in all.filter(|each| each.opcode().is_cast()).filter_map(Value::as_inst) {
            cast.set_flags(Flags::empty());
            cx.evolution().forget_value(*cast);
        }
    }
    reprove_flags(cx, shape, kept.next, if is_twin { copy.flags() } else { Flags::empty() });
    let top = shape.header.first_insertion_point().expect("the caller has checked it");
    for (old, new, place) in [(*copy.phi, *kept.phi, top), (copy.next, kept.next, copy.next)] {
        edits.replace(old, Builder::before(place).cast(Opcode::Trunc, *new, old.ty()));
    }
}

/// Leaves an increment that is to gain users with the flags that are `shared` or that hold anyway.
pub fn reprove_flags(cx: &Context, shape: &Shape, next: Inst, shared: Flags) {
    let old = next.flags();
    if !shared.contains(old) && !next.poison_is_ub() {
        next.set_flags(old & shared);
        next.set_flags(provable_flags(&mut Prover::new(cx, shape), next));
        cx.evolution().forget_value(*next);
    }
}

/// Replaces each phi that ScalarEvolution shows to be one of the counters: it may take its step in
/// parts, trail another counter, or start from the same value written in another way.
pub fn merge_disguised(shape: &Shape, edits: &mut Edits) {
    if shape.counters.is_empty() {
        return;
    }
    let cx = edits.cx;
    let phis = shape.header.phis().filter(|phi| phi.ty().is_int()).take(MAX_ASKED);
    let phis: SmallVec<[Phi; 4]> = phis.collect();
    if !phis.iter().any(|&phi| looks_disguised(shape, phi))
        || shape.header.first_insertion_point().is_none()
    {
        return;
    }
    edits.refresh_evolution();
    let known = phis.iter().filter_map(|&phi| Some((phi, cx.evolution().of(phi.value())?)));
    let known: SmallVec<[(Phi, Scev); 4]> = known.collect();
    for &(phi, scev) in &known {
        let equals = known.iter().filter(|each| each.1 == scev && !each.0.is_erased());
        let mut counters = equals.filter_map(|each| shape.read_counter(each.0, cx.layout()));
        let kept = counters.find(|each| adds_no_poison(cx, shape, each, scev));
        match (kept.filter(|kept| kept.phi != phi), shape.read_counter(phi, cx.layout())) {
            (None, _) => continue,
            (Some(kept), Some(copy)) => merge(shape, kept, copy, edits),
            (Some(kept), None) => {
                edits.report("PhiCongruent", shape.l, "a variable always equals a counter");
                reprove_flags(cx, shape, kept.next, Flags::empty());
                edits.replace(*phi, kept.phi.value());
            }
        }
        edits.outdate_counters();
    }
}

fn looks_disguised(shape: &Shape, phi: Phi) -> bool {
    let others =
        || shape.counters.iter().filter(|each| each.phi != phi && each.phi.ty() == phi.ty());
    if let Some((own, _)) = shape.counter(phi.value()) {
        let is_computed = |value: Value| matches!(value.opcode(), Opcode::Add | Opcode::Sub);
        let has_computed_step = matches!(own.step, Step::Scaled(amount, _) if is_computed(amount));
        return others().any(|other| match other.step {
            step if step == own.step => is_computed(own.start) && !other.start.is_constant(),
            Step::Scaled(..) => has_computed_step,
            Step::Constant(_) => false,
        });
    }
    let without_invariant = |value: &Value| match value.op() {
        Op::Binary(Opcode::Add | Opcode::Sub, rest, by) if shape.l.is_invariant(by) => Some(rest),
        Op::Binary(Opcode::Add, by, rest) if shape.l.is_invariant(by) => Some(rest),
        _ => None,
    };
    let sums = std::iter::successors(phi.value_from(shape.latch), without_invariant);
    let origin = sums.take(MAX_LOOK).last();
    others().any(|other| origin == Some(phi.value()) || origin == Some(other.phi.value()))
}

/// Whether a counter's start and step are poison only if every value that is `recurrence` is.
/// ScalarEvolution sees no difference between `a` and `a + b - b`.
fn adds_no_poison(cx: &Context, shape: &Shape, counter: &Counter, recurrence: Scev) -> bool {
    let is_faithful = |value: Value, model: &[Scev]| {
        let mut pending: SmallVec<[Value; 8]> = smallvec![value];
        for _ in 0..MAX_LOOK {
            let Some(part) = pending.pop() else { return true };
            let is_plain = |inst: &Inst| {
                matches!(inst.opcode(), Opcode::Add | Opcode::Sub | Opcode::Mul)
                    && inst.flags().is_empty()
            };
            if let Some(inst) = part.as_inst().filter(is_plain) {
                pending.extend(inst.operands());
            } else if !model.iter().any(|&each| spreads_poison_of(each, part))
                && !cx.is_never_poison(part, shape.preheader.terminator())
            {
                return false;
            }
        }
        false
    };
    let ScevOp::Recurrence(l, parts @ [start, _]) = recurrence.op() else { return false };
    l == shape.l
        && is_faithful(counter.start, &[*start])
        && match counter.step {
            Step::Constant(_) => true,
            Step::Scaled(amount, _) => is_faithful(amount, parts),
        }
}
