//! Reading and writing byte ranges of a value, as loads and stores would in memory.
//!
//! Memory is poison byte by byte, a vector lane by lane, and a scalar as a whole. So whatever is
//! merged into one lane or scalar is frozen first, or one part's poison would spread to the others.

use num_integer::Integer;

use crate::llvm::{Builder, Layout, Opcode, Type, TypeKind, Value};

/// Whether a value of this type is nothing but its bytes, so that it can be cut up and rebuilt.
/// `i1`, `<4 x i1>`, aggregates and non-integral pointers are not.
pub fn has_plain_bytes(layout: Layout, ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Int(bits) => bits % 8 == 0,
        TypeKind::Float => true,
        TypeKind::Pointer(_) => {
            !layout.is_non_integral(ty) && layout.bits(ty).is_some_and(|bits| bits % 8 == 0)
        }
        TypeKind::Vector(lane, _) => has_plain_bytes(layout, lane),
        _ => false,
    }
}

/// Whether [`Splicer::convert`] can give what a load of `to` would read after a store of `from`.
pub fn can_convert(layout: Layout, from: Type, to: Type) -> bool {
    let has_bits = |ty: Type| ty.is_int() || has_plain_bytes(layout, ty);
    from == to
        || (has_bits(from) && has_bits(to) && layout.store_size(from) == layout.store_size(to))
}

/// Builds the conversions. Offsets are in bytes, in memory's order. A value that is cut or merged,
/// and its parts, have [plain bytes](has_plain_bytes), but for whole lanes of a vector.
#[derive(Clone, Copy)]
pub struct Splicer<'a> {
    pub b: &'a Builder,
    pub layout: Layout,
}

