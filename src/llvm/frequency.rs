//! How often blocks run, from a profile if there is one, and otherwise by LLVM's estimate.

use super::{Block, Context, Inst};

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("frequency.h");
        type AnalysesRef = crate::llvm::context::AnalysesRef;
        type Block = crate::llvm::Block;
        type Inst = crate::llvm::Inst;

        fn branch_set_weights(branch: Inst, on_true: u32, on_false: u32);
        fn frequency_is_available(a: AnalysesRef) -> bool;
        fn frequency_of(a: AnalysesRef, block: Block) -> u64;
    }
}

impl Context {
    /// Only ratios mean anything. The first call analyses the whole function. Not for loop passes.
    pub fn frequency(&self, block: Block) -> u64 {
        assert!(ffi::frequency_is_available(self.analyses));
        ffi::frequency_of(self.analyses, block)
    }
}

impl Inst {
    /// Says how often a conditional branch is expected to go each way.
    pub fn set_weights(self, on_true: u32, on_false: u32) {
        ffi::branch_set_weights(self, on_true, on_false);
    }
}
