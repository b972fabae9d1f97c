//! What all instructions have: a place, operands, flags, effects and metadata.

use std::{fmt, iter, ops::Deref};

use bitflags::bitflags;
use inkwell::llvm_sys::{LLVMValue, core::*, debuginfo::*};

use super::handle::{copy_text, handle};
use super::value::MaybeUse;
use super::{Block, Use, Value};

handle! {
    /// An instruction. `*inst` is the same as a [`Value`].
    Inst = "gp::Inst", MaybeInst = "gp::MaybeInst"
}

handle! {
    /// A place in the source.
    Location = "gp::Location", MaybeLocation = "gp::MaybeLocation"
}

bitflags! {
    /// Promises whose breach makes an integer or pointer result poison.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        /// Also on `trunc` and on a GEP.
        const NUW = 1;
        /// Also on `trunc`. On a GEP, `nusw`.
        const NSW = 2;
        const EXACT = 4;
        const DISJOINT = 8;
        const NON_NEGATIVE = 16;
        const SAME_SIGN = 32;
        /// Comes with `NSW`, which it implies.
        const IN_BOUNDS = 64;
    }
}

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("inst.h");
        type Value = crate::llvm::Value;
        type Inst = crate::llvm::Inst;
        type MaybeInst = super::MaybeInst;
        type MaybeBlock = crate::llvm::block::MaybeBlock;
        type MaybeUse = crate::llvm::value::MaybeUse;

        fn inst_block(inst: Inst) -> MaybeBlock;
        fn inst_next(inst: Inst) -> MaybeInst;
        fn inst_operands(inst: Inst, count: &mut usize) -> MaybeUse;
        fn inst_comes_before(inst: Inst, other: Inst) -> bool;
        fn inst_move_before(inst: Inst, place: Inst);
        fn inst_place_after(inst: Inst) -> MaybeInst;
        fn inst_flags(inst: Inst) -> u8;
        fn inst_set_flags(inst: Inst, flags: u8);
        fn inst_drop_poison(inst: Inst);
        fn inst_drop_ub(inst: Inst);
        fn inst_copy_flags(inst: Inst, from: Value);
        fn inst_may_read(inst: Inst) -> bool;
        fn inst_may_write(inst: Inst) -> bool;
        fn inst_has_side_effects(inst: Inst) -> bool;
        fn inst_always_continues(inst: Inst) -> bool;
        fn inst_is_speculatable(inst: Inst) -> bool;
        fn inst_is_removable(inst: Inst) -> bool;
        fn inst_is_volatile(inst: Inst) -> bool;
        fn inst_is_atomic(inst: Inst) -> bool;
        fn inst_is_eh_pad(inst: Inst) -> bool;
        fn inst_drop_location(inst: Inst);
    }

    impl Vec<Inst> {}
}

impl Deref for Inst {
    type Target = Value;

    fn deref(&self) -> &Value {
        // SAFETY: both are transparent pointers, and `Value` is `Instruction`'s first base.
        unsafe { &*std::ptr::from_ref(self).cast() }
    }
}

/// Its place.
impl Inst {
    #[track_caller]
    pub fn block(self) -> Block {
        ffi::inst_block(self).0.expect("an erased instruction is in no block")
    }

    /// Whether this pass has erased it. See [`Context::erase`](super::Context::erase).
    pub fn is_erased(self) -> bool {
        ffi::inst_block(self).0.is_none()
    }

    /// The next instruction of its block.
    #[track_caller]
    pub fn next(self) -> Option<Inst> {
        assert!(!self.is_erased(), "an erased instruction is in no block");
        ffi::inst_next(self).0
    }

    #[track_caller]
    pub fn previous(self) -> Option<Inst> {
        assert!(!self.is_erased(), "an erased instruction is in no block");
        Inst::from_nullable(unsafe { LLVMGetPreviousInstruction(self.raw()) })
    }

