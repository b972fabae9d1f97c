//! Chooses the edges that a model leaves out: failed checks, and the ways round empty loops.

use super::decline::Result;
use super::flow::{Item, heavier_successor, is_failure, normal_exits};
use super::numbers::Numbers;
use crate::llvm::{Block, Loop, Op};

impl Numbers<'_> {
    /// Decides the edges of a loop and of those inside it.
    pub fn shape(&mut self, l: Loop) -> Result<()> {
        let (exits, mut live) = (normal_exits(l), Vec::new());
        for item in self.flow.sorted_items(l)? {
            let first = item.first_block();
            let is_outside = |from| !matches!(item, Item::Loop(inner) if inner.contains(from));
            let mut sources = first.predecessors().filter(|&from| is_outside(from));
            if !live.is_empty() && !sources.any(|from| self.flow.is_live(from, first)) {
                self.flow.kill(item);
                continue;
            }
            match item {
                Item::Loop(inner) => self.shape(inner)?,
                Item::Block(block) => self.choose_edges(block, l, &exits),
            }
            live.push(item);
        }
        self.invariants.reconsider();
        self.flow.close(l, live)
    }

    fn choose_edges(&mut self, block: Block, l: Loop, exits: &[(Block, Block)]) {
        self.flow
            .force(block, |to| l.contains(to) || exits.contains(&(block, to)) || !is_failure(to));
        if let Op::Branch(test, ..) = block.terminator().op()
            && self.flow.successors(block).len() == 2
            && self.invariant(test).is_some()
            && let Some(heavier) = heavier_successor(block, Some(l), self.flow.loops)
        {
            self.flow.force(block, |to| to == heavier);
            self.invariants.reconsider();
        }
    }
}
