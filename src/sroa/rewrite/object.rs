//! An object while it is rewritten: the homes of its pieces, and the touches that stay in memory.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::llvm::{Alloca, Block, Builder, Context, Flags, Inst, Opcode, Type, Use, Value};
use crate::slots::{Kind, Slot, Touch, Variables, alignment_at};
use crate::sroa::declined::describe;
use crate::sroa::plan::{Outcome, Plan, is_loose};
use crate::sroa::{leaves, merges, pieces};
use crate::ssa::{Ssa, Variable};

pub struct Object {
    pub slot: Slot,
    pub outcome: Outcome,
    /// In order.
    pub cells: SmallVec<[Cell; 1]>,
    pub variables: Variables,
    pins: FxHashMap<Use, u64>,
    has_memory: bool,
    /// If it has memory, the copies from one part of it to another.
    moves: FxHashSet<Inst>,
}

/// A piece, with its home.
pub struct Cell {
    pub bytes: Range<u64>,
    pub home: Home,
}

#[derive(Clone, Copy)]
pub enum Home {
    Register { variable: Variable, ty: Type, is_read: bool, grain: u64 },
    Memory(Alloca),
}

impl Cell {
    pub fn is_register(&self) -> bool {
        matches!(self.home, Home::Register { .. })
    }
}

impl Object {
    /// Declares its registers, and makes its new objects.
    pub fn new(cx: &Context, b: &Builder, ssa: &mut Ssa, plan: Plan) -> Object {
        report(cx, &plan);
        let Plan { slot, pieces, pins, outcome } = plan;
        let variables =
            if outcome == Outcome::Mirrored { Variables::default() } else { Variables::of(&slot) };
        let mut writers: SmallVec<[SmallVec<[Block; 6]>; 1]> =
            pieces.iter().map(|_| SmallVec::new()).collect();
        for touch in &slot.touches {
            let written = match touch.bytes() {
                _ if !touch.writes() && touch.kind != Kind::LifetimeStart => continue,
                Some(bytes) if outcome != Outcome::Scalar => {
                    pieces::overlapping(&pieces, |piece| &piece.bytes, &bytes)
                }
                None if touch.writes() && outcome != Outcome::Scalar => continue,
                _ => 0..pieces.len(),
            };
            let block = touch.block;
            for blocks in writers[written].iter_mut().filter(|blocks| blocks.last() != Some(&block))
            {
                blocks.push(block);
            }
        }
        let has_memory = pieces.iter().any(|piece| piece.register.is_none());
        let has_registers = pieces.iter().any(|piece| piece.register.is_some());
        let cells = SmallVec::with_capacity(pieces.len());
        let moves = if has_memory { moves_within(&slot) } else { FxHashSet::default() };
        let mut object = Object { slot, outcome, cells, variables, pins, has_memory, moves };
        for (piece, blocks) in pieces.into_iter().zip(writers) {
            let home = match piece.register {
                Some(ty) => Home::Register {
                    variable: ssa.declare(ty, blocks),
                    ty,
                    is_read: piece.is_read,
                    grain: piece.grain,
                },
                None => Home::Memory(object.allocate(cx, b, &piece.bytes, has_registers)),
            };
            object.cells.push(Cell { bytes: piece.bytes, home });
        }
        object
    }

    fn allocate(
        &self,
        cx: &Context,
        b: &Builder,
        bytes: &Range<u64>,
        has_registers: bool,
    ) -> Alloca {
        let old = self.slot.alloca;
        let ty = leaves::type_at(cx.layout(), old.allocated_type(), bytes)
            .unwrap_or_else(|| cx.types().byte().array_of(bytes.end - bytes.start));
        b.move_before(*old);
        let new = b.alloca_like(old, ty, alignment_at(old.alignment(), bytes.start));
        self.name(new.value(), bytes.start);
        self.variables.relocate(bytes, new, has_registers);
        new
    }

    /// Names a value after the piece at this offset, if the object has a name.
    pub fn name(&self, value: Value, offset: u64) {
        match self.slot.alloca.name() {
            name if name.is_empty() => {}
            name => value.set_name(&format!("{name}.{offset}")),
        }
    }

    /// If it is cut up and nothing pins it, the old object and the new ones. Each address in those
    /// is at most a GEP and a cast away.
    pub fn plainly_addressed(&self) -> impl Iterator<Item = Value> {
        let is_cut = matches!(self.outcome, Outcome::Split | Outcome::Held);
        let all = || self.new_objects().chain([self.slot.alloca]).map(|alloca| alloca.value());
        (is_cut && self.pins.is_empty()).then(all).into_iter().flatten()
    }

    fn new_objects(&self) -> impl Iterator<Item = Alloca> {
        self.cells.iter().filter_map(|cell| match cell.home {
            Home::Memory(alloca) => Some(alloca),
            Home::Register { .. } => None,
        })
    }

    pub fn cells_in(&self, bytes: &Range<u64>) -> &[Cell] {
        &self.cells[pieces::overlapping(&self.cells, |cell| &cell.bytes, bytes)]
    }

    /// Says whether a touch has nothing to do with registers, and if so points it at its new home.
    pub fn leave_in_memory(&self, cx: &Context, b: &Builder, touch: &Touch) -> bool {
        match (self.outcome, touch.kind) {
            (_, Kind::LifetimeStart) => return false,
            (_, Kind::LifetimeEnd | Kind::Assume) => {
                return touch.kind == Kind::Assume || !self.has_memory;
            }
            (Outcome::Scalar, _) => return false,
            (Outcome::Mirrored, _) => return !self.is_mirrored(touch),
            _ => {}
        }
        let pinned = self.pins.get(&touch.operand).map(|&start| start..start + 1);
        // The order in which the pieces of a move go depends on where both of its sides are.
        if pinned.is_none() && self.moves.contains(&touch.inst) {
            return false;
        }
        let bytes = pinned.or(touch.bytes()).expect("a touch has fixed bytes, or pins some");
        match self.cells_in(&bytes) {
            [Cell { bytes: all, home: Home::Memory(new) }]
                if all.start <= bytes.start && bytes.end <= all.end =>
            {
                self.redirect(cx, b, touch, *new, all);
                true
            }
            _ => false,
        }
    }

