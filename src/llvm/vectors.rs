//! Vector forms of instructions.

use super::{Builder, Call, Inst, Type, Value};

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("vectors.h");
        type BuilderRef = crate::llvm::builder::BuilderRef;
        type Value = crate::llvm::Value;
        type Inst = crate::llvm::Inst;
        type Type = crate::llvm::Type;

        fn inst_change_type(inst: Inst, ty: Type);
        fn build_masked_load(b: BuilderRef, ty: Type, from: Value, align: u64, mask: Value)
        -> Inst;
        fn build_masked_store(
            b: BuilderRef,
            value: Value,
            to: Value,
            align: u64,
            mask: Value,
        ) -> Inst;
        fn call_has_vector_form(call: Inst) -> bool;
        fn call_keeps_scalar(call: Inst, index: u32) -> bool;
    }
}

impl Builder {
    /// A copy of an instruction with other leading operands, and the type that they give it.
    pub fn copy_as(&self, original: Inst, operands: &[Value], ty: Type) -> Inst {
        let copy = self.copy_with(original, operands.iter().copied());
        ffi::inst_change_type(copy, ty);
        copy
    }

    /// The lanes that the mask leaves out are 0.
    pub fn masked_load(&self, ty: Type, pointer: Value, alignment: u64, mask: Value) -> Inst {
        assert!(ty.is_vector() && mask.ty().is_vector() && alignment.is_power_of_two());
        ffi::build_masked_load(self.handle(), ty, pointer, alignment, mask)
    }

    pub fn masked_store(&self, value: Value, pointer: Value, alignment: u64, mask: Value) -> Inst {
        assert!(value.ty().is_vector() && mask.ty().is_vector() && alignment.is_power_of_two());
        ffi::build_masked_store(self.handle(), value, pointer, alignment, mask)
    }
}

impl Call {
    /// Whether it is an intrinsic that also works lane by lane on vectors.
    pub fn has_vector_form(self) -> bool {
        ffi::call_has_vector_form(*self)
    }

    /// Whether this argument stays a scalar in that form.
    pub fn keeps_scalar(self, index: usize) -> bool {
        ffi::call_keeps_scalar(*self, index as u32)
    }
}
