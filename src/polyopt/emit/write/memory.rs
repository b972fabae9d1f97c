//! Addresses, loads and stores.
//!
//! Lanes are left out by masked accesses. A whole access is left out by sending it to a *sink* on
//! the stack, which needs no branch.

use super::Writer;
use super::cells::{Cell, Mask};
use super::forms::Pure;
use crate::llvm::{Flags, Inst, Type, Value};
use crate::polyopt::emit::code::{Array, Home, Walk};
use crate::scop::{Affine, ArrayId};

/// Enough for any vector not to straddle cache lines.
pub const LINE: u64 = 64;

impl Writer<'_> {
    pub(super) fn type_of(&mut self, cell: &Cell) -> Type {
        let array = &self.program.arrays[cell.array];
        self.widest_vector = self.widest_vector.max(8 * array.bytes as u64 * u64::from(cell.lanes));
        if cell.lanes == 1 { array.element } else { array.element.vector_of(cell.lanes) }
    }

    pub(super) fn offset(&mut self, pointer: Value, bytes: Value) -> Value {
        if bytes.is_zero() {
            return pointer;
        }
        self.once(Pure::Offset(pointer, bytes), |w| w.b.byte_gep(pointer, bytes, Flags::empty()))
    }

    /// Where an array, or its table of rows, starts.
    pub(super) fn origin(&mut self, id: ArrayId) -> Value {
        let Array { home, element, alignment, .. } = self.program.arrays[id];
        let (base, offset) = match home {
            Home::Memory { base, offset } | Home::Rows { table: base, offset } => {
                (self.invariant(base), offset)
            }
            Home::Packed(offset) => {
                let bytes = self.cx.types().byte().array_of(self.packed_bytes as u64);
                (self.home(None, bytes, LINE), offset)
            }
            Home::Copies(1) => (self.home(Some(id), element, alignment), 0),
            Home::Copies(count) => (self.home(Some(id), element.array_of(count.into()), LINE), 0),
        };
        self.offset(base, self.index.int(offset))
    }

    fn home(&mut self, array: Option<ArrayId>, ty: Type, alignment: u64) -> Value {
        if let Some(&home) = self.homes.get(&array) {
            return home;
        }
        let home = self.stack_object(ty, alignment);
        self.variables.push(home);
        self.homes.insert(array, *home);
        *home
    }

    /// The address of one lane's cell. It need only be right where `condition` holds.
    pub(super) fn address(&mut self, cell: &Cell, lane: u32, condition: Option<Value>) -> Value {
        if let Some(pointers) = cell.pointer {
            return self.lane(pointers, lane);
        }
        let array = &self.program.arrays[cell.array];
        let mut pointer = self.origin(cell.array);
        // What sets copies and lanes apart comes last, so that they share the rest.
        let mut apart = self.index.zero();
        for (dimension, subscript) in cell.subscripts.iter().enumerate() {
            let stride = self.polynomial(&array.strides[dimension]);
            let shared = self.affine(&Affine { constant: 0, ..subscript.clone() });
            let shared = self.wrapping_mul(shared, stride);
            pointer = self.offset(pointer, shared);
            let own = subscript.constant.wrapping_add(i64::from(lane) * cell.steps[dimension]);
            let own = self.wrapping_mul(self.index.int(own), stride);
            if dimension == 0 && matches!(array.home, Home::Rows { .. }) {
                let entry = self.offset(pointer, own);
                pointer = self.row(entry, condition);
            } else if dimension + 1 < cell.subscripts.len() {
                apart = self.wrapping_add(apart, own);
            } else {
                pointer = self.offset(pointer, std::mem::replace(&mut apart, self.index.zero()));
                pointer = self.offset(pointer, own);
            }
        }
        pointer
    }

    /// Loads an entry of a table of rows, which nothing writes.
    pub(super) fn row(&mut self, entry: Value, condition: Option<Value>) -> Value {
        self.once(Pure::Row(entry, condition), |w| {
            let entry = w.unless_sunk(condition, entry, entry.ty());
            w.b.load(entry.ty(), entry, 1).value()
        })
    }

    pub(super) fn unless_sunk(
        &mut self,
        condition: Option<Value>,
        pointer: Value,
        ty: Type,
    ) -> Value {
        let Some(condition) = condition else { return pointer };
        if !self.sinks.contains_key(&ty) {
            let sink = self.stack_object(ty, LINE);
            self.variables.push(sink);
            self.sinks.insert(ty, *sink);
        }
        self.b.select(condition, pointer, self.sinks[&ty])
    }

    /// Loads a value of any type from where one lane's cell is.
    pub(super) fn load_at(&mut self, cell: &Cell, lane: u32, on: Option<Value>, ty: Type) -> Inst {
        let pointer = self.address(cell, lane, on);
        let pointer = self.unless_sunk(on, pointer, ty);
        *self.b.load(ty, pointer, self.alignment(cell))
    }

    pub(super) fn store_at(
        &mut self,
        cell: &Cell,
        lane: u32,
        on: Option<Value>,
        value: Value,
    ) -> Inst {
        let pointer = self.address(cell, lane, on);
        let pointer = self.unless_sunk(on, pointer, value.ty());
        *self.b.store(value, pointer, self.alignment(cell))
    }

    /// A hint, which neither faults nor changes memory.
    pub(super) fn prefetch(&mut self, cell: &Cell, lane: u32) {
        let (pointer, types) = (self.address(cell, lane, None), self.cx.types());
        let [reads, stays, is_data] = [0, 3, 1].map(|number| types.int(32).int(number));
        self.b.intrinsic("llvm.prefetch", types.void(), &[pointer, reads, stays, is_data]);
    }

    fn alignment(&self, cell: &Cell) -> u64 {
        self.program.arrays[cell.array].alignment.min(LINE)
    }

    pub(super) fn walk(&self, cell: &Cell) -> Walk {
        match cell.pointer {
            _ if cell.lanes == 1 => Walk::Still,
            Some(_) => Walk::Strided,
            None => self.program.arrays[cell.array].walk(cell.steps.iter().copied()),
        }
    }

    /// The part of a mask that an access to memory needs. Copies of a scalar are there to be read.
    fn needed(&self, cell: &Cell, mask: Mask) -> Mask {
        if !matches!(self.program.arrays[cell.array].home, Home::Copies(_)) {
            return mask;
        }
        let exists = cell.subscripts.iter().all(|each| each.terms.is_empty()) && cell.lanes > 1;
        Mask { whole: mask.whole.filter(|_| !exists && !cell.subscripts.is_empty()), lanes: None }
    }

    pub(super) fn load(&mut self, cell: &Cell, mask: Mask, source: Option<Inst>) -> Value {
        let (ty, mask) = (self.type_of(cell), self.needed(cell, mask));
        match self.walk(cell) {
            Walk::Still => {
                let on = self.any(mask);
                let access = self.load_at(cell, 0, on, ty);
                self.like(access, cell, source)
            }
            Walk::Strided => self.gather(cell.lanes, |w, lane| {
                let on = w.has_lane(mask, lane);
                let access = w.load_at(cell, lane, on, ty.scalar());
                w.like(access, cell, source)
            }),
            Walk::Dense(step) => {
                let lowest = if step > 0 { 0 } else { cell.lanes - 1 };
                let load = match mask.lanes {
                    None => self.load_at(cell, lowest, mask.whole, ty),
                    Some(lanes) => {
                        let pointer = self.masked_address(cell, lowest, mask, ty);
                        let lanes = self.in_order(lanes, cell.lanes, step);
                        self.b.masked_load(ty, pointer, self.alignment(cell), lanes)
                    }
                };
                self.in_order(self.like(load, cell, source), cell.lanes, step)
            }
        }
    }

    pub(super) fn store(
        &mut self,
        cell: &Cell,
        wanted: Mask,
        mut value: Value,
        source: Option<Inst>,
    ) {
        let (ty, mask) = (self.type_of(cell), self.needed(cell, wanted));
        if mask != wanted {
            let old = self.load(cell, mask, None);
            value = self.blend(wanted, value, old);
        }
        match self.walk(cell) {
            Walk::Still => {
                let on = self.any(mask);
                let access = self.store_at(cell, 0, on, value);
                self.like(access, cell, source);
            }
            Walk::Strided => {
                for lane in 0..cell.lanes {
                    let (on, value) = (self.has_lane(mask, lane), self.lane(value, lane));
                    let access = self.store_at(cell, lane, on, value);
                    self.like(access, cell, source);
                }
            }
            Walk::Dense(step) => {
                let lowest = if step > 0 { 0 } else { cell.lanes - 1 };
                let value = self.in_order(value, cell.lanes, step);
                let store = match mask.lanes {
                    None => self.store_at(cell, lowest, mask.whole, value),
                    Some(lanes) => {
                        let pointer = self.masked_address(cell, lowest, mask, ty);
                        let lanes = self.in_order(lanes, cell.lanes, step);
                        self.b.masked_store(value, pointer, self.alignment(cell), lanes)
                    }
                };
                self.like(store, cell, source);
            }
        }
    }

    fn masked_address(&mut self, cell: &Cell, lane: u32, mask: Mask, ty: Type) -> Value {
        let has_rows = matches!(self.program.arrays[cell.array].home, Home::Rows { .. });
        let on = if has_rows { self.any(mask) } else { None };
        let pointer = self.address(cell, lane, on);
        self.unless_sunk(mask.whole, pointer, ty)
    }

    /// Turns the order of lanes into that of memory, or back.
    fn in_order(&self, vector: Value, lanes: u32, step: i64) -> Value {
        if step > 0 {
            return vector;
        }
        self.b.shuffle(vector, vector, &(0..lanes as i32).rev().collect::<Vec<_>>())
    }

    /// Gives a new access to a cell the place and the type information of an old one.
    pub(super) fn like(&self, access: Inst, cell: &Cell, source: Option<Inst>) -> Value {
        let Some(source) = source else { return *access };
        if self.program.arrays[cell.array].has_one_type {
            access.copy_metadata(source, "tbaa");
        }
        if source.location().is_some() {
            access.set_location(source.location());
        }
        *access
    }
}
