//! An object that points into itself, as a small string does.
//!
//! Suppose that each load of the field gives the address that was stored. If then nothing else
//! writes the field, and the address gets nowhere but into dead code, the supposition holds: no
//! load can be the first to break it.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::order::Order;
use super::report;
use crate::llvm::{Block, Builder, Context, Flags, Inst, Op, Opcode, Predicate, Use, Value};
use crate::slots::{Kind, Slot, Touch};

/// Each attempt walks all uses of the object again.
const MAX_FIELDS: usize = 4;

pub fn forward(cx: &Context, order: &Order, slot: &Slot) -> bool {
    let addresses = slot.touches.iter().filter(|touch| touch.kind == Kind::SelfPointer);
    addresses.take(MAX_FIELDS).any(|address| forward_field(cx, order, slot, address).is_some())
}

fn forward_field(cx: &Context, order: &Order, slot: &Slot, address: &Touch) -> Option<()> {
    let (store, ty) = (address.inst, address.operand.value().ty());
    (!address.is_indexed() && !address.is_volatile && ty == slot.alloca.ty()).then_some(())?;
    let field = slot.touches.iter().find(|touch| touch.inst == store && touch.writes())?.bytes()?;
    let is_load = |touch: &&Touch| {
        touch.kind == Kind::Load(ty) && !touch.is_volatile && touch.bytes().as_ref() == Some(&field)
    };
    let loads: Vec<Inst> = slot.touches.iter().filter(is_load).map(|touch| touch.inst).collect();
    let aliases = loads.iter().map(|&load| (*load, address.offset));
    let roots: Vec<_> = aliases.chain([(slot.alloca.value(), 0)]).collect();
    let mut calls: Vec<Use> = vec![];
    let follows = |operand: Use| {
        let is_call = operand.user().as_call().is_some_and(|call| call.intrinsic().is_none());
        calls.extend(is_call.then_some(operand));
        !is_call
    };
    let supposed = Slot::from_roots(slot.alloca, cx.layout(), &roots, follows).ok()?;
    let dead = dead_blocks(&supposed);
    let is_dead = |inst: Inst| dead.iter().any(|&top| cx.dominators().dominates(top, inst.block()));
    calls.iter().all(|call| is_dead(call.user())).then_some(())?;
    keeps_field(cx, order, &supposed, &field, store, &loads, is_dead).then_some(())?;

    report(cx, "OwnAddress", slot.alloca, store, "this field always points into the object itself");
    calls.iter().for_each(|call| call.set(call.value().ty().poison()));
    for load in loads {
        let offset = cx.layout().index_type(ty).int(address.offset);
        cx.replace(
            load,
            Builder::before(load).byte_gep(slot.alloca.value(), offset, Flags::empty()),
        );
    }
    cx.erase(store);
    Some(())
}

/// Whether only `loads` read the field, and all of them see `store`.
fn keeps_field(
    cx: &Context,
    order: &Order,
    supposed: &Slot,
    field: &Range<u64>,
    store: Inst,
    loads: &[Inst],
    is_dead: impl Fn(Inst) -> bool,
) -> bool {
    let loads: FxHashSet<Inst> = loads.iter().copied().collect();
    let is_harmless = |touch: &Touch| match touch.kind {
        _ if touch.inst == store => true,
        Kind::Load(_) if loads.contains(&touch.inst) => order.precedes(store, touch.inst),
        Kind::Merge | Kind::Observe => is_dead(touch.inst),
        _ if touch.reads() || touch.writes() => {
            let span = supposed.span(cx, touch);
            span.end <= field.start
                || field.end <= span.start
                || touch.writes() && order.precedes(touch.inst, store)
                || is_dead(touch.inst)
        }
        // The address in another field could be loaded, and written through.
        Kind::SelfPointer => false,
        _ => true,
    };
    supposed.touches.iter().all(is_harmless)
}

/// The blocks that are entered only if two equal addresses differ, or two different ones are equal.
fn dead_blocks(slot: &Slot) -> Vec<Block> {
    let (mut offsets, mut dead) = (FxHashMap::<Value, i64>::default(), vec![]);
    for touch in slot.touches.iter().filter(|t| t.kind == Kind::Compare && !t.is_indexed()) {
        let Some(other) = offsets.insert(*touch.inst, touch.offset) else { continue };
        let Op::ICmp(test @ (Predicate::Eq | Predicate::Ne), ..) = touch.inst.op() else {
            continue;
        };
        let holds = (other == touch.offset) == (test == Predicate::Eq);
        for branch in touch.inst.users().filter(|user| user.opcode() == Opcode::Br) {
            let Op::Branch(_, on_true, on_false) = branch.op() else { continue };
            let untaken = if holds { on_false } else { on_true };
            dead.extend(untaken.single_predecessor().map(|_| untaken));
        }
    }
    dead.truncate(MAX_FIELDS * MAX_FIELDS);
    dead
}
