//! A GEP as its base plus a linear offset in bytes.

use smallvec::SmallVec;

use crate::llvm::{Gep, Layout, TypeKind, Value};

/// `base + constant + Σ stride * index`, modulo 2 to the `index_bits`.
#[derive(Clone, Debug)]
pub struct Address {
    pub base: Value,
    /// The width of the arithmetic, at most 64. Each index is sign-extended or truncated to it.
    pub index_bits: u32,
    /// Wrapped to `index_bits`, and read as signed.
    pub constant: i64,
    pub terms: SmallVec<[Term; 2]>,
}

/// An index that is known only at run time.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub index: Value,
    /// In bytes, and never 0.
    pub stride: i64,
}

/// What one index of a GEP adds.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// Wrapped to the index width, and read as signed.
    Constant(i64),
    Variable(Term),
}

impl Address {
    /// `None` for a GEP on vectors of pointers or scalable types, or with indices over 64 bits.
    pub fn of(gep: Gep, layout: Layout) -> Option<Address> {
        let index_bits = layout.index_bits(gep.ty());
        let mut address =
            Address { base: gep.base(), index_bits, constant: 0, terms: SmallVec::new() };
        for step in steps(gep, layout)? {
            match step {
                Step::Constant(bytes) => {
                    address.constant = wrap(address.constant.wrapping_add(bytes), index_bits);
                }
                Step::Variable(term) => address.terms.push(term),
            }
        }
        Some(address)
    }
}

/// One step for each index, in order. `None` as for [`Address::of`].
pub fn steps(gep: Gep, layout: Layout) -> Option<SmallVec<[Step; 4]>> {
    let bits = layout.index_bits(gep.ty());
    if bits > 64 || !gep.ty().is_pointer() {
        return None;
    }
    let mut ty = gep.source_type();
    let mut steps = SmallVec::new();
    for (position, index) in gep.indices().enumerate() {
        if position > 0 {
            ty = match ty.kind() {
                TypeKind::Array(element, _) => element,
                // Lanes are packed, so only those without padding have an array's stride.
                TypeKind::Vector(lane, _)
                    if layout.bits(lane)? == 8 * layout.alloc_size(lane)? =>
                {
                    lane
                }
                TypeKind::Struct => {
                    let field = index.as_u64()? as usize;
                    steps.push(Step::Constant(wrap(layout.field_offset(ty, field)? as i64, bits)));
                    ty = ty.field(field);
                    continue;
                }
                _ => return None,
            };
        }
        let stride = wrap(layout.alloc_size(ty)? as i64, bits);
        steps.push(match index.as_i64() {
            Some(count) => Step::Constant(wrap(count.wrapping_mul(stride), bits)),
            None if stride == 0 => Step::Constant(0),
            None => Step::Variable(Term { index, stride }),
        });
    }
    Some(steps)
}

/// The low `bits` of a number, read as signed.
pub fn wrap(number: i64, bits: u32) -> i64 {
    number << (64 - bits) >> (64 - bits)
}