    fn is_mirrored(&self, touch: &Touch) -> bool {
        let cells = touch.bytes().map_or(&[][..], |bytes| self.cells_in(&bytes));
        match (touch.kind, cells) {
            (Kind::Load(ty), [cell]) => {
                !touch.is_volatile
                    && !ty.is_aggregate()
                    && touch.bytes().as_ref() == Some(&cell.bytes)
            }
            _ => touch.writes() && !cells.is_empty(),
        }
    }

    fn redirect(&self, cx: &Context, b: &Builder, touch: &Touch, new: Alloca, bytes: &Range<u64>) {
        let (inst, layout) = (touch.inst, cx.layout());
        let is_merge = touch.kind == Kind::Merge;
        b.move_before(if is_merge { *self.slot.alloca } else { inst });
        let offset = touch.offset.wrapping_sub(bytes.start as i64);
        let is_inside = (0..=(bytes.end - bytes.start) as i64).contains(&offset);
        let in_bounds = |is: bool| if is { Flags::IN_BOUNDS } else { Flags::empty() };
        let mut pointer = new.value();
        if offset != 0 {
            pointer =
                b.byte_gep(pointer, layout.index_type(new.ty()).int(offset), in_bounds(is_inside));
        }
        let indices = self.slot.indices(touch);
        let lands_inside =
            is_inside && indices.len() == 1 && touch.size.is_some_and(|size| size > 0);
        for index in indices {
            let narrow = b.resize(Opcode::SExt, index.operand.value(), b.types().int(index.bits));
            pointer = match u64::try_from(index.stride) {
                Ok(stride) => {
                    let unit = if stride == 1 {
                        b.types().byte()
                    } else {
                        b.types().byte().array_of(stride)
                    };
                    b.gep(unit, pointer, &[narrow], in_bounds(lands_inside))
                }
                Err(_) => b.byte_gep(
                    pointer,
                    b.mul(narrow, narrow.ty().int(index.stride)),
                    Flags::empty(),
                ),
            };
        }
        touch.operand.set(b.cast(Opcode::AddrSpaceCast, pointer, touch.operand.value().ty()));

        let known =
            if indices.is_empty() { alignment_at(new.alignment(), offset as u64) } else { 1 };
        let lowered = |claimed: u64| claimed.min(new.alignment());
        if let Some(call) = inst.as_call() {
            let operand = touch.operand.index();
            call.reset_argument(operand, lowered(call.argument_alignment(operand)).max(known));
        } else if let Some(access) = inst.as_access() {
            access.set_alignment(lowered(access.alignment()).max(known));
        } else if let Some(beyond) = merges::beyond(&self.slot, layout, inst) {
            beyond.accesses.iter().for_each(|each| each.set_alignment(lowered(each.alignment())));
            beyond.pointers.iter().for_each(|each| each.set_flags(Flags::empty()));
        }
        if !is_merge {
            inst.drop_metadata("invariant.group");
        }
        if touch.writes() && !self.variables.is_empty() {
            inst.drop_metadata("DIAssignID");
        }
    }

    /// Erases the old object, and adds those that hold its bytes to `remaining`.
    pub fn finish(self, cx: &Context, remaining: &mut Vec<Alloca>) {
        if self.outcome == Outcome::Mirrored {
            return remaining.push(self.slot.alloca);
        }
        remaining.extend(self.new_objects());
        self.variables.erase();
        self.slot.erase(cx);
    }
}

fn moves_within(slot: &Slot) -> FxHashSet<Inst> {
    let copies = |kind| slot.touches.iter().filter(move |t| t.kind == kind).map(|t| t.inst);
    let inwards: FxHashSet<Inst> = copies(Kind::CopyIn).collect();
    copies(Kind::CopyOut).filter(|copy| inwards.contains(copy)).collect()
}

fn report(cx: &Context, plan: &Plan) {
    if !cx.wants_remarks() {
        return;
    }
    let registers = plan.pieces.iter().filter(|piece| piece.register.is_some()).count();
    let kept = plan.pieces.iter().filter(|piece| piece.register.is_none());
    let kept: u64 = kept.map(|piece| piece.bytes.end - piece.bytes.start).sum();
    let held = format!("{registers} register{}", if registers == 1 { "" } else { "s" });
    let is_indexed = plan.slot.touches.iter().any(is_loose);
    let (name, text) = match plan.outcome {
        Outcome::Mirrored => ("Forwarded", format!("stays in memory, but is read from {held}")),
        _ if plan.pieces.is_empty() => ("Removed", "is never both written and read".into()),
        Outcome::Scalar => ("Promoted", "is kept in a register".into()),
        Outcome::Held => ("HeldCopy", format!("is copied through {held}")),
        Outcome::Split if kept == 0 => ("Split", format!("is split into {held}")),
        Outcome::Split => (
            if is_indexed { "SplitBesideArray" } else { "SplitInPart" },
            format!("is split into {held} and {kept} bytes of memory"),
        ),
    };
    let located = plan
        .slot
        .touches
        .iter()
        .rev()
        .map(|touch| touch.inst)
        .find(|inst| inst.location().is_some());
    let place = located.unwrap_or(*plan.slot.alloca);
    cx.remark(name, place, || format!("{} {text}", describe(cx, plan.slot.alloca)));
}
