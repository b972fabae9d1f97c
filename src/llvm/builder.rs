//! Making instructions.
//!
//! Operations on constants fold, and a cast to the same type gives its operand, so a result may
//! be any value. LLVM's own checks are compiled out of release hosts, so these assert the types.

use std::ffi::c_char;

use inkwell::llvm_sys::core::*;

use super::handle::{handle, raw_array};
use super::{
    Access, Alloca, Block, Flags, Inst, Location, Opcode, Phi, Predicate, Type, TypeKind, Types,
    Value,
};

handle! {
    BuilderRef = "gp::BuilderRef"
}

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("builder.h");
        type BuilderRef = super::BuilderRef;
        type Value = crate::llvm::Value;
        type Inst = crate::llvm::Inst;
        type Block = crate::llvm::Block;
        type Type = crate::llvm::Type;
        type Opcode = crate::llvm::Opcode;
        type Predicate = crate::llvm::Predicate;

        fn build_binary(b: BuilderRef, opcode: Opcode, left: Value, right: Value) -> Value;
        fn build_cast(b: BuilderRef, opcode: Opcode, value: Value, to: Type) -> Value;
        fn cast_is_valid(opcode: Opcode, from: Type, to: Type) -> bool;
        fn build_compare(b: BuilderRef, predicate: Predicate, left: Value, right: Value) -> Value;
        fn build_load(b: BuilderRef, ty: Type, pointer: Value, alignment: u64) -> Inst;
        fn build_store(b: BuilderRef, value: Value, pointer: Value, alignment: u64) -> Inst;
        fn build_alloca(b: BuilderRef, ty: Type, alignment: u64) -> Inst;
        fn build_shuffle(b: BuilderRef, left: Value, right: Value, mask: &[i32]) -> Value;
        fn build_splat(b: BuilderRef, value: Value, lanes: u32) -> Value;
        fn is_intrinsic(name: &str) -> bool;
        fn build_intrinsic(b: BuilderRef, name: &str, result: Type, arguments: &[Value]) -> Inst;
        fn build_phi(block: Block, ty: Type, capacity: u32) -> Inst;
    }
}

const NO_NAME: *const c_char = c"".as_ptr();

/// A place where new instructions go, and the source location that they get.
pub struct Builder {
    raw: BuilderRef,
    types: Types,
}

impl Drop for Builder {
    fn drop(&mut self) {
        unsafe { LLVMDisposeBuilder(self.raw.raw()) }
    }
}

impl Builder {
    fn new(types: Types) -> Self {
        let raw = BuilderRef::from_raw(unsafe { LLVMCreateBuilderInContext(types.context()) });
        Builder { raw, types }
    }

    /// Inserts before `place`, with its source location.
    pub fn before(place: Inst) -> Self {
        let builder = Self::new(place.ty().types());
        builder.move_before(place);
        builder
    }

    /// Appends to a block that has no terminator yet.
    pub fn at_end(block: Block) -> Self {
        let builder = Self::new(block.function().types());
        builder.move_to_end(block);
        builder
    }

    /// Goes on before `place`, with its source location.
    #[track_caller]
    pub fn move_before(&self, place: Inst) {
        assert!(!place.is_erased(), "an erased instruction is in no block");
        unsafe { LLVMPositionBuilderBefore(self.raw.raw(), place.raw()) }
    }

    /// Goes on at the end of `block`, with the same source location.
    pub fn move_to_end(&self, block: Block) {
        unsafe { LLVMPositionBuilderAtEnd(self.raw.raw(), block.raw()) }
    }

    pub fn set_location(&self, location: Option<Location>) {
        let location = location.map_or(std::ptr::null_mut(), Location::raw);
        unsafe { LLVMSetCurrentDebugLocation2(self.raw.raw(), location) }
    }

    pub fn block(&self) -> Block {
        Block::from_raw(unsafe { LLVMGetInsertBlock(self.raw.raw()) })
    }

    pub fn types(&self) -> Types {
        self.types
    }

    /// For the other bridges in this folder.
    pub(super) fn handle(&self) -> BuilderRef {
        self.raw
    }

    /// Inserts a copy of `original`, with the same operands, flags and metadata.
    pub fn copy(&self, original: Inst) -> Inst {
        let copy = Inst::from_raw(unsafe { LLVMInstructionClone(original.raw()) });
        unsafe { LLVMInsertIntoBuilder(self.raw.raw(), copy.raw()) };
        copy.set_location(original.location());
        copy
    }

