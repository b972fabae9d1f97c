//! Blocks and functions.

use std::{fmt, iter};

use inkwell::llvm_sys::{core::*, target::LLVMGetModuleDataLayout};

use super::handle::{copy_text, handle};
use super::{Inst, Layout, Phi, Types, Value};

handle! {
    Block = "gp::Block", MaybeBlock = "gp::MaybeBlock"
}

handle! {
    Function = "gp::Function"
}

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("block.h");
        type Block = crate::llvm::Block;
        type Function = crate::llvm::Function;
        type MaybeInst = crate::llvm::inst::MaybeInst;

        fn block_number(block: Block) -> u32;
        fn block_first(block: Block) -> MaybeInst;
        fn block_first_insertion_point(block: Block) -> MaybeInst;
        fn block_address_is_taken(block: Block) -> bool;
        fn function_block_number_limit(function: Function) -> u32;
        fn function_has_attribute(function: Function, name: &str) -> bool;
        fn function_attribute(function: Function, name: &str) -> String;
        fn function_set_attribute(function: Function, name: &str, value: &str);
    }

    impl Vec<Block> {}
}

impl Block {
    /// The block as an operand, which is what carries its name.
    pub fn value(self) -> Value {
        Value(self.0)
    }

    pub fn function(self) -> Function {
        Function::from_raw(unsafe { LLVMGetBasicBlockParent(self.raw()) })
    }

    /// An index for side tables, below [`Function::block_number_limit`]. It is no order.
    pub fn number(self) -> usize {
        ffi::block_number(self) as usize
    }

    /// It and the blocks after it in layout order, one step ahead.
    pub fn onwards(self) -> impl Iterator<Item = Block> + Clone {
        iter::successors(Some(self), |block| {
            Block::from_nullable(unsafe { LLVMGetNextBasicBlock(block.raw()) })
        })
    }

    /// Its instructions, one step ahead, so the loop's body may erase the one that it was given.
    pub fn instructions(self) -> impl Iterator<Item = Inst> + Clone {
        iter::successors(ffi::block_first(self).0, |inst| inst.next())
    }

    pub fn phis(self) -> impl Iterator<Item = Phi> + Clone {
        self.instructions().map_while(|inst| inst.as_phi())
    }

    /// The first instruction after its phis and its pad. A `catchswitch` block has none.
    pub fn first_insertion_point(self) -> Option<Inst> {
        ffi::block_first_insertion_point(self).0
    }

    #[track_caller]
    pub fn terminator(self) -> Inst {
        Inst::from_nullable(unsafe { LLVMGetBasicBlockTerminator(self.raw()) })
            .expect("the block is still being built")
    }

    /// One for each edge.
    pub fn successors(self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone {
        let terminator = self.terminator().raw();
        (0..unsafe { LLVMGetNumSuccessors(terminator) })
            .map(move |index| Block::from_raw(unsafe { LLVMGetSuccessor(terminator, index) }))
    }

    /// One for each edge.
    pub fn predecessors(self) -> impl Iterator<Item = Block> {
        self.value().users().filter(|user| user.opcode().is_terminator()).map(Inst::block)
    }

    /// The source of its only incoming edge.
    pub fn single_predecessor(self) -> Option<Block> {
        let mut predecessors = self.predecessors();
        predecessors.next().filter(|_| predecessors.next().is_none())
    }

    /// Redirects one edge. Phis and analyses are the caller's to repair.
    pub fn set_successor(self, index: usize, successor: Block) {
        assert!(index < self.successors().len());
        unsafe { LLVMSetSuccessor(self.terminator().raw(), index as u32, successor.raw()) }
    }

    pub fn address_is_taken(self) -> bool {
        ffi::block_address_is_taken(self)
    }

    /// Adds an empty block just before this one in the function's layout.
    pub fn new_block_before(self, name: &str) -> Block {
        let block = Block::from_raw(unsafe {
            LLVMInsertBasicBlockInContext(LLVMGetValueContext(self.raw()), self.raw(), c"".as_ptr())
        });
        block.value().set_name(name);
        block
    }
}

impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.value().label())
    }
}
super::debug_as_display!(Block);

impl Function {
    pub fn value(self) -> Value {
        Value(self.0)
    }

    pub fn name(self) -> String {
        self.value().name()
    }

    #[track_caller]
    pub fn entry(self) -> Block {
        self.blocks().next().expect("a declaration has no blocks")
    }

    /// Its blocks in layout order, unreachable ones included.
    pub fn blocks(self) -> impl Iterator<Item = Block> + Clone {
        let first = Block::from_nullable(unsafe { LLVMGetFirstBasicBlock(self.raw()) });
        first.into_iter().flat_map(Block::onwards)
    }

    pub fn block_number_limit(self) -> usize {
        ffi::function_block_number_limit(self) as usize
    }

    pub fn instructions(self) -> impl Iterator<Item = Inst> {
        self.blocks().flat_map(Block::instructions)
    }

    /// Whether it has this attribute, be it built in (`optsize`) or a string (`target-cpu`).
    pub fn has_attribute(self, name: &str) -> bool {
        ffi::function_has_attribute(self, name)
    }

    /// The value of a string attribute, or an empty string.
    pub fn attribute(self, name: &str) -> String {
        ffi::function_attribute(self, name)
    }

    pub fn set_attribute(self, name: &str, value: &str) {
        ffi::function_set_attribute(self, name, value);
    }

    /// Whether the user asked for small code, in which nothing may grow.
    pub fn optimises_for_size(self) -> bool {
        self.has_attribute("optsize") || self.has_attribute("minsize")
    }

    /// The module's target triple, which may be empty.
    pub fn triple(self) -> String {
        let triple = unsafe { LLVMGetTarget(LLVMGetGlobalParent(self.raw())) };
        unsafe { std::ffi::CStr::from_ptr(triple) }.to_string_lossy().into_owned()
    }

    /// The name of the module's source file.
    pub fn source_file(self) -> String {
        let mut length = 0;
        let module = unsafe { LLVMGetGlobalParent(self.raw()) };
        unsafe { copy_text(LLVMGetSourceFileName(module, &mut length), length) }
    }

    pub fn layout(self) -> Layout {
        Layout::from_raw(unsafe { LLVMGetModuleDataLayout(LLVMGetGlobalParent(self.raw())) })
    }

    pub fn types(self) -> Types {
        self.value().ty().types()
    }
}
