//! Fills and copies, run by run.

use super::Rewriter;
use crate::llvm::{Builder, Flags, Inst, Opcode, Predicate, Type, Value};
use crate::scalarrepl::grid::Run;
use crate::scalarrepl::registers::choose;
use crate::scalarrepl::transfer::{Piece, Side, Transfer};
use crate::slots::alignment_at;

/// Where a piece lies in a transfer whose length varies.
#[derive(Clone, Copy)]
struct Guard {
    /// The bytes from the start, a multiple of `unit`.
    offset: Value,
    unit: u32,
    moves: Value,
}

/// A place in other memory.
struct Address {
    pointer: Value,
    alignment: u64,
    guard: Option<Guard>,
}

impl Rewriter<'_> {
    pub(super) fn transfer(&self, b: &Builder, call: Inst, transfer: &Transfer) {
        // If the length is zero, the address may be poison.
        let window = transfer.start.as_ref().map(|start| {
            let start = self.splicer(b).freeze(self.keys.emit(b, start));
            (start, b.resize(Opcode::ZExt, call.operand(2), self.keys.ty))
        });
        // The two sides may overlap, so all is read before anything is written.
        let mut writes = Vec::new();
        for piece in transfer.pieces() {
            let guard = window.map(|(start, length)| {
                let offset = b.sub(self.keys.ty.int(piece.at), start);
                let moves = b.compare(Predicate::Ult, offset, length);
                Guard { offset, unit: transfer.span().bytes, moves }
            });
            let [to_key, from_key] = [&piece.to, &piece.from].map(|side| match side {
                Side::Inside(at) => self.keys.emit(b, &at.key),
                _ => self.keys.ty.zero(),
            });
            for (to, from) in self.matching_runs(&piece) {
                let ty = self.banks[to.column].run_type(to);
                let value = match piece.from {
                    Side::Inside(_) => self.banks[from.column].read(b, from, from_key),
                    Side::Outside(argument) => {
                        self.load_run(b, address(b, call, argument, to.at, guard), to)
                    }
                    Side::Byte => self.splicer(b).fill(call.operand(1), ty),
                    Side::Zeros => ty.zero(),
                };
                match piece.to {
                    Side::Outside(argument) => {
                        address(b, call, argument, from.at, guard).store(b, value);
                    }
                    _ => writes.push((to, to_key, value, guard)),
                }
            }
        }
        for (run, key, value, guard) in writes {
            let (bank, splicer) = (&self.banks[run.column], self.splicer(b));
            let value = if bank.form.is_words() { splicer.freeze(value) } else { value };
            let mut value = splicer.convert(value, bank.run_type(run));
            if let Some(guard) = guard {
                value = choose(b, guard.moves, value, bank.read(b, run, key));
            }
            bank.write(b, run, key, value);
        }
    }

    /// The runs that are written and read, in pairs. A side that has none takes the other's.
    fn matching_runs(&self, piece: &Piece) -> Vec<(Run, Run)> {
        let (to, from) = (piece.to.span(), piece.from.span());
        let spans = [to.or(from), from.or(to)].map(|span| span.expect("one side is the object"));
        let [mut to, mut from] = spans.map(|span| self.runs(span));
        if !to.iter().map(|run| run.at).eq(from.iter().map(|run| run.at)) {
            [to, from] = spans.map(|span| self.plan.grid.cells(span));
        }
        to.into_iter().zip(from).collect()
    }

    /// Loads in lanes, and freezes them, where one lane's poison would else spread to another.
    fn load_run(&self, b: &Builder, address: Address, run: Run) -> Value {
        let (bank, splicer) = (&self.banks[run.column], self.splicer(b));
        let (cell, is_pointer) = (bank.column.bytes, bank.column.ty.is_pointer());
        let lane = if self.shows_single_bytes && !is_pointer { 1 } else { cell };
        if lane == cell && !(bank.form.is_words() && run.length > 1) {
            return address.load(b, bank.run_type(run));
        }
        splicer
            .freeze(address.load(b, splicer.int(lane.into()).vector_of(run.length * cell / lane)))
    }
}

/// The place `at` bytes into a piece, on the side of a call's argument.
fn address(b: &Builder, call: Inst, argument: usize, at: u32, guard: Option<Guard>) -> Address {
    let known = call.as_call().expect("only a call has an outside").argument_alignment(argument);
    let (mut pointer, mut alignment) = (call.operand(argument), alignment_at(known, at.into()));
    if let Some(guard) = guard {
        pointer = b.byte_gep(pointer, guard.offset, Flags::empty());
        alignment = alignment_at(alignment, guard.unit.into());
    }
    if at > 0 {
        let flags = if guard.is_none() { Flags::IN_BOUNDS } else { Flags::empty() };
        pointer = b.byte_gep(pointer, b.types().int(32).int(at), flags);
    }
    Address { pointer, alignment, guard }
}

/// Guarded accesses are masked ones, which leave the control flow to the back end.
impl Address {
    fn load(&self, b: &Builder, ty: Type) -> Value {
        let Some(guard) = self.guard else {
            return b.load(ty, self.pointer, self.alignment).value();
        };
        let vector = ty.scalar().vector_of(ty.lanes());
        let arguments = [self.pointer, b.splat(guard.moves, ty.lanes()), vector.poison()];
        *self.masked(b, "llvm.masked.load", vector, &arguments, 0)
    }

    fn store(&self, b: &Builder, value: Value) {
        let Some(guard) = self.guard else {
            b.store(value, self.pointer, self.alignment);
            return;
        };
        let vector = if value.ty().is_vector() { value } else { b.splat(value, 1) };
        let arguments = [vector, self.pointer, b.splat(guard.moves, value.ty().lanes())];
        self.masked(b, "llvm.masked.store", b.types().void(), &arguments, 1);
    }

    fn masked(
        &self,
        b: &Builder,
        name: &str,
        ty: Type,
        arguments: &[Value],
        pointer: usize,
    ) -> Inst {
        let call = b.intrinsic(name, ty, arguments);
        call.as_call().expect("it is one").reset_argument(pointer, self.alignment);
        call
    }
}
