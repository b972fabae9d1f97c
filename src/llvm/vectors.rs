//! What is needed to write new loops: vector forms of instructions, hints, and variables.

use super::{Block, Builder, Call, Context, Dominators, Function, Inst, Loop, Target, Type, Value};

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("vectors.h");
        type BuilderRef = crate::llvm::builder::BuilderRef;
        type Value = crate::llvm::Value;
        type AnalysesRef = crate::llvm::context::AnalysesRef;
        type Loop = crate::llvm::Loop;
        type Block = crate::llvm::Block;
        type Function = crate::llvm::Function;
        type Inst = crate::llvm::Inst;
        type Type = crate::llvm::Type;
        type Target = crate::llvm::Target;
        type Dominators = crate::llvm::Dominators;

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
        fn target_masks_lanes(target: Target, lane: Type, alignment: u64) -> bool;
        fn latch_add_hint(latch: Inst, name: &str);
        fn branch_set_weights(branch: Inst, on_true: u32, on_false: u32);
        fn blocks_outline(blocks: &[Block], suffix: &str) -> Function;
        fn context_unroll(a: AnalysesRef, l: Loop, count: u32);
        fn alloca_is_promotable(alloca: Inst) -> bool;
        fn allocas_promote(dominators: Dominators, allocas: &[Inst]);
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

impl Target {
    /// Whether it can load and store some of the lanes of a vector.
    pub fn masks_lanes(self, lane: Type, alignment: u64) -> bool {
        ffi::target_masks_lanes(self, lane, alignment)
    }
}

impl Context {
    /// Repeats a loop's body, with the iterations that are left over outside it. Dominators, loops
    /// and ScalarEvolution stay true. Not for loop passes.
    pub fn unroll(&self, l: Loop, count: u32) {
        ffi::context_unroll(self.analyses, l, count);
    }
}

impl Function {
    /// Moves blocks to a new function that is never inlined, and calls that instead. Only the first
    /// may be entered from outside, and they must have no exception handling and no `va_start`.
    pub fn outline(blocks: &[Block], suffix: &str) -> Function {
        ffi::blocks_outline(blocks, suffix)
    }
}

impl Inst {
    /// Says how often a conditional branch is expected to go each way.
    pub fn set_weights(self, on_true: u32, on_false: u32) {
        ffi::branch_set_weights(self, on_true, on_false);
    }

    /// Sets hints on the loop that this branch closes, which no analysis need know yet.
    pub fn set_loop_hints(self, names: &[&str]) {
        names.iter().for_each(|name| ffi::latch_add_hint(self, name));
    }
}

impl Dominators {
    /// Turns into registers those of these stack objects that are only loaded and stored whole.
    /// Handles to them and to their accesses are void afterwards. Gives the others.
    pub fn promote(self, allocas: &[Inst]) -> Vec<Inst> {
        let is_promotable =
            |each: &Inst| each.as_alloca().is_some() && ffi::alloca_is_promotable(*each);
        let (whole, others): (Vec<_>, _) = allocas.iter().copied().partition(is_promotable);
        ffi::allocas_promote(self, &whole);
        others
    }
}
