//! Copying a loop: unrolling it, or giving it other versions from inside a loop pass.
//!
//! Build a version where nothing reaches it yet, with [`Context::copy_loop`] and
//! [`Loops::new_loop`]. Then [`Context::enter_version`] links it in and makes every analysis true.

use rustc_hash::FxHashMap;

use super::loops::MaybeLoop;
use super::{Block, Builder, Context, Inst, Loop, Loops, Op, Value};

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("copies.h");
        type AnalysesRef = crate::llvm::context::AnalysesRef;
        type Block = crate::llvm::Block;
        type Inst = crate::llvm::Inst;
        type Loop = crate::llvm::Loop;
        type MaybeLoop = crate::llvm::loops::MaybeLoop;
        type Loops = crate::llvm::Loops;
        type Dominators = crate::llvm::Dominators;
        type Evolution = crate::llvm::Evolution;

        fn copies_copy_blocks(a: AnalysesRef, of: &[Block], before: Block, out: &mut Vec<Block>);
        fn copies_new_loop(loops: Loops, parent: MaybeLoop) -> Loop;
        fn copies_add_block(loops: Loops, l: Loop, block: Block);
        fn copies_add_edge(tree: Dominators, from: Block, to: Block);
        fn copies_forget_exit_phi(evolution: Evolution, l: Loop, phi: Inst);
        fn copies_dedicate_exits(l: Loop, tree: Dominators, loops: Loops);
        fn copies_close(l: Loop, tree: Dominators, loops: Loops, evolution: Evolution);
        fn copies_rebuild_memory(a: AnalysesRef);
        fn copies_in_loop_pass(a: AnalysesRef) -> bool;
        fn copies_enqueue(a: AnalysesRef, sibling: Loop);
        fn copies_set_unlikely(branch: Inst);
        fn context_unroll(a: AnalysesRef, l: Loop, count: u32);
    }
}

/// A copy of an innermost loop, with a preheader of its own.
pub struct LoopCopy {
    pub l: Loop,
    pub preheader: Block,
    copies: FxHashMap<Value, Value>,
}

impl LoopCopy {
    /// What stands for a value of the original. An invariant stands for itself.
    pub fn value(&self, original: Value) -> Value {
        self.copies.get(&original).copied().unwrap_or(original)
    }

    pub fn inst(&self, original: Inst) -> Inst {
        self.value(*original).as_inst().expect("the copy of an instruction is one")
    }

    /// Gives the phis of `outside` their inputs from the copy of the original's block `inside`.
    pub fn join_exit(&self, inside: Block, outside: Block) {
        let copy = self.inst(inside.terminator()).block();
        for phi in outside.phis() {
            let input = phi.value_from(inside).expect("a phi has an input for each edge");
            phi.add_incoming(self.value(input), copy);
        }
    }
}

impl Loops {
    /// A loop with no blocks. The first that it is given becomes its header.
    pub fn new_loop(self, parent: Option<Loop>) -> Loop {
        ffi::copies_new_loop(self, MaybeLoop(parent))
    }

    /// Adds a new block to `l`, if that is a loop, and to each loop around it.
    pub fn add_block(self, l: Option<Loop>, block: Block) {
        assert!(self.around(block).is_none());
        if let Some(l) = l {
            ffi::copies_add_block(self, l, block);
        }
    }
}

impl Loop {
    /// Whether its code means the same when it stands in two places.
    pub fn can_be_copied(self) -> bool {
        let can_copy = |inst: Inst| match inst.op() {
            Op::Call(call) => {
                !inst.opcode().is_terminator()
                    && !call.has_attribute("convergent")
                    && !call.has_attribute("noduplicate")
                    && (inst.ty().is_void() || inst.ty().kind() != super::TypeKind::Other)
            }
            Op::Jump(_) | Op::Branch(..) | Op::Switch(_) => true,
            _ => !inst.opcode().is_terminator(),
        };
        let can_copy =
            |block: Block| !block.address_is_taken() && block.instructions().all(can_copy);
        self.is_innermost() && self.is_simplified() && self.blocks().into_iter().all(can_copy)
    }
}

