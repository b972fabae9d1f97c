//! Reading, writing, filling and copying bytes, wherever they live.

use std::ops::Range;

use num_integer::Integer;
use smallvec::{SmallVec, smallvec};

use super::Rewriter;
use super::object::{Cell, Home, Object};
use crate::llvm::{Access, Flags, Inst, Opcode, Type, TypeKind, Value};
use crate::slots::{Touch, alignment_at, can_convert, has_plain_bytes};
use crate::ssa::Variable;

/// Where the instruction that is being rewritten reads or writes. Offsets count from there.
#[derive(Clone, Copy)]
pub enum Site<'a> {
    Object(&'a Object, u64),
    Memory(Address),
}

/// `offset` bytes past a pointer with this alignment.
#[derive(Clone, Copy)]
pub struct Address {
    pub pointer: Value,
    alignment: u64,
    pub offset: u64,
}

impl Address {
    pub fn plus(self, bytes: u64) -> Self {
        Address { offset: self.offset + bytes, ..self }
    }
}

/// A run of bytes with one home.
struct Stretch<'a> {
    /// Where it starts, from the site.
    at: u64,
    size: u64,
    lies: Lies<'a>,
}

#[derive(Clone, Copy)]
enum Lies<'a> {
    /// At this offset in a register.
    Held(Register<'a>, u64),
    Memory(Address),
}

#[derive(Clone, Copy)]
struct Register<'a> {
    object: &'a Object,
    cell: &'a Cell,
    variable: Variable,
    ty: Type,
    is_read: bool,
    grain: u64,
}

impl<'a> Site<'a> {
    pub fn of(object: &'a Object, touch: &Touch) -> Self {
        Site::Object(object, touch.offset as u64)
    }

    pub fn accessed_by(access: Access) -> Self {
        Site::Memory(Address {
            pointer: access.pointer(),
            alignment: access.alignment(),
            offset: 0,
        })
    }

    pub fn argument(call: Inst, index: usize) -> Self {
        let alignment = call.as_call().map_or(1, |call| call.argument_alignment(index));
        Site::Memory(Address { pointer: call.operand(index), alignment, offset: 0 })
    }

    /// In order. Bytes that have no home are left out.
    fn stretches(self, at: u64, size: u64) -> SmallVec<[Stretch<'a>; 2]> {
        let (object, base) = match self {
            Site::Object(object, base) => (object, base),
            Site::Memory(address) => {
                return smallvec![Stretch {
                    at,
                    size,
                    lies: Lies::Memory(Address { offset: at, ..address })
                }];
            }
        };
        let bytes: Range<u64> = base + at..base + at + size;
        let stretch = |cell: &'a Cell| {
            let (start, end) = (bytes.start.max(cell.bytes.start), bytes.end.min(cell.bytes.end));
            let offset = start - cell.bytes.start;
            let lies = match cell.home {
                Home::Register { variable, ty, is_read, grain } => {
                    Lies::Held(Register { object, cell, variable, ty, is_read, grain }, offset)
                }
                Home::Memory(alloca) => Lies::Memory(Address {
                    pointer: alloca.value(),
                    alignment: alloca.alignment(),
                    offset,
                }),
            };
            Stretch { at: start - base, size: end - start, lies }
        };
        object.cells_in(&bytes).iter().map(stretch).collect()
    }
}

impl Stretch<'_> {
    fn is_whole_register(&self) -> bool {
        matches!(self.lies, Lies::Held(Register { cell, .. }, _) if cell.bytes.end - cell.bytes.start == self.size)
    }
}

