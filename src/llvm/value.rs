//! Values, and the uses that link them.

use std::{ffi::c_void, fmt, iter, ptr::NonNull};

use inkwell::llvm_sys::{LLVMValueKind, core::*};

use super::handle::{copy_text, handle};
use super::{Inst, Opcode, Type};

handle! {
    /// Anything that can be an operand: an instruction, an argument, a constant, a block, metadata.
    Value = "gp::Value", MaybeValue = "gp::MaybeValue"
}

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("value.h");
        type Value = crate::llvm::Value;
        type Type = crate::llvm::Type;
        type Opcode = crate::llvm::Opcode;
        type MaybeUse = super::MaybeUse;

        fn value_opcode(value: Value) -> Opcode;
        fn value_type(value: Value) -> Type;
        fn value_first_use(value: Value) -> MaybeUse;
        fn value_take_name(value: Value, from: Value);
        fn value_printed(value: Value) -> String;
        fn value_printed_as_operand(value: Value) -> String;
    }

    impl Vec<Value> {}
}

impl Value {
    /// `Opcode::None` for all but instructions.
    pub fn opcode(self) -> Opcode {
        ffi::value_opcode(self)
    }

    pub fn ty(self) -> Type {
        ffi::value_type(self)
    }

    pub fn as_inst(self) -> Option<Inst> {
        (self.opcode() != Opcode::None).then_some(Inst(self.0))
    }

    pub(super) fn kind(self) -> LLVMValueKind {
        unsafe { LLVMGetValueKind(self.raw()) }
    }

    pub fn is_argument(self) -> bool {
        self.kind() == LLVMValueKind::LLVMArgumentValueKind
    }

    /// Whether this is a function, a global variable or an alias.
    pub fn is_global(self) -> bool {
        unsafe { !LLVMIsAGlobalValue(self.raw()).is_null() }
    }

    /// Whether this is a global variable that nothing writes.
    pub fn is_constant_global(self) -> bool {
        let is_variable = self.kind() == LLVMValueKind::LLVMGlobalVariableValueKind;
        is_variable && unsafe { LLVMIsGlobalConstant(self.raw()) != 0 }
    }

    /// The name, without its sigil. Most are empty in a release compiler.
    pub fn name(self) -> String {
        let mut length = 0;
        unsafe { copy_text(LLVMGetValueName2(self.raw(), &mut length), length) }
    }

    /// Names an instruction that has a result, or a block. Does nothing to other values, so it
    /// suits whatever a `Builder` returns.
    pub fn set_name(self, name: &str) {
        if self.can_be_named() {
            unsafe { LLVMSetValueName2(self.raw(), name.as_ptr().cast(), name.len()) }
        }
    }

    /// Moves the name of `from` to this instruction, unless it has one.
    pub fn take_name(self, from: Value) {
        if self.can_be_named() {
            ffi::value_take_name(self, from);
        }
    }

    fn can_be_named(self) -> bool {
        let is_block = || self.kind() == LLVMValueKind::LLVMBasicBlockValueKind;
        (self.opcode() != Opcode::None && !self.ty().is_void()) || is_block()
    }

    /// How an operand spells it, such as `%x` or `7`. Slow for an unnamed value.
    pub fn label(self) -> String {
        ffi::value_printed_as_operand(self)
    }

    /// Its uses, one step ahead, so the loop's body may redirect the use that it was given.
    /// LLVM keeps no uses of plain constants.
    pub fn uses(self) -> impl Iterator<Item = Use> {
        iter::successors(ffi::value_first_use(self).0, |each| each.fields().next)
    }

    /// The instructions that use it, once for each use.
    pub fn users(self) -> impl Iterator<Item = Inst> {
        self.uses().filter_map(|each| each.fields().user.as_inst())
    }

    pub fn is_unused(self) -> bool {
        ffi::value_first_use(self).0.is_none()
    }

    pub fn has_one_use(self) -> bool {
        self.uses().take(2).count() == 1
    }
}

impl Inst {
    /// Redirects every use, debug records and LLVM's caches included.
    #[track_caller]
    pub fn replace_all_uses_with(self, new: Value) {
        assert!(*self != new && self.ty() == new.ty(), "cannot replace `{self}` with `{new}`");
        unsafe { LLVMReplaceAllUsesWith(self.raw(), new.raw()) }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(ffi::value_printed(*self).trim_start())
    }
}
super::debug_as_display!(Value);

handle! {
    /// One operand of one user. It is stale once its user gains or loses operands.
    Use = "gp::UseRef", MaybeUse = "gp::MaybeUse"
}

/// `llvm::Use`, read in place because use lists and operands are the hottest walks.
/// `cpp/value.h` checks its size, and a unit test its fields.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct UseFields {
    value: Option<Value>,
    next: Option<Use>,
    previous: *const c_void,
    user: Value,
}

impl Use {
    fn fields(self) -> UseFields {
        // SAFETY: the handle points to a live `llvm::Use`.
        unsafe { self.0.cast().read() }
    }

    /// The use `count` places further along in the same user, which must have one there.
    pub(super) unsafe fn offset(self, count: usize) -> Use {
        Use(unsafe { NonNull::<UseFields>::add(self.0.cast(), count) }.cast())
    }

    #[track_caller]
    pub fn value(self) -> Value {
        self.fields().value.expect("an erased instruction has no operands")
    }

    /// The user of an instruction, an argument or a phi's input. Constants may have other users.
    #[track_caller]
    pub fn user(self) -> Inst {
        self.fields().user.as_inst().expect("only constants are used outside instructions")
    }

    /// Which of its user's operands this is.
    pub fn index(self) -> usize {
        let first = self.user().operand_use(0);
        (self.0.addr().get() - first.0.addr().get()) / size_of::<UseFields>()
    }

    /// The block at whose end a phi reads this input; for other users, their own block.
    pub fn block(self) -> super::Block {
        let user = self.user();
        user.as_phi().map_or_else(|| user.block(), |phi| phi.incoming_block(self.index()))
    }

    pub fn set(self, value: Value) {
        self.user().set_operand(self.index(), value);
    }
}
