//! Natural loops.

use std::{fmt, iter};

use super::handle::handle;
use super::{Block, Inst, Location, Value};

handle! {
    /// A function's forest of loops.
    Loops = "gp::Loops"
}

handle! {
    Loop = "gp::Loop", MaybeLoop = "gp::MaybeLoop"
}

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("loops.h");
        type Loops = super::Loops;
        type Loop = super::Loop;
        type MaybeLoop = super::MaybeLoop;
        type Block = crate::llvm::Block;
        type Inst = crate::llvm::Inst;
        type MaybeBlock = crate::llvm::block::MaybeBlock;
        type MaybeLocation = crate::llvm::inst::MaybeLocation;

        fn loops_outermost(loops: Loops) -> &'static [Loop];
        fn loops_around(loops: Loops, block: Block) -> MaybeLoop;
        fn loop_blocks(l: Loop) -> &'static [Block];
        fn loop_children(l: Loop) -> &'static [Loop];
        fn loop_parent(l: Loop) -> MaybeLoop;
        fn loop_preheader(l: Loop) -> MaybeBlock;
        fn loop_latch(l: Loop) -> MaybeBlock;
        fn loop_contains(l: Loop, block: Block) -> bool;
        fn loop_is_simplified(l: Loop) -> bool;
        fn loop_must_progress(l: Loop) -> bool;
        fn loop_location(l: Loop) -> MaybeLocation;
        fn loop_hint(l: Loop, name: &str, value: &mut i64) -> bool;
        fn loop_set_hint(l: Loop, name: &str, value: u32);
        fn latch_add_hint(latch: Inst, name: &str);
    }
}

impl Loops {
    /// The loops that no other holds, last in the program first.
    pub fn outermost(self) -> Vec<Loop> {
        ffi::loops_outermost(self).to_vec()
    }

    /// The innermost loop that holds the block.
    pub fn around(self, block: Block) -> Option<Loop> {
        ffi::loops_around(self, block).0
    }
}

impl Loop {
    pub fn header(self) -> Block {
        ffi::loop_blocks(self)[0]
    }

    /// The header, then the other blocks, those of inner loops included.
    pub fn blocks(self) -> Vec<Block> {
        ffi::loop_blocks(self).to_vec()
    }

    pub fn children(self) -> Vec<Loop> {
        ffi::loop_children(self).to_vec()
    }

    pub fn is_innermost(self) -> bool {
        ffi::loop_children(self).is_empty()
    }

    pub fn parent(self) -> Option<Loop> {
        ffi::loop_parent(self).0
    }

    /// This loop, then each one around it.
    pub fn outwards(self) -> impl Iterator<Item = Loop> {
        iter::successors(Some(self), |each| each.parent())
    }

    /// 1 for an outermost loop.
    pub fn depth(self) -> usize {
        self.outwards().count()
    }

    /// The only block outside that enters the loop, if it goes nowhere else.
    pub fn preheader(self) -> Option<Block> {
        ffi::loop_preheader(self).0
    }

    /// The only block with a back edge.
    pub fn latch(self) -> Option<Block> {
        ffi::loop_latch(self).0
    }

    pub fn contains(self, block: Block) -> bool {
        ffi::loop_contains(self, block)
    }

    /// Whether the value is defined outside the loop.
    pub fn is_invariant(self, value: Value) -> bool {
        value.as_inst().is_none_or(|inst| !self.contains(inst.block()))
    }

    /// The edges that leave it: the block inside, then the block outside.
    pub fn exit_edges(self) -> Vec<(Block, Block)> {
        let blocks = ffi::loop_blocks(self).iter();
        let edges = blocks.flat_map(|&from| from.successors().map(move |to| (from, to)));
        edges.filter(|&(_, to)| !self.contains(to)).collect()
    }

    /// Whether it has a preheader, one latch, and exit blocks that only it reaches.
    pub fn is_simplified(self) -> bool {
        ffi::loop_is_simplified(self)
    }

    /// Whether running for ever without an effect would be undefined.
    pub fn must_progress(self) -> bool {
        ffi::loop_must_progress(self)
    }

    /// Where it starts in the source.
    pub fn location(self) -> Option<Location> {
        ffi::loop_location(self).0
    }

    /// The number under a name in its `llvm.loop` metadata, or 1 for a name without one.
    pub fn hint(self, name: &str) -> Option<i64> {
        let mut value = 1;
        ffi::loop_hint(self, name, &mut value).then_some(value)
    }

    pub fn set_hint(self, name: &str, value: u32) {
        ffi::loop_set_hint(self, name, value);
    }
}

impl Inst {
    /// Sets hints on the loop that this branch closes, which no analysis need know yet.
    pub fn set_loop_hints(self, names: &[&str]) {
        names.iter().for_each(|name| ffi::latch_add_hint(self, name));
    }
}

impl fmt::Display for Loop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "loop {}", self.header())
    }
}
super::debug_as_display!(Loop);
