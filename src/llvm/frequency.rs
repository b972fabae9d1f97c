//! How often blocks run, from a profile if there is one, and otherwise by LLVM's estimate.

use super::{Block, Context};

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("frequency.h");
        type AnalysesRef = crate::llvm::context::AnalysesRef;
        type Block = crate::llvm::Block;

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
