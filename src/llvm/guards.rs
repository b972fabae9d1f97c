//! `llvm.experimental.guard`, a call that leaves the function unless its condition is true.

use inkwell::llvm_sys::core::{LLVMGetGlobalParent, LLVMGetNamedFunction};

use super::{Function, Inst, Value};

impl Function {
    /// Whether the module declares the intrinsic, which few do.
    pub fn may_have_guards(self) -> bool {
        let name = c"llvm.experimental.guard".as_ptr();
        // SAFETY: a function that a pass runs on is in a module.
        unsafe { !LLVMGetNamedFunction(LLVMGetGlobalParent(self.raw()), name).is_null() }
    }
}

impl Inst {
    /// What is true after this instruction, if it is a guard.
    pub fn guarded_condition(self) -> Option<Value> {
        (self.as_call()?.intrinsic()? == "llvm.experimental.guard").then(|| self.operand(0))
    }
}
