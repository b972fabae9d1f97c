//! Types, and their sizes under a data layout.

use std::fmt;

use inkwell::context::ContextRef;
use inkwell::llvm_sys::{LLVMTypeKind::*, core::*, target::*};
use inkwell::types::AsTypeRef;

use super::handle::handle;

handle! {
    Type = "gp::Type"
}

handle! {
    /// A module's data layout.
    Layout = "gp::Layout"
}

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("types.h");
        type Type = crate::llvm::Type;
        type Layout = crate::llvm::Layout;

        fn type_int_bits(ty: Type) -> u32;
        fn type_is_float(ty: Type) -> bool;
        fn type_precision(ty: Type) -> i32;
        fn type_has_fixed_size(ty: Type) -> bool;
        fn type_is_lane(ty: Type) -> bool;
        fn type_printed(ty: Type) -> String;
        fn layout_bits(layout: Layout, ty: Type) -> u64;
        fn layout_index_bits(layout: Layout, pointer: Type) -> u32;
        fn layout_is_non_integral(layout: Layout, ty: Type) -> bool;
        fn layout_is_legal_int(layout: Layout, bits: u64) -> bool;
        fn layout_widest_legal_int(layout: Layout) -> u32;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    Void,
    /// An integer of this many bits.
    Int(u32),
    Float,
    /// A pointer into this address space.
    Pointer(u32),
    /// A vector with a fixed number of lanes.
    Vector(Type, u32),
    ScalableVector(Type),
    Array(Type, u64),
    Struct,
    /// A label, a token, metadata, a function or a target's own type.
    Other,
}

impl Type {
    pub fn kind(self) -> TypeKind {
        let raw = self.raw();
        let element = || Type::from_raw(unsafe { LLVMGetElementType(raw) });
        match unsafe { LLVMGetTypeKind(raw) } {
            LLVMVoidTypeKind => TypeKind::Void,
            LLVMIntegerTypeKind => TypeKind::Int(ffi::type_int_bits(self)),
            LLVMPointerTypeKind => TypeKind::Pointer(unsafe { LLVMGetPointerAddressSpace(raw) }),
            LLVMVectorTypeKind => TypeKind::Vector(element(), unsafe { LLVMGetVectorSize(raw) }),
            LLVMScalableVectorTypeKind => TypeKind::ScalableVector(element()),
            LLVMArrayTypeKind => TypeKind::Array(element(), unsafe { LLVMGetArrayLength2(raw) }),
            LLVMStructTypeKind => TypeKind::Struct,
            _ if self.is_float() => TypeKind::Float,
            _ => TypeKind::Other,
        }
    }

    /// The width of a scalar integer type.
    pub fn int_bits(self) -> Option<u32> {
        Some(ffi::type_int_bits(self)).filter(|&bits| bits != 0)
    }

    pub fn is_int(self) -> bool {
        self.int_bits().is_some()
    }

    pub fn is_float(self) -> bool {
        ffi::type_is_float(self)
    }

    /// The bits in the significand of a scalar IEEE type: 53 for `double`.
    pub fn precision(self) -> Option<u32> {
        self.is_float().then(|| ffi::type_precision(self).try_into().ok())?
    }

    pub fn is_void(self) -> bool {
        unsafe { LLVMGetTypeKind(self.raw()) == LLVMVoidTypeKind }
    }

    pub fn is_pointer(self) -> bool {
        unsafe { LLVMGetTypeKind(self.raw()) == LLVMPointerTypeKind }
    }

    /// Whether it is a vector, fixed or scalable.
    pub fn is_vector(self) -> bool {
        matches!(self.kind(), TypeKind::Vector(..) | TypeKind::ScalableVector(_))
    }

    pub fn is_aggregate(self) -> bool {
        matches!(unsafe { LLVMGetTypeKind(self.raw()) }, LLVMArrayTypeKind | LLVMStructTypeKind)
    }

    /// A vector's lane type; any other type itself.
    pub fn scalar(self) -> Type {
        match self.kind() {
            TypeKind::Vector(lane, _) | TypeKind::ScalableVector(lane) => lane,
            _ => self,
        }
    }

    /// A fixed vector's number of lanes; 1 for any other type.
    pub fn lanes(self) -> u32 {
        if let TypeKind::Vector(_, lanes) = self.kind() { lanes } else { 1 }
    }