impl Splicer<'_> {
    fn size(self, ty: Type) -> u64 {
        self.layout.store_size(ty).expect("only values of a fixed size are spliced")
    }

    /// The integer type of this many bytes.
    pub fn int(self, bytes: u64) -> Type {
        self.b.types().int(8 * bytes as u32)
    }

    /// The coarsest integer vector in which these bytes are whole lanes, the first, and how many.
    fn finer_lanes(self, vector: Type, offset: u64, size: u64) -> (Type, u32, u32) {
        let each = self.size(vector.scalar()).gcd(&offset).gcd(&size);
        let lanes = |bytes| (bytes / each) as u32;
        (self.int(each).vector_of(lanes(self.size(vector))), lanes(offset), lanes(size))
    }

    /// Integers in the place of pointers, which no `bitcast` takes.
    fn without_pointers(self, ty: Type) -> Type {
        match ty.kind() {
            TypeKind::Pointer(_) => self.int(self.size(ty)),
            TypeKind::Vector(lane, lanes) => self.without_pointers(lane).vector_of(lanes),
            _ => ty,
        }
    }

    /// The same bytes as another type. See [`can_convert`].
    pub fn convert(self, value: Value, to: Type) -> Value {
        let (b, from) = (self.b, value.ty());
        if from == to {
            return value;
        } else if value.is_undef_or_poison() {
            return if value.is_poison() { to.poison() } else { to.undef() };
        } else if from.scalar() == to {
            return self.extract_lanes(value, 0, 1);
        } else if from == to.scalar() {
            return b.insert_element(to.poison(), value, self.int(4).int(0));
        }
        let padded = |ty: Type| if ty.is_int() { self.int(self.size(ty)) } else { ty };
        let bits = b.cast(Opcode::ZExt, value, padded(from));
        let bits = b.cast(Opcode::PtrToInt, bits, self.without_pointers(padded(from)));
        let bits = b.cast(Opcode::BitCast, bits, self.without_pointers(padded(to)));
        b.cast(Opcode::Trunc, b.cast(Opcode::IntToPtr, bits, padded(to)), to)
    }

    /// Like [`Splicer::convert`], for a result of which parts will be read.
    pub fn convert_keeping_lanes(self, value: Value, to: Type) -> Value {
        let from = value.ty();
        let merges_lanes = from != to
            && from.is_vector()
            && !self.size(from.scalar()).is_multiple_of(self.size(to.scalar()));
        self.convert(if merges_lanes { self.freeze(value) } else { value }, to)
    }

    /// Freezes a value, unless it plainly is no poison.
    pub fn freeze(self, value: Value) -> Value {
        if value.is_undef_or_poison() {
            value.ty().zero()
        } else if value.opcode() == Opcode::Freeze || value.is_zero() || value.as_i128().is_some() {
            value
        } else {
            self.b.freeze(value)
        }
    }

    /// The first lane and the number of lanes, if these bytes are whole lanes of a vector.
    fn lanes(self, ty: Type, offset: u64, size: u64) -> Option<(u32, u32)> {
        let TypeKind::Vector(lane, _) = ty.kind() else { return None };
        let each = self.size(lane);
        (offset.is_multiple_of(each) && size.is_multiple_of(each))
            .then_some(((offset / each) as u32, (size / each) as u32))
    }

    /// How many bits lie below these bytes in an integer of type `whole`.
    fn shift(self, whole: Type, offset: u64, size: u64) -> u64 {
        8 * if self.layout.is_big_endian() { self.size(whole) - size - offset } else { offset }
    }

    fn shifted(self, opcode: Opcode, value: Value, bits: u64) -> Value {
        if bits == 0 { value } else { self.b.binary(opcode, value, value.ty().int(bits)) }
    }

    fn extract_lanes(self, vector: Value, first: u32, count: u32) -> Value {
        if count == 1 {
            return self.b.extract_element(vector, self.int(4).int(first));
        }
        let mask: Vec<_> = (first as i32..(first + count) as i32).collect();
        self.b.shuffle(vector, vector.ty().poison(), &mask)
    }

    /// What a load of `ty` at `offset` would read from `whole`.
    pub fn extract(self, whole: Value, offset: u64, ty: Type) -> Value {
        let from = whole.ty();
        if from == ty || whole.is_undef_or_poison() || self.size(from) == self.size(ty) {
            return self.convert(whole, ty);
        }
        let size = self.size(ty);
        let part = if let Some((first, count)) = self.lanes(from, offset, size) {
            self.extract_lanes(whole, first, count)
        } else if from.is_vector() {
            let (finer, first, count) = self.finer_lanes(from, offset, size);
            self.extract_lanes(self.convert(whole, finer), first, count)
        } else {
            let bits = self.convert(whole, self.int(self.size(from)));
            let low = self.shifted(Opcode::LShr, bits, self.shift(from, offset, size));
            self.b.cast(Opcode::Trunc, low, self.int(size))
        };
        self.convert(part, ty)
    }

    /// What `whole` would be after a store of `part` at `offset`.
    pub fn insert(self, whole: Value, offset: u64, part: Value) -> Value {
        let ty = whole.ty();
        if ty == part.ty() || self.size(ty) == self.size(part.ty()) {
            return self.convert_keeping_lanes(part, ty);
        }
        let size = self.size(part.ty());
        if let Some((first, count)) = self.lanes(ty, offset, size) {
            return self.insert_lanes(whole, first, count, part);
        }
        let (whole, part) = (self.freeze(whole), self.freeze(part));
        if ty.is_vector() {
            let (finer, first, count) = self.finer_lanes(ty, offset, size);
            return self
                .convert(self.insert_lanes(self.convert(whole, finer), first, count, part), ty);
        }
        let int = self.int(self.size(ty));
        let placed = self.place(part, offset, int);
        if whole.is_zero() {
            return self.convert(placed, ty);
        }
        let others = self.b.not(self.place(self.int(size).int(-1), offset, int));
        self.convert(self.b.or(self.b.and(self.convert(whole, int), others), placed), ty)
    }

    /// An integer of type `int` that has `part` at `offset`, and zeros elsewhere.
    fn place(self, part: Value, offset: u64, int: Type) -> Value {
        let size = self.size(part.ty());
        let wide = self.b.cast(Opcode::ZExt, self.convert(part, self.int(size)), int);
        self.shifted(Opcode::Shl, wide, self.shift(int, offset, size))
    }

    fn insert_lanes(self, vector: Value, first: u32, count: u32, part: Value) -> Value {
        let TypeKind::Vector(lane, all) = vector.ty().kind() else { unreachable!("it has lanes") };
        if count == 1 {
            let part = self.convert_keeping_lanes(part, lane);
            return self.b.insert_element(vector, part, self.int(4).int(first));
        }
        let part = self.convert_keeping_lanes(part, lane.vector_of(count));
        let mask = |new: &dyn Fn(u32) -> i32, old: &dyn Fn(u32) -> i32| -> Vec<i32> {
            let pick = |at| if (first..first + count).contains(&at) { new(at) } else { old(at) };
            (0..all).map(pick).collect()
        };
        let spread = mask(&|at| (at - first) as i32, &|_| -1);
        let wide = self.b.shuffle(part, part.ty().poison(), &spread);
        if vector.is_poison() {
            return wide;
        }
        self.b.shuffle(vector, wide, &mask(&|at| (all + at) as i32, &|at| at as i32))
    }

    /// Lays vectors with one type of lane end to end, in a balanced tree of shuffles.
    pub fn concatenate(self, mut parts: Vec<Value>) -> Value {
        let pair = |pair: &[Value]| {
            let &[left, right] = pair else { return pair[0] };
            let [one, other] = [left, right].map(|side| side.ty().lanes() as i32);
            let widest = one.max(other);
            let widen = |side: Value, lanes| {
                let mask: Vec<_> = (0..widest).map(|at| if at < lanes { at } else { -1 }).collect();
                if lanes == widest { side } else { self.b.shuffle(side, side.ty().poison(), &mask) }
            };
            let mask: Vec<_> = (0..one).chain(widest..widest + other).collect();
            self.b.shuffle(widen(left, one), widen(right, other), &mask)
        };
        while parts.len() > 1 {
            parts = parts.chunks(2).map(pair).collect();
        }
        parts[0]
    }

    /// What a load of `ty` would read after stores of these parts, which don't overlap.
    pub fn join(self, parts: &[(u64, Value)], ty: Type) -> Value {
        let defined = parts.iter().filter(|(_, part)| !part.is_undef_or_poison());
        if ty.is_vector() {
            let is_covered = defined.clone().map(|(_, part)| self.size(part.ty())).sum::<u64>();
            let start = if is_covered == self.size(ty) { ty.poison() } else { ty.undef() };
            return defined.fold(start, |whole, &(offset, part)| self.insert(whole, offset, part));
        }
        // A scalar load is poison if any byte is, so nothing needs freezing.
        let int = self.int(self.size(ty));
        let placed = defined.map(|&(offset, part)| self.place(part, offset, int));
        let bits = placed.reduce(|low, high| self.b.or(low, high));
        bits.map_or_else(|| ty.undef(), |bits| self.convert(bits, ty))
    }

    /// What a load of `ty` would read after a `memset` to `byte`. Only a zero fills a type
    /// without plain bytes.
    pub fn fill(self, byte: Value, ty: Type) -> Value {
        if byte.is_zero() {
            return ty.zero();
        } else if let TypeKind::Vector(lane, lanes) = ty.kind() {
            return self.b.splat(self.fill(byte, lane), lanes);
        }
        let int = self.int(self.size(ty));
        let mut bits = self.b.cast(Opcode::ZExt, byte, int);
        if int != byte.ty() {
            bits = self.b.mul(bits, self.b.binary(Opcode::UDiv, int.int(-1), int.int(255)));
        }
        self.convert(bits, ty)
    }
}