impl Context {
    /// Copies a loop that [can be copied](Loop::can_be_copied) into `parent`. The copy leaves for
    /// the original's exit blocks, whose phis are the caller's to [join](LoopCopy::join_exit).
    pub fn copy_loop(&self, original: Loop, parent: Option<Loop>, name: &str) -> LoopCopy {
        let entry = original.preheader().expect("the loop is simplified");
        let (originals, mut blocks) = (original.blocks(), Vec::new());
        let preheader = original.header().new_block_before(&format!("{name}.preheader"));
        ffi::copies_copy_blocks(self.analyses, &originals, original.header(), &mut blocks);
        blocks[0].value().set_name(name);
        let builder = Builder::at_end(preheader);
        builder.set_location(entry.terminator().location());
        builder.jump(blocks[0]);
        for phi in blocks[0].phis() {
            phi.set_incoming_block(usize::from(phi.incoming_block(0) != entry), preheader);
        }

        let loops = self.loops();
        loops.add_block(parent, preheader);
        let l = loops.new_loop(parent);
        let mut copies = FxHashMap::default();
        for (original, copy) in originals.into_iter().zip(blocks) {
            loops.add_block(Some(l), copy);
            copies.extend(original.instructions().zip(copy.instructions()).map(|(a, b)| (*a, *b)));
        }
        LoopCopy { l, preheader, copies }
    }

    /// Makes `guard`, which jumps to the preheader of the pass's own loop, go to `entry` if
    /// `condition` holds. That leads to the new loop `version`, which the pass manager will visit.
    pub fn enter_version(
        &self,
        own: Loop,
        guard: Block,
        condition: Value,
        entry: Block,
        version: Loop,
    ) {
        assert!(ffi::copies_in_loop_pass(self.analyses) && own.parent() == version.parent());
        let (dominators, loops, evolution) = (self.dominators(), self.loops(), self.evolution());
        for phi in own.exit_edges().into_iter().flat_map(|(_, outside)| outside.phis()) {
            ffi::copies_forget_exit_phi(evolution, own, *phi);
        }
        evolution.forget_loop(own.outwards().last().unwrap_or(own));
        evolution.forget_places();

        self.add_side_exit(guard, |builder, next| builder.branch(condition, entry, next), entry);
        for l in version.children().into_iter().chain([version, own]) {
            ffi::copies_dedicate_exits(l, dominators, loops);
        }
        ffi::copies_close(version, dominators, loops, evolution);
        ffi::copies_rebuild_memory(self.analyses);
        ffi::copies_enqueue(self.analyses, version);
    }

    /// Adds an empty block that runs just before `place`, in the rare case that `condition`
    /// holds. It is for code that touches no memory.
    pub fn add_rare_block(&self, condition: Value, place: Inst, name: &str) -> Block {
        let head = place.block();
        let rare = self.split_block(place);
        let tail = self.split_block(place);
        rare.value().set_name(name);
        tail.value().set_name(&format!("{name}.after"));
        self.add_side_exit(head, |builder, _| builder.branch(condition, rare, tail), tail);
        ffi::copies_set_unlikely(head.terminator());
        rare
    }

    /// Replaces the jump that ends `from` by a branch that can also go to `to`.
    fn add_side_exit(&self, from: Block, branch: impl FnOnce(&Builder, Block) -> Inst, to: Block) {
        let jump = from.terminator();
        let Op::Jump(next) = jump.op() else { panic!("`{jump}` is no jump") };
        branch(&Builder::before(jump), next);
        self.erase(jump);
        ffi::copies_add_edge(self.dominators(), from, to);
    }
}

impl Context {
    /// Repeats a loop's body, with the iterations that are left over outside it. Dominators, loops
    /// and ScalarEvolution stay true. Not for loop passes.
    pub fn unroll(&self, l: Loop, count: u32) {
        ffi::context_unroll(self.analyses, l, count);
    }
}