    /// Inserts a copy of `original` that has these operands instead.
    pub fn copy_with(&self, original: Inst, operands: impl IntoIterator<Item = Value>) -> Inst {
        let copy = self.copy(original);
        operands.into_iter().enumerate().for_each(|(index, each)| copy.set_operand(index, each));
        copy
    }
}

/// Arithmetic.
impl Builder {
    #[track_caller]
    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        assert!(opcode.is_binary() && left.ty() == right.ty(), "{opcode:?} `{left}`, `{right}`");
        ffi::build_binary(self.raw, opcode, left, right)
    }

    #[track_caller]
    pub fn binary_with(&self, opcode: Opcode, left: Value, right: Value, flags: Flags) -> Value {
        with_flags(self.binary(opcode, left, right), flags)
    }

    #[track_caller]
    pub fn add(&self, left: Value, right: Value) -> Value {
        self.binary(Opcode::Add, left, right)
    }

    #[track_caller]
    pub fn sub(&self, left: Value, right: Value) -> Value {
        self.binary(Opcode::Sub, left, right)
    }

    #[track_caller]
    pub fn mul(&self, left: Value, right: Value) -> Value {
        self.binary(Opcode::Mul, left, right)
    }

    #[track_caller]
    pub fn and(&self, left: Value, right: Value) -> Value {
        self.binary(Opcode::And, left, right)
    }

    #[track_caller]
    pub fn or(&self, left: Value, right: Value) -> Value {
        self.binary(Opcode::Or, left, right)
    }

    pub fn not(&self, value: Value) -> Value {
        self.binary(Opcode::Xor, value, value.ty().int(-1))
    }

    #[track_caller]
    pub fn cast(&self, opcode: Opcode, value: Value, to: Type) -> Value {
        let is_valid = || opcode.is_cast() && ffi::cast_is_valid(opcode, value.ty(), to);
        assert!(value.ty() == to || is_valid(), "{opcode:?} `{value}` to {to}");
        ffi::build_cast(self.raw, opcode, value, to)
    }

    /// Truncates an integer, or extends it by `extension`, which is `SExt` or `ZExt`.
    #[track_caller]
    pub fn resize(&self, extension: Opcode, value: Value, to: Type) -> Value {
        let narrows = to.scalar().int_bits() < value.ty().scalar().int_bits();
        self.cast(if narrows { Opcode::Trunc } else { extension }, value, to)
    }

    /// An `icmp` or an `fcmp`, as the predicate says.
    #[track_caller]
    pub fn compare(&self, predicate: Predicate, left: Value, right: Value) -> Value {
        assert!(left.ty() == right.ty(), "{predicate:?} `{left}`, `{right}`");
        ffi::build_compare(self.raw, predicate, left, right)
    }

    #[track_caller]
    pub fn select(&self, condition: Value, on_true: Value, on_false: Value) -> Value {
        assert!(condition.ty().scalar().int_bits() == Some(1) && on_true.ty() == on_false.ty());
        let (on_true, on_false) = (on_true.raw(), on_false.raw());
        Value::from_raw(unsafe {
            LLVMBuildSelect(self.raw.raw(), condition.raw(), on_true, on_false, NO_NAME)
        })
    }

    pub fn freeze(&self, value: Value) -> Value {
        Value::from_raw(unsafe { LLVMBuildFreeze(self.raw.raw(), value.raw(), NO_NAME) })
    }

    /// Calls an intrinsic by its name without type suffixes, such as `llvm.umin`.
    #[track_caller]
    pub fn intrinsic(&self, name: &str, result: Type, arguments: &[Value]) -> Inst {
        assert!(ffi::is_intrinsic(name), "LLVM has no intrinsic {name}");
        ffi::build_intrinsic(self.raw, name, result, arguments)
    }

    #[track_caller]
    pub fn unsigned_min(&self, left: Value, right: Value) -> Value {
        *self.intrinsic("llvm.umin", left.ty(), &[left, right])
    }

    #[track_caller]
    pub fn unsigned_max(&self, left: Value, right: Value) -> Value {
        *self.intrinsic("llvm.umax", left.ty(), &[left, right])
    }
}

/// Memory.
impl Builder {
    /// The address `offset` bytes past `base`.
    #[track_caller]
    pub fn byte_gep(&self, base: Value, offset: Value, flags: Flags) -> Value {
        self.gep(self.types.byte(), base, &[offset], flags)
    }

