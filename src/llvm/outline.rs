//! Moving blocks to a function of their own.

use rustc_hash::FxHashSet;

use super::{Block, Context, Function, Inst, Opcode, Value};

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("outline.h");
        type Value = crate::llvm::Value;
        type Block = crate::llvm::Block;
        type Function = crate::llvm::Function;

        fn furthest_object(pointer: Value) -> Value;
        fn blocks_outline(blocks: &[Block], suffix: &str) -> Function;
    }
}

impl Context {
    /// Whether parts of the function may be outlined at all. A walk over the call graph does not
    /// expect new functions, and a call in a funclet would need its pad.
    pub fn may_outline(&self) -> bool {
        let is_pad = |inst: Inst| matches!(inst.opcode(), Opcode::CatchPad | Opcode::CleanupPad);
        // A new function would inherit these, and return from an interrupt or be exported too.
        let is_special = ["interrupt", "wasm-export-name"]
            .iter()
            .any(|name| self.function().has_attribute(name));
        !self.shared.walks_call_graph.get()
            && !is_special
            && !self.function().instructions().any(is_pad)
    }
}

impl Function {
    /// Moves blocks to a new function that is never inlined, and calls that instead. Only the first
    /// may be entered from outside, and they must have no exception handling and no `va_start`.
    /// The stack objects, which only they use, go along.
    pub fn outline(blocks: &[Block], objects: &[Inst], suffix: &str) -> Option<Function> {
        if may_pass_global(blocks) {
            return None;
        }
        let move_to = |block: Block| {
            let first = block.instructions().next().expect("the block has a terminator");
            objects.iter().for_each(|object| object.move_before(first));
        };
        move_to(blocks[0]);
        let function = ffi::blocks_outline(blocks, suffix);
        move_to(function.entry());
        Some(function)
    }
}

/// Whether an address in a global may become an argument or a result. GlobalsAA, which no function
/// pass can invalidate, would go on believing that no such pointer aliases that global.
fn may_pass_global(blocks: &[Block]) -> bool {
    let inside: FxHashSet<Block> = blocks.iter().copied().collect();
    let is_outside = |inst: Inst| !inside.contains(&inst.block());
    let enters = |value: Value| {
        value.ty().is_pointer()
            && value.as_inst().is_some_and(is_outside)
            && ffi::furthest_object(value).is_global()
    };
    let leaves = |inst: Inst| inst.ty().is_pointer() && inst.users().any(is_outside);
    let mut code = blocks.iter().flat_map(|block| block.instructions());
    code.any(|inst| leaves(inst) || inst.operands().any(enters))
}