    /// Compares places in one block. The first call after an insertion renumbers the whole block.
    pub fn comes_before(self, other: Inst) -> bool {
        assert!(self.block() == other.block());
        ffi::inst_comes_before(self, other)
    }

    pub fn move_before(self, place: Inst) {
        assert!(!self.is_erased() && !place.is_erased());
        ffi::inst_move_before(self, place);
    }

    /// The first instruction before which code can use this result. A `callbr` has none.
    pub fn place_after(self) -> Option<Inst> {
        assert!(!self.is_erased());
        ffi::inst_place_after(self).0
    }
}

/// Its operands.
impl Inst {
    pub fn operand_uses(self) -> impl DoubleEndedIterator<Item = Use> + ExactSizeIterator + Clone {
        let mut count = 0;
        let MaybeUse(first) = ffi::inst_operands(self, &mut count);
        // SAFETY: a user's operands are one array, which exists if it has any.
        (0..count).map(move |index| unsafe { first.unwrap_unchecked().offset(index) })
    }

    pub fn operands(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone {
        self.operand_uses().map(Use::value)
    }

    #[track_caller]
    pub fn operand_use(self, index: usize) -> Use {
        let mut count = 0;
        let MaybeUse(first) = ffi::inst_operands(self, &mut count);
        assert!(index < count, "`{self}` has no operand {index}");
        // SAFETY: as in `operand_uses`.
        unsafe { first.unwrap_unchecked().offset(index) }
    }

    #[track_caller]
    pub fn operand(self, index: usize) -> Value {
        self.operand_use(index).value()
    }

    #[track_caller]
    pub fn set_operand(self, index: usize, value: Value) {
        assert!(index < self.operand_uses().len(), "`{self}` has no operand {index}");
        unsafe { LLVMSetOperand(self.raw(), index as u32, value.raw()) }
    }
}

/// Its flags.
impl Inst {
    pub fn flags(self) -> Flags {
        Flags::from_bits_retain(ffi::inst_flags(self))
    }

    /// Gives it exactly these flags, less any that its opcode does not take.
    pub fn set_flags(self, flags: Flags) {
        ffi::inst_set_flags(self, flags.bits());
    }

    /// Copies the integer and fast-math flags of an instruction of the same kind.
    pub fn copy_flags(self, from: Inst) {
        ffi::inst_copy_flags(self, *from);
    }

    /// Whether its fast-math flags include `reassoc`.
    pub fn allows_reassociation(self) -> bool {
        let reassoc = inkwell::llvm_sys::LLVMFastMathAllowReassoc;
        unsafe {
            LLVMCanValueUseFastMathFlags(self.raw()) != 0
                && LLVMGetFastMathFlags(self.raw()) & reassoc != 0
        }
    }

    /// Drops each flag, attribute and piece of metadata that can make its result poison.
    pub fn drop_poison_annotations(self) {
        ffi::inst_drop_poison(self);
    }

    /// Drops each attribute and piece of metadata that could cause UB if it ran speculatively.
    pub fn drop_ub_annotations(self) {
        ffi::inst_drop_ub(self);
    }
}

/// Its effects.
impl Inst {
    pub fn may_read_memory(self) -> bool {
        ffi::inst_may_read(self)
    }

    pub fn may_write_memory(self) -> bool {
        ffi::inst_may_write(self)
    }

    /// Whether it may write memory, throw, or never return.
    pub fn has_side_effects(self) -> bool {
        ffi::inst_has_side_effects(self)
    }

    /// Whether control that reaches it always goes on to a successor.
    pub fn always_continues(self) -> bool {
        ffi::inst_always_continues(self)
    }

    /// Whether it could run where it did not, with no effect and no UB.
    pub fn is_speculatable(self) -> bool {
        ffi::inst_is_speculatable(self)
    }

    /// Whether it could be erased if nothing used it.
    pub fn is_removable(self) -> bool {
        ffi::inst_is_removable(self)
    }