impl Rewriter<'_> {
    fn size(&self, ty: Type) -> u64 {
        self.layout.store_size(ty).expect("a scalable value is never a part")
    }

    /// The type that holds a stretch with the least conversion.
    fn natural_type(&self, stretch: &Stretch) -> Type {
        if let Lies::Held(Register { ty, .. }, offset) = stretch.lies {
            if stretch.is_whole_register() {
                return ty;
            } else if let TypeKind::Vector(lane, _) = ty.kind() {
                let each = self.size(lane);
                match (offset % each + stretch.size % each, stretch.size / each) {
                    (0, 1) => return lane,
                    (0, lanes) => return lane.vector_of(lanes as u32),
                    _ => return self.b.types().byte().vector_of(stretch.size as u32),
                }
            }
        }
        self.splicer().int(stretch.size)
    }

    /// Like [`Self::natural_type`], with lanes no coarser than `grain`, to keep their poison apart.
    fn copied_type(&self, stretch: &Stretch, grain: u64) -> Type {
        let (ty, grain) = (self.natural_type(stretch), grain.gcd(&stretch.size));
        let can_be_cut = has_plain_bytes(self.layout, ty) && !ty.scalar().is_pointer();
        if can_be_cut && grain < self.size(ty.scalar()) {
            return self.splicer().int(grain).vector_of((stretch.size / grain) as u32);
        }
        ty
    }

    /// With its alignment.
    pub fn pointer(&self, Address { pointer, alignment, offset }: Address) -> (Value, u64) {
        let index = || self.layout.index_type(pointer.ty()).int(offset);
        let moved =
            if offset == 0 { pointer } else { self.b.byte_gep(pointer, index(), Flags::IN_BOUNDS) };
        (moved, alignment_at(alignment, offset))
    }

    /// What a load of `ty` would read.
    pub fn read(&mut self, from: Site, at: u64, ty: Type) -> Value {
        let size = self.size(ty);
        let overruns =
            matches!(from, Site::Object(object, base) if Some(base + at + size) > object.slot.size);
        if overruns && !can_convert(self.layout, self.splicer().int(size), ty) {
            return ty.undef();
        }
        self.gather(from, at, ty, false)
    }

    /// With `is_copied`, the poison of one part does not spread to the others.
    fn gather(&mut self, from: Site, at: u64, ty: Type, is_copied: bool) -> Value {
        let size = self.size(ty);
        let stretches = from.stretches(at, size);
        match &stretches[..] {
            [] => return ty.undef(),
            [only] if only.size == size => return self.read_stretch(only, ty),
            _ => {}
        }
        let mut parts = Vec::with_capacity(stretches.len());
        for stretch in &stretches {
            let part = self.read_stretch(stretch, self.natural_type(stretch));
            let freezes =
                is_copied && stretches.len() > 1 && !ty.is_vector() && !part.is_undef_or_poison();
            parts.push((stretch.at - at, if freezes { self.splicer().freeze(part) } else { part }));
        }
        let value = self.splicer().join(&parts, ty);
        if ty.is_int() && !value.is_constant() {
            self.joined.insert(value, parts);
        }
        value
    }

    fn read_stretch(&mut self, stretch: &Stretch, ty: Type) -> Value {
        let value = match stretch.lies {
            Lies::Held(register, offset) => {
                let whole = self.ssa.read(register.variable, self.block);
                if whole.ty() == ty {
                    return whole;
                }
                self.splicer().extract(whole, offset, ty)
            }
            Lies::Memory(address) => {
                let (pointer, alignment) = self.pointer(address);
                let load = self.b.load(ty, pointer, alignment);
                load.inherit_access_metadata(self.origin, stretch.at);
                load.value()
            }
        };
        self.spare.push(value);
        value
    }

    /// Does what a store of `value` would.
    pub fn write(&mut self, to: Site, at: u64, value: Value) {
        let size = self.size(value.ty());
        for stretch in to.stretches(at, size) {
            let part = if stretch.size == size {
                value
            } else {
                self.part_of(value, stretch.at - at, self.natural_type(&stretch))
            };
            self.write_stretch(&stretch, part);
        }
    }

    fn write_stretch(&mut self, stretch: &Stretch, part: Value) {
        match stretch.lies {
            Lies::Held(Register { object, cell, variable, ty, .. }, offset) => {
                let value = if stretch.is_whole_register() {
                    self.splicer().convert_keeping_lanes(part, ty)
                } else if part.is_undef_or_poison() {
                    return;
                } else {
                    let old = self.ssa.read(variable, self.block);
                    self.insert(old, offset, part)
                };
                self.ssa.write(variable, self.block, value);
                object.variables.assign(&cell.bytes, value, self.origin);
                self.spare.push(value);
            }
            Lies::Memory(_) if part.is_undef_or_poison() => {}
            Lies::Memory(address) => {
                let (pointer, alignment) = self.pointer(address);
                let store = self.b.store(part, pointer, alignment);
                store.inherit_access_metadata(self.origin, stretch.at);
            }
        }
    }

    /// Shorter vectors that fill a vector are put together at once, not one after another.
    fn insert(&mut self, old: Value, offset: u64, part: Value) -> Value {
        let (ty, size) = (old.ty(), self.size(part.ty()));
        let is_tile = ty.is_vector() && part.ty().is_vector() && part.ty().scalar() == ty.scalar();
        if !is_tile || !offset.is_multiple_of(self.size(ty.scalar())) {
            return self.splicer().insert(old, offset, part);
        }
        let mut tiles = self.tiles.remove(&old).unwrap_or_default();
        tiles.retain(|&(at, tile)| at + self.size(tile.ty()) <= offset || offset + size <= at);
        tiles.push((offset, part));
        if tiles.iter().map(|(_, tile)| self.size(tile.ty())).sum::<u64>() == self.size(ty) {
            tiles.sort_unstable_by_key(|&(at, _)| at);
            return self.splicer().concatenate(tiles.into_iter().map(|(_, tile)| tile).collect());
        }
        let new = self.splicer().insert(old, offset, part);
        if !new.is_constant() {
            self.tiles.insert(new, tiles);
        }
        new
    }

    pub fn fill(&mut self, to: Site, size: u64) {
        let byte = self.origin.operand(1);
        for stretch in to.stretches(0, size) {
            if let Lies::Memory(address) = stretch.lies {
                self.repeat(&stretch, &[address]);
            } else {
                let value = self.splicer().fill(byte, self.natural_type(&stretch));
                self.write_stretch(&stretch, value);
            }
        }
    }

    pub fn copy(&mut self, to: Site, from: Site, size: u64) {
        let is_backwards = matches!((to, from), (Site::Object(one, target), Site::Object(other, source)) if std::ptr::eq(one, other) && target > source);
        let ordered = |mut stretches: SmallVec<[_; 2]>| {
            if is_backwards {
                stretches.reverse();
            }
            stretches
        };
        for target in ordered(to.stretches(0, size)) {
            let address = match target.lies {
                Lies::Memory(address) => address,
                Lies::Held(Register { is_read, grain, .. }, offset) => {
                    let ty = self.copied_type(&target, grain.gcd(&offset));
                    let is_free = matches!(from, Site::Object(..));
                    let value = if is_read || is_free {
                        self.gather(from, target.at, ty, true)
                    } else {
                        ty.undef()
                    };
                    if let (Site::Memory(source), Some(load)) = (from, value.as_inst()) {
                        self.sources.add(value, load, source.plus(target.at), target.size);
                    }
                    self.write_stretch(&target, value);
                    continue;
                }
            };
            let sources = ordered(from.stretches(target.at, target.size));
            self.copy_out(address, target.at, &sources, matches!(to, Site::Memory(_)));
        }
    }

    /// Copies stretches to memory. `to` is where the one at `start` would go. `is_outside` unless
    /// that is in one of the new objects.
    fn copy_out(&mut self, to: Address, start: u64, sources: &[Stretch], is_outside: bool) {
        let bytes = |source: &Stretch| source.at - start..source.at - start + source.size;
        let mut parts = Vec::with_capacity(sources.len());
        for source in sources {
            let holder = match source.lies {
                Lies::Held(..) => self.read_stretch(source, self.natural_type(source)),
                Lies::Memory(Address { pointer, offset: 0, .. }) => pointer,
                Lies::Memory(Address { pointer, .. }) => pointer.ty().poison(),
            };
            parts.push((bytes(source), holder));
        }
        if is_outside {
            self.relay(to, &mut parts);
        }
        let mut parts = parts.into_iter().peekable();
        for source in sources {
            let Some((own, value)) = parts.next_if(|part| part.0 == bytes(source)) else {
                continue;
            };
            let to = to.plus(own.start);
            match source.lies {
                Lies::Memory(from) => {
                    let call = self.repeat(source, &[to, from]);
                    if !is_outside && to.offset == 0 {
                        self.sources.add(to.pointer, call, from, source.size);
                    }
                }
                _ => self.write_stretch(&Stretch { lies: Lies::Memory(to), ..*source }, value),
            }
        }
    }

    /// Repeats the fill or copy that is being rewritten for one stretch, at these addresses.
    fn repeat(&mut self, stretch: &Stretch, addresses: &[Address]) -> Inst {
        let origin = self.origin;
        let pointers: SmallVec<[_; 2]> = (addresses.iter().zip(origin.operands()))
            .map(|(&address, old)| {
                let (pointer, alignment) = self.pointer(address);
                (self.b.cast(Opcode::AddrSpaceCast, pointer, old.ty()), alignment)
            })
            .collect();
        let call = self.b.copy(origin).as_call().expect("it is an intrinsic");
        for (index, (pointer, alignment)) in pointers.into_iter().enumerate() {
            call.set_operand(index, pointer);
            call.reset_argument(index, alignment);
        }
        call.set_operand(2, origin.operand(2).ty().int(stretch.size));
        call.inherit_access_metadata(origin, stretch.at);
        *call
    }
}