    pub fn field_count(self) -> usize {
        assert!(self.kind() == TypeKind::Struct);
        unsafe { LLVMCountStructElementTypes(self.raw()) as usize }
    }

    pub fn field(self, index: usize) -> Type {
        assert!(index < self.field_count());
        Type::from_raw(unsafe { LLVMStructGetTypeAtIndex(self.raw(), index as u32) })
    }

    /// Whether a vector can have lanes of this type.
    pub fn can_be_lane(self) -> bool {
        ffi::type_is_lane(self)
    }

    pub fn vector_of(self, lanes: u32) -> Type {
        assert!(lanes > 0 && self.can_be_lane());
        Type::from_raw(unsafe { LLVMVectorType(self.raw(), lanes) })
    }

    pub fn array_of(self, length: u64) -> Type {
        Type::from_raw(unsafe { LLVMArrayType2(self.raw(), length) })
    }

    pub fn types(self) -> Types {
        Types(unsafe { ContextRef::new(LLVMGetTypeContext(self.raw())) })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&ffi::type_printed(*self))
    }
}
super::debug_as_display!(Type);

/// Makes the types of one LLVM context.
#[derive(Clone, Copy)]
pub struct Types(ContextRef<'static>);

impl Types {
    /// The widest integer type that LLVM has.
    pub const MAX_INT_BITS: u32 = 1 << 23;

    pub fn int(self, bits: u32) -> Type {
        assert!((1..=Self::MAX_INT_BITS).contains(&bits));
        Type::from_raw(unsafe { LLVMIntTypeInContext(self.0.raw(), bits) })
    }

    pub fn bool(self) -> Type {
        Type::from_raw(self.0.bool_type().as_type_ref())
    }

    pub fn byte(self) -> Type {
        Type::from_raw(self.0.i8_type().as_type_ref())
    }

    pub fn void(self) -> Type {
        Type::from_raw(self.0.void_type().as_type_ref())
    }

    pub(super) fn context(self) -> inkwell::llvm_sys::prelude::LLVMContextRef {
        self.0.raw()
    }
}

/// The sizes are `None` for a type that has none, or a scalable one.
impl Layout {
    /// The bits that hold the value: 1 for `i1`, 80 for `x86_fp80`.
    pub fn bits(self, ty: Type) -> Option<u64> {
        Some(ffi::layout_bits(self, ty)).filter(|&bits| bits != u64::MAX)
    }

    /// The bytes that a store may overwrite.
    pub fn store_size(self, ty: Type) -> Option<u64> {
        self.bits(ty).map(|bits| bits.div_ceil(8))
    }

    /// The bytes from one element of an array to the next.
    pub fn alloc_size(self, ty: Type) -> Option<u64> {
        ffi::type_has_fixed_size(ty).then(|| unsafe { LLVMABISizeOfType(self.raw(), ty.raw()) })
    }

    /// The ABI's alignment for a type that can be stored.
    pub fn alignment(self, ty: Type) -> u64 {
        assert!(unsafe { LLVMTypeIsSized(ty.raw()) } != 0);
        unsafe { LLVMABIAlignmentOfType(self.raw(), ty.raw()) }.into()
    }

    pub fn field_offset(self, structure: Type, index: usize) -> Option<u64> {
        assert!(index < structure.field_count());
        ffi::type_has_fixed_size(structure)
            .then(|| unsafe { LLVMOffsetOfElement(self.raw(), structure.raw(), index as u32) })
    }

    /// The width at which a GEP on this pointer type does its arithmetic.
    pub fn index_bits(self, pointer: Type) -> u32 {
        assert!(pointer.scalar().is_pointer());
        ffi::layout_index_bits(self, pointer)
    }

    pub fn index_type(self, pointer: Type) -> Type {
        pointer.types().int(self.index_bits(pointer))
    }

    /// Whether this is a pointer, or a vector of them, that has no stable integer form.
    pub fn is_non_integral(self, ty: Type) -> bool {
        ffi::layout_is_non_integral(self, ty)
    }

    pub fn is_big_endian(self) -> bool {
        unsafe { LLVMByteOrder(self.raw()) == LLVMByteOrdering::LLVMBigEndian }
    }

    /// Whether the target has registers for integers of this width.
    pub fn is_legal_int(self, bits: u64) -> bool {
        ffi::layout_is_legal_int(self, bits)
    }

    /// 0 if the layout names no legal integer.
    pub fn widest_legal_int(self) -> u32 {
        ffi::layout_widest_legal_int(self)
    }
}