    #[track_caller]
    pub fn gep(&self, source: Type, base: Value, indices: &[Value], flags: Flags) -> Value {
        assert!(base.ty().scalar().is_pointer() && !indices.is_empty());
        let (count, indices) = (indices.len() as u32, raw_array(indices));
        let gep = unsafe {
            LLVMBuildGEP2(self.raw.raw(), source.raw(), base.raw(), indices, count, NO_NAME)
        };
        with_flags(Value::from_raw(gep), flags)
    }

    #[track_caller]
    pub fn load(&self, ty: Type, pointer: Value, alignment: u64) -> Access {
        assert!(pointer.ty().is_pointer() && alignment.is_power_of_two());
        Access(ffi::build_load(self.raw, ty, pointer, alignment))
    }

    #[track_caller]
    pub fn store(&self, value: Value, pointer: Value, alignment: u64) -> Access {
        assert!(pointer.ty().is_pointer() && alignment.is_power_of_two());
        Access(ffi::build_store(self.raw, value, pointer, alignment))
    }

    /// An object in the target's stack address space.
    pub fn alloca(&self, ty: Type, alignment: u64) -> Alloca {
        assert!(alignment.is_power_of_two());
        Alloca(ffi::build_alloca(self.raw, ty, alignment))
    }
}

/// Vectors and aggregates.
impl Builder {
    #[track_caller]
    pub fn extract_element(&self, vector: Value, lane: Value) -> Value {
        assert!(vector.ty().is_vector() && lane.ty().is_int());
        Value::from_raw(unsafe {
            LLVMBuildExtractElement(self.raw.raw(), vector.raw(), lane.raw(), NO_NAME)
        })
    }

    #[track_caller]
    pub fn insert_element(&self, vector: Value, element: Value, lane: Value) -> Value {
        assert!(vector.ty().is_vector() && vector.ty().scalar() == element.ty());
        Value::from_raw(unsafe {
            LLVMBuildInsertElement(self.raw.raw(), vector.raw(), element.raw(), lane.raw(), NO_NAME)
        })
    }

    /// Picks lanes from the two vectors laid end to end; -1 gives a poison lane.
    #[track_caller]
    pub fn shuffle(&self, left: Value, right: Value, mask: &[i32]) -> Value {
        let TypeKind::Vector(_, lanes) = left.ty().kind() else { panic!("`{left}` is no vector") };
        let picks = -1..2 * i64::from(lanes);
        assert!(left.ty() == right.ty() && mask.iter().all(|&lane| picks.contains(&lane.into())));
        ffi::build_shuffle(self.raw, left, right, mask)
    }

    pub fn splat(&self, value: Value, lanes: u32) -> Value {
        assert!(lanes > 0 && value.ty().can_be_lane());
        ffi::build_splat(self.raw, value, lanes)
    }

    pub fn insert_value(&self, aggregate: Value, member: Value, index: u32) -> Value {
        assert!(aggregate.ty().is_aggregate());
        Value::from_raw(unsafe {
            LLVMBuildInsertValue(self.raw.raw(), aggregate.raw(), member.raw(), index, NO_NAME)
        })
    }
}

/// Terminators. Phis and analyses are the caller's to repair.
impl Builder {
    pub fn jump(&self, to: Block) -> Inst {
        Inst::from_raw(unsafe { LLVMBuildBr(self.raw.raw(), to.raw()) })
    }

    #[track_caller]
    pub fn branch(&self, condition: Value, on_true: Block, on_false: Block) -> Inst {
        assert!(condition.ty().int_bits() == Some(1));
        Inst::from_raw(unsafe {
            LLVMBuildCondBr(self.raw.raw(), condition.raw(), on_true.raw(), on_false.raw())
        })
    }

    pub fn unreachable(&self) -> Inst {
        Inst::from_raw(unsafe { LLVMBuildUnreachable(self.raw.raw()) })
    }
}

impl Block {
    /// Puts a phi with no inputs at the top, with room for `capacity` of them.
    pub fn add_phi(self, ty: Type, capacity: usize) -> Phi {
        Phi(ffi::build_phi(self, ty, capacity as u32))
    }
}

/// Flags a result that is either new or a folded constant.
fn with_flags(value: Value, flags: Flags) -> Value {
    if !flags.is_empty()
        && let Some(inst) = value.as_inst()
    {
        inst.set_flags(flags);
    }
    value
}
