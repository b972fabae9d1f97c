//! The dominator tree.

use super::handle::handle;
use super::{Block, Function, Inst, Value};

handle! {
    Dominators = "gp::Dominators"
}

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("dominators.h");
        type Dominators = super::Dominators;
        type Value = crate::llvm::Value;
        type Inst = crate::llvm::Inst;
        type Block = crate::llvm::Block;
        type MaybeBlock = crate::llvm::block::MaybeBlock;
        type Function = crate::llvm::Function;

        fn dom_is_reachable(tree: Dominators, block: Block) -> bool;
        fn dom_dominates(tree: Dominators, above: Block, below: Block) -> bool;
        fn dom_is_available(tree: Dominators, value: Value, place: Inst) -> bool;
        fn dom_parent(tree: Dominators, block: Block) -> MaybeBlock;
        fn dom_depth(tree: Dominators, block: Block) -> u32;
        fn dom_common(tree: Dominators, one: Block, other: Block) -> Block;
        fn dom_preorder(tree: Dominators, root: Block, out: &mut Vec<Block>);
        fn dom_recalculate(tree: Dominators, function: Function);
        fn reverse_post_order(function: Function, out: &mut Vec<Block>);
    }
}

impl Dominators {
    pub fn is_reachable(self, block: Block) -> bool {
        ffi::dom_is_reachable(self, block)
    }

    /// A block dominates itself, and every unreachable block.
    pub fn dominates(self, above: Block, below: Block) -> bool {
        ffi::dom_dominates(self, above, below)
    }

    /// Whether code inserted before `place` may use `value`.
    pub fn is_available(self, value: Value, place: Inst) -> bool {
        ffi::dom_is_available(self, value, place)
    }

    /// The immediate dominator. The entry and unreachable blocks have none.
    pub fn parent(self, block: Block) -> Option<Block> {
        ffi::dom_parent(self, block).0
    }

    /// The distance from the entry, for a reachable block.
    pub fn depth(self, block: Block) -> u32 {
        assert!(self.is_reachable(block));
        ffi::dom_depth(self, block)
    }

    /// The nearest block that dominates two reachable ones.
    pub fn common(self, one: Block, other: Block) -> Block {
        assert!(self.is_reachable(one) && self.is_reachable(other));
        ffi::dom_common(self, one, other)
    }

    /// The blocks that a reachable block dominates, depth first, each before its children.
    pub fn preorder(self, root: Block) -> Vec<Block> {
        assert!(self.is_reachable(root));
        let mut blocks = Vec::new();
        ffi::dom_preorder(self, root, &mut blocks);
        blocks
    }

    /// Rebuilds the tree after edges have changed.
    pub fn recalculate(self, function: Function) {
        ffi::dom_recalculate(self, function);
    }
}

impl Function {
    /// Its reachable blocks, each before its successors but for back edges.
    pub fn reverse_post_order(self) -> Vec<Block> {
        let mut blocks = Vec::new();
        ffi::reverse_post_order(self, &mut blocks);
        blocks
    }
}
