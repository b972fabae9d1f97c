//! The texts that `__attribute__((annotate("...")))` attaches to a function.

use inkwell::llvm_sys::{core::*, prelude::*};

use super::Function;
use super::handle::copy_text;

impl Function {
    /// They are rows of `llvm.global.annotations`: the function, a string, and its place.
    pub fn annotations(self) -> Vec<String> {
        // SAFETY: each step checks the kind of constant that the next one needs.
        unsafe {
            let module = LLVMGetGlobalParent(self.raw());
            let table = LLVMGetNamedGlobal(module, c"llvm.global.annotations".as_ptr());
            if table.is_null() {
                return Vec::new();
            }
            let is_row = |user: &LLVMValueRef| {
                !LLVMIsAConstantStruct(*user).is_null()
                    && LLVMGetNumOperands(*user) >= 2
                    && users(*user).flat_map(|rows| users(rows)).any(|holder| holder == table)
            };
            let text = |row| {
                let global = LLVMIsAGlobalVariable(LLVMGetOperand(row, 1));
                let string = if global.is_null() { global } else { LLVMGetInitializer(global) };
                let string = LLVMIsAConstantDataArray(string);
                (!string.is_null() && LLVMIsConstantString(string) != 0).then(|| {
                    let mut length = 0;
                    let text = copy_text(LLVMGetAsString(string, &mut length), length);
                    text.trim_end_matches('\0').to_owned()
                })
            };
            users(self.raw()).filter(is_row).filter_map(text).collect()
        }
    }
}

unsafe fn users(value: LLVMValueRef) -> impl Iterator<Item = LLVMValueRef> {
    let present = |each: LLVMUseRef| Some(each).filter(|each| !each.is_null());
    let first = present(unsafe { LLVMGetFirstUse(value) });
    std::iter::successors(first, move |&each| present(unsafe { LLVMGetNextUse(each) }))
        .map(|each| unsafe { LLVMGetUser(each) })
}
