//! Which memory an access or a call may touch, at any time that it runs.

use super::{Access, Aliases, Call, Function, Inst, Value};

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("effects.h");
        type Aliases = crate::llvm::Aliases;
        type Function = crate::llvm::Function;
        type Inst = crate::llvm::Inst;
        type Value = crate::llvm::Value;

        fn accesses_may_overlap(aa: Aliases, a: Inst, at_a: Value, b: Inst, at_b: Value) -> bool;
        fn is_never_written(aa: Aliases, pointer: Value) -> bool;
        fn strip_constant_offsets(pointer: Value, function: Function, offset: &mut i64) -> Value;
        fn call_may_change(aa: Aliases, call: Inst, access: Inst) -> bool;
        fn call_touches_only_errno(call: Inst) -> bool;
        fn call_reads_only_arguments(call: Inst) -> bool;
        fn does_the_same(one: Inst, other: Inst) -> bool;
        fn call_is_no_builtin(call: Inst) -> bool;
        fn call_has_bundles(call: Inst) -> bool;
    }
}

impl Aliases {
    /// Like [`Aliases::may_overlap`], but it also asks the `!tbaa` of each pointer's access.
    /// It ignores `!noalias`, whose scope may be a single iteration.
    pub fn accesses_may_overlap(self, one: (Inst, Value), other: (Inst, Value)) -> bool {
        assert!(one.1.ty().is_pointer() && other.1.ty().is_pointer());
        ffi::accesses_may_overlap(self, one.0, one.1, other.0, other.1)
    }

    /// Whether nothing changes the memory behind the pointer while the function runs.
    pub fn is_never_written(self, pointer: Value) -> bool {
        assert!(pointer.ty().is_pointer());
        ffi::is_never_written(self, pointer)
    }

    pub fn may_change(self, call: Call, access: Access) -> bool {
        ffi::call_may_change(self, *call, *access)
    }
}

impl Call {
    /// The callee's name, if it means what it does in the C library.
    pub fn library_name(self) -> Option<String> {
        let callee = self.callee().filter(|callee| callee.blocks().next().is_none())?;
        (!ffi::call_is_no_builtin(*self)).then(|| callee.name().to_string())
    }

    /// Whether it reads no memory, and writes none but `errno`.
    pub fn touches_only_errno(self) -> bool {
        ffi::call_touches_only_errno(*self)
    }

    /// Whether it writes no memory, and reads only through its pointer arguments.
    pub fn reads_only_arguments(self) -> bool {
        ffi::call_reads_only_arguments(*self)
    }

    pub fn has_bundles(self) -> bool {
        ffi::call_has_bundles(*self)
    }
}

impl Inst {
    /// Whether the two give the same result and have the same effects, given the same arguments.
    pub fn does_the_same_as(self, other: Inst) -> bool {
        let callee = |inst: Inst| inst.as_call().map(Call::callee);
        let is_choice = self != other && self.opcode() == super::Opcode::Freeze;
        !is_choice && ffi::does_the_same(self, other) && callee(self) == callee(other)
    }
}

impl Value {
    /// A pointer as a base and a constant offset in bytes, through instructions and constants.
    pub fn without_offset(self, function: Function) -> (Value, i64) {
        assert!(self.ty().is_pointer());
        let mut offset = 0;
        (ffi::strip_constant_offsets(self, function, &mut offset), offset)
    }
}
