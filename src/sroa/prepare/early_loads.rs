//! A large copy of which little is read, at run-time indices.
//!
//! ```text
//! memcpy(%copy, %table, 1024)            %x = load %table + 4 * %i
//! call @may_change(%table)        =>     call @may_change(%table)
//! %x = load %copy + 4 * %i
//! ```

use super::order::Order;
use super::report;
use crate::llvm::{Access, Builder, Context, Flags, Inst, Opcode, Value};
use crate::slots::{Kind, Slot, Touch, alignment_at};

const MAX_LOADS: usize = 8;
/// The copy must move at least this many times the bytes that are loaded.
const MIN_WASTE: u64 = 4;
/// How many operations deep an index may be computed after the copy.
const MAX_DEPTH: usize = 4;
/// How far below the copy a load is seen to be certain to run.
const MAX_DISTANCE: usize = 64;

pub fn hoist(cx: &Context, order: &Order, slot: &Slot) -> bool {
    let Some((copy, loads)) = plan(cx, order, slot) else { return false };
    report(
        cx,
        "EarlyLoad",
        slot.alloca,
        copy,
        "only what is read later is loaded, instead of this copy",
    );
    let results: Vec<_> = loads.iter().map(|load| load_at(cx, order, slot, copy, load)).collect();
    for (load, result) in loads.iter().zip(results) {
        cx.replace(load.inst, result);
    }
    cx.erase(copy);
    true
}

/// The copy that fills the object, and the loads that are its only other touches.
fn plan<'a>(cx: &Context, order: &Order, slot: &'a Slot) -> Option<(Inst, Vec<&'a Touch>)> {
    let (mut copy, mut loads, size) = (None, vec![], slot.size?);
    for touch in slot.touches.iter().filter(|touch| !touch.is_marker()) {
        match touch.kind {
            _ if touch.is_volatile || touch.bytes().is_some_and(|bytes| bytes.end > size) => {
                return None;
            }
            Kind::CopyIn if copy.is_none() && touch.bytes() == Some(0..size) => {
                copy = Some(touch.inst)
            }
            Kind::Load(_) if loads.len() < MAX_LOADS => loads.push(touch),
            _ => return None,
        }
    }
    let (copy, layout) = (copy?, cx.layout());
    let loaded = loads.iter().try_fold(0, |sum: u64, load| sum.checked_add(load.size?))?;
    let bits = layout.index_bits(copy.operand(1).ty());
    let can_move = |load: &&Touch| {
        let follows = order.precedes(copy, load.inst);
        let mut indices = slot.indices(load).iter();
        follows && indices.all(|index| can_compute(order, index.operand.value(), copy, MAX_DEPTH))
    };
    let is_worthwhile = loaded <= size / MIN_WASTE && (bits > 60 || size < 1 << (bits - 1));
    (is_worthwhile && loads.iter().all(can_move)).then_some((copy, loads))
}

fn can_compute(order: &Order, value: Value, place: Inst, depth: usize) -> bool {
    order.is_available(value, place)
        || value.as_inst().is_some_and(|inst| {
            // A second `freeze` could give another value.
            let is_pure = inst.opcode().is_binary() || inst.opcode().is_cast();
            let operands =
                || inst.operands().all(|each| can_compute(order, each, place, depth - 1));
            depth > 0 && is_pure && inst.is_speculatable() && operands()
        })
}

fn compute(order: &Order, b: &Builder, value: Value, place: Inst) -> Value {
    match value.as_inst().filter(|_| !order.is_available(value, place)) {
        None => value,
        Some(inst) => {
            let operands: Vec<_> =
                inst.operands().map(|each| compute(order, b, each, place)).collect();
            *b.copy_with(inst, operands)
        }
    }
}

fn load_at(cx: &Context, order: &Order, slot: &Slot, copy: Inst, touch: &Touch) -> Value {
    let (b, source) = (&Builder::before(copy), copy.operand(1));
    let load: Access = touch.inst.as_access().expect("it is a load");
    let ty = cx.layout().index_type(source.ty());
    let mut alignment = copy.as_call().expect("it is a call").argument_alignment(1);
    alignment = alignment_at(alignment, touch.offset as u64);
    let mut offset = ty.int(touch.offset);
    for index in slot.indices(touch) {
        let narrow = b.types().int(index.bits);
        let count = b.resize(Opcode::SExt, compute(order, b, index.operand.value(), copy), narrow);
        offset = b.add(b.resize(Opcode::SExt, b.mul(count, narrow.int(index.stride)), ty), offset);
        alignment = alignment_at(alignment, index.stride as u64);
    }
    let below = std::iter::successors(copy.next(), |inst| inst.next()).take(MAX_DISTANCE);
    let is_certain = below.take_while(|inst| inst.always_continues()).any(|inst| inst == *load);
    if touch.is_indexed() && !is_certain {
        // Where the load would not have run, its index may be anything.
        let last = ty.int(slot.size.unwrap_or(0) - touch.size.unwrap_or(0));
        offset = b.and(b.unsigned_min(b.freeze(offset), last), ty.int(-(alignment as i64)));
    }
    b.load(load.ty(), b.byte_gep(source, offset, Flags::IN_BOUNDS), alignment).value()
}