    pub fn is_volatile(self) -> bool {
        ffi::inst_is_volatile(self)
    }

    pub fn is_atomic(self) -> bool {
        ffi::inst_is_atomic(self)
    }

    pub fn is_eh_pad(self) -> bool {
        ffi::inst_is_eh_pad(self)
    }
}

/// Its metadata. A kind is spelt as in IR, without the `!`.
impl Inst {
    fn metadata(self, kind: &str) -> (u32, *mut LLVMValue) {
        unsafe {
            let context = LLVMGetValueContext(self.raw());
            let id = LLVMGetMDKindIDInContext(context, kind.as_ptr().cast(), kind.len() as u32);
            (id, LLVMGetMetadata(self.raw(), id))
        }
    }

    pub fn has_metadata(self, kind: &str) -> bool {
        !self.metadata(kind).1.is_null()
    }

    /// Whether both have the same metadata of this kind, or none.
    pub fn shares_metadata(self, other: Inst, kind: &str) -> bool {
        self.metadata(kind) == other.metadata(kind)
    }

    /// Makes its metadata of this kind the same as that of `from`, which may have none.
    pub fn copy_metadata(self, from: Inst, kind: &str) {
        let (id, node) = from.metadata(kind);
        unsafe { LLVMSetMetadata(self.raw(), id, node) }
    }

    /// Attaches metadata of a kind that has no operands, such as `unpredictable`.
    pub fn mark(self, kind: &str) {
        unsafe {
            let context = LLVMGetValueContext(self.raw());
            let node = LLVMMDNodeInContext2(context, std::ptr::null_mut(), 0);
            LLVMSetMetadata(self.raw(), self.metadata(kind).0, LLVMMetadataAsValue(context, node));
        }
    }

    pub fn drop_metadata(self, kind: &str) {
        unsafe { LLVMSetMetadata(self.raw(), self.metadata(kind).0, std::ptr::null_mut()) }
    }

    pub fn location(self) -> Option<Location> {
        Location::from_nullable(unsafe { LLVMInstructionGetDebugLoc(self.raw()) })
    }

    pub fn set_location(self, location: Option<Location>) {
        let location = location.map_or(std::ptr::null_mut(), Location::raw);
        unsafe { LLVMInstructionSetDebugLoc(self.raw(), location) }
    }

    /// Forgets its line, as is right once it has moved to another block.
    pub fn drop_location(self) {
        ffi::inst_drop_location(self);
    }
}

impl fmt::Display for Inst {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_erased() { f.write_str("<erased>") } else { fmt::Display::fmt(&**self, f) }
    }
}
super::debug_as_display!(Inst);

impl Location {
    pub fn line(self) -> u32 {
        unsafe { LLVMDILocationGetLine(self.raw()) }
    }

    /// The place in the user's code into which Rust's or C++'s standard library was inlined.
    pub fn outside_library(self) -> Location {
        let is_library = |at: &Location| {
            let file = at.directory_and_file().unwrap_or_default().1;
            ["library/core/", "library/alloc/", "include/c++/"]
                .iter()
                .any(|part| file.contains(part))
        };
        let caller = |at: &Location| {
            Location::from_nullable(unsafe { LLVMDILocationGetInlinedAt(at.raw()) })
        };
        iter::successors(Some(self), caller).find(|at| !is_library(at)).unwrap_or(self)
    }

    /// The folder of the compilation, and the file's name as the compiler was given it.
    pub fn directory_and_file(self) -> Option<(String, String)> {
        let file = unsafe { LLVMDIScopeGetFile(LLVMDILocationGetScope(self.raw())) };
        let text = |read: unsafe extern "C" fn(_, *mut u32) -> _| {
            let mut length = 0;
            unsafe { copy_text(read(file, &mut length), length as usize) }
        };
        (!file.is_null()).then(|| (text(LLVMDIFileGetDirectory), text(LLVMDIFileGetFilename)))
    }
}
