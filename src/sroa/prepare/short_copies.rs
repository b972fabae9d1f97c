//! A copy of a few bytes, of run-time length, into a word.
//!
//! From four bytes up it is two loads of four that may overlap. Below that it is the first, the
//! middle and the last byte, which may be the same. No other byte of the source is read.

use super::report;
use crate::llvm::{Alloca, Builder, Context, Flags, Inst, Layout, Opcode, Predicate, Type, Value};
use crate::slots::{Kind, Slot, Splicer, Touch, alignment_at};
use crate::sroa::plan::is_loose;

const MAX_BYTES: u64 = 8;

pub fn find(cx: &Context, slot: &Slot) -> Vec<ShortCopy> {
    let room = |touch: &Touch| slot.size.unwrap_or(0).saturating_sub(touch.offset as u64);
    let is_short = |touch: &Touch| {
        touch.kind == Kind::CopyIn && !touch.is_indexed() && (1..=MAX_BYTES).contains(&room(touch))
    };
    let suits = |touch: &Touch| match touch.kind {
        _ if touch.is_volatile => false,
        _ if is_loose(touch) => is_short(touch),
        // Integers would not carry a pointer's provenance.
        Kind::Load(ty) => !ty.scalar().is_pointer() && !ty.is_aggregate(),
        _ => touch.writes() || touch.is_marker(),
    };
    let is_read = slot.touches.iter().any(Touch::reads);
    if !is_read || !slot.touches.iter().all(suits) || cx.function().optimises_for_size() {
        return vec![];
    }
    let copy = |touch: &Touch| ShortCopy {
        call: touch.inst,
        alloca: slot.alloca,
        word: cx.types().int(8 * room(touch) as u32),
        bytes: room(touch),
        alignment: alignment_at(slot.alloca.alignment(), touch.offset as u64),
        layout: cx.layout(),
    };
    slot.touches.iter().filter(|touch| is_loose(touch)).map(copy).collect()
}

pub struct ShortCopy {
    pub call: Inst,
    alloca: Alloca,
    /// The integer type of the object's bytes from the destination on.
    word: Type,
    bytes: u64,
    alignment: u64,
    layout: Layout,
}

impl ShortCopy {
    pub fn expand(&self, cx: &Context) {
        let ShortCopy { call, word, alignment, .. } = *self;
        report(cx, "ShortCopy", self.alloca, call, "this short copy becomes a few loads");
        let b = &Builder::before(call);
        let count =
            b.resize(Opcode::ZExt, call.operand(2), cx.layout().index_type(call.operand(1).ty()));
        let is_below =
            |b: &Builder, limit: u32| b.compare(Predicate::Ult, count, count.ty().int(limit));
        let few = |place: Inst| {
            self.either(cx, is_below(&Builder::before(place), 1), place, &|_| word.zero(), &|end| {
                let (b, one) = (&Builder::before(end), count.ty().int(1));
                let places =
                    [count.ty().zero(), b.binary(Opcode::LShr, count, one), b.sub(count, one)];
                self.gather(b, &places, 1)
            })
        };
        let many = |end: Inst| {
            let b = &Builder::before(end);
            self.gather(b, &[count.ty().zero(), b.sub(count, count.ty().int(4))], 4)
        };
        let copied = if self.bytes < 4 {
            few(call)
        } else {
            self.either(cx, is_below(b, 4), call, &few, &many)
        };

        b.move_before(call);
        let towards_end = if cx.layout().is_big_endian() { Opcode::LShr } else { Opcode::Shl };
        // In two steps, since a shift by the whole width would be poison.
        let half = b.mul(b.resize(Opcode::ZExt, count, word), word.int(4));
        let kept = b.binary(towards_end, b.binary(towards_end, word.int(-1), half), half);
        let target = call.operand(0);
        let old = self.load(b, target, self.bytes, alignment);
        b.store(b.or(b.and(old, kept), copied), target, alignment);
        cx.erase(call);
    }

    fn either(
        &self,
        cx: &Context,
        condition: Value,
        place: Inst,
        on_true: &dyn Fn(Inst) -> Value,
        on_false: &dyn Fn(Inst) -> Value,
    ) -> Value {
        let [one, other] = cx.fork(condition, place, None);
        let inputs = [(on_true(one), one), (on_false(other), other)];
        let phi = place.block().add_phi(self.word, 2);
        inputs.into_iter().for_each(|(value, end)| phi.add_incoming(value, end.block()));
        phi.value()
    }

    /// An integer in which a byte that was poison has not spread to the others.
    fn load(&self, b: &Builder, pointer: Value, size: u64, alignment: u64) -> Value {
        let splicer = Splicer { b, layout: self.layout };
        let ty = if size == 1 { b.types().byte() } else { b.types().byte().vector_of(size as u32) };
        splicer.convert(b.freeze(b.load(ty, pointer, alignment).value()), splicer.int(size))
    }

    /// The word that has `size` bytes of the source at each of these offsets, and zeros elsewhere.
    fn gather(&self, b: &Builder, offsets: &[Value], size: u64) -> Value {
        let place = |&offset: &Value| {
            let pointer = b.byte_gep(self.call.operand(1), offset, Flags::IN_BOUNDS);
            let part = b.cast(Opcode::ZExt, self.load(b, pointer, size, 1), self.word);
            let mut below = b.resize(Opcode::ZExt, offset, self.word);
            if self.layout.is_big_endian() {
                below = b.sub(self.word.int(self.bytes - size), below);
            }
            b.binary(Opcode::Shl, part, b.mul(below, self.word.int(8)))
        };
        offsets.iter().map(place).reduce(|all, part| b.or(all, part)).expect("there is an offset")
    }
}
