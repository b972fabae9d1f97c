//! What the target can do, and at what cost.

use super::handle::handle;
use super::{Opcode, Type};

handle! {
    Target = "gp::Target"
}

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("target.h");
        type Target = super::Target;
        type Inst = crate::llvm::Inst;
        type Type = crate::llvm::Type;
        type Opcode = crate::llvm::Opcode;

        fn target_diverges(target: Target) -> bool;
        fn target_folds(
            target: Target,
            accessed: Type,
            offset: i64,
            scale: i64,
            space: u32,
        ) -> bool;
        fn target_truncates_freely(target: Target, from: Type, to: Type) -> bool;
        fn target_masks(target: Target, lane: Type, alignment: u64, space: u32) -> bool;
        fn target_registers(target: Target, vector: bool) -> u32;
        fn target_vector_bits(target: Target) -> u32;
        fn target_arithmetic_cost(target: Target, opcode: Opcode, ty: Type) -> u32;
    }
}

impl Target {
    /// Whether threads run in lock step, as on a GPU.
    pub fn is_gpu(self) -> bool {
        ffi::target_diverges(self)
    }

    /// Whether one access can address `register + offset + scale * register`.
    pub fn folds_address(self, accessed: Type, offset: i64, scale: i64, space: u32) -> bool {
        ffi::target_folds(self, accessed, offset, scale, space)
    }

    pub fn truncates_freely(self, from: Type, to: Type) -> bool {
        ffi::target_truncates_freely(self, from, to)
    }

    /// Whether a vector form of this access could leave some of its lanes out.
    pub fn masks(self, access: super::Access) -> bool {
        let super::TypeKind::Pointer(space) = access.pointer().ty().kind() else { return false };
        ffi::target_masks(self, access.accessed_type(), access.alignment(), space)
    }

    /// The same for any access to such lanes in the default address space.
    pub fn masks_lanes(self, lane: Type, alignment: u64) -> bool {
        ffi::target_masks(self, lane, alignment, 0)
    }

    pub fn scalar_registers(self) -> u32 {
        ffi::target_registers(self, false)
    }

    pub fn vector_registers(self) -> u32 {
        ffi::target_registers(self, true)
    }

    /// The preferred width of a fixed vector, or 0.
    pub fn vector_bits(self) -> u32 {
        ffi::target_vector_bits(self)
    }

    /// The reciprocal throughput of a binary operation, in LLVM's units; an add is about 1.
    pub fn arithmetic_cost(self, opcode: Opcode, ty: Type) -> u32 {
        assert!(opcode.is_binary());
        ffi::target_arithmetic_cost(self, opcode, ty)
    }
}
