//! A first look at loops, cheap enough for any function: their size, and what rules them out.

use rustc_hash::FxHashMap;

use super::decline::{Declined, Why};
use super::effects::Effect;
use super::flow::{Item, heavier_successor, normal_exits};
use super::limits;
use crate::llvm::{Block, Context, Inst, Loop, Op, Predicate};

/// How many blocks may lie between two loops of one region.
const MOST_BETWEEN: usize = 12;

/// Of a loop with all those inside it.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub obstacle: Option<Declined>,
    pub instructions: usize,
    pub blocks: usize,
    pub loops: usize,
    pub height: usize,
}

pub struct Survey<'a> {
    cx: &'a Context,
    /// Each before the loops inside it.
    pub loops: Vec<Loop>,
    pub summaries: FxHashMap<Loop, Summary>,
}

impl Summary {
    pub fn add(&mut self, other: Summary) {
        self.obstacle = self.obstacle.or(other.obstacle);
        self.instructions += other.instructions;
        self.blocks += other.blocks;
        self.loops += other.loops;
        self.height = self.height.max(other.height);
    }

    pub fn is_too_large(&self) -> bool {
        self.instructions > limits::INSTRUCTIONS
            || self.blocks > limits::BLOCKS
            || self.height > limits::DEPTH
    }
}

impl<'a> Survey<'a> {
    pub fn new(cx: &'a Context) -> Self {
        Survey { cx, loops: Vec::new(), summaries: FxHashMap::default() }
    }

    /// Looks at a loop that no other holds, and at all those inside it.
    pub fn add(&mut self, outermost: Loop) {
        let (first, forest) = (self.loops.len(), self.cx.loops());
        self.loops.push(outermost);
        let mut next = first;
        while let Some(&l) = self.loops.get(next) {
            self.loops.extend(l.children());
            next += 1;
        }
        let mut own: FxHashMap<Loop, Vec<Block>> = FxHashMap::default();
        for block in outermost.blocks() {
            own.entry(forest.around(block).unwrap_or(outermost)).or_default().push(block);
        }
        for &l in self.loops[first..].iter().rev() {
            let mut summary = self.summaries.get(&l).copied().unwrap_or_default();
            summary.loops += 1;
            summary.height += 1;
            for &block in &own[&l] {
                if summary.obstacle.is_none() {
                    summary.add(self.block(block));
                }
                if summary.obstacle.is_none() && summary.is_too_large() {
                    summary.obstacle = Some(Why::TooLarge.at(l.header().terminator()));
                }
            }
            self.summaries.insert(l, summary);
            if let Some(parent) = l.parent() {
                self.summaries.entry(parent).or_default().add(summary);
            }
        }
    }

    pub fn block(&self, block: Block) -> Summary {
        let (mut summary, layout) = (Summary { blocks: 1, ..Summary::default() }, self.cx.layout());
        for inst in block.instructions().take(limits::INSTRUCTIONS + 1) {
            summary.instructions += 1;
            if let Err(obstacle) = Effect::of(inst, layout) {
                return Summary { obstacle: Some(obstacle), ..summary };
            }
        }
        summary
    }

    pub fn is_clear(&self, l: Loop) -> bool {
        self.summaries[&l].obstacle.is_none()
    }

    /// Whether the loop is the copy that unswitching has made for when a loop inside it is empty.
    pub fn is_degenerate(&self, l: Loop) -> bool {
        let dominators = self.cx.dominators();
        let above =
            std::iter::successors(dominators.parent(l.header()), |&block| dominators.parent(block));
        above.take(2 * MOST_BETWEEN).any(|block| {
            block.single_predecessor().is_some_and(|from| {
                side_for_tiny_size(from) == Some(block)
                    && heavier_successor(from, self.cx.loops().around(from), self.cx.loops())
                        .is_some_and(|heavier| heavier != block)
            })
        })
    }

    /// The way from a loop to the one that follows it, which is the last item.
    pub fn way_on(&self, from: Loop) -> Option<Vec<Item>> {
        let (level, forest) = (from.parent(), self.cx.loops());
        let [(_, mut block)] = normal_exits(from)[..] else { return None };
        let mut way = Vec::new();
        while way.len() < MOST_BETWEEN && level.is_none_or(|around| around.header() != block) {
            let item = Item::starting(block, level, forest).filter(|item| !way.contains(item))?;
            way.push(item);
            block = match (item, block.terminator().op()) {
                (Item::Loop(next), _) => {
                    return (next != from && self.is_clear(next)).then_some(way);
                }
                _ if self.block(block).obstacle.is_some() => return None,
                (_, Op::Jump(next)) => next,
                _ => heavier_successor(block, level, forest)?,
            };
        }
        None
    }
}

/// Where a branch on a size goes if that size is tiny. What is only ever compared with
/// constants is more likely a flag.
fn side_for_tiny_size(block: Block) -> Option<Block> {
    let Op::Branch(test, on_true, on_false) = block.terminator().op() else { return None };
    let Op::ICmp(predicate, size, limit) = test.op() else { return None };
    let limit = limit.as_i64().filter(|limit| (-1..8).contains(limit))?;
    let is_test = |user: Inst| matches!(user.op(), Op::ICmp(_, _, other) if other.is_constant());
    match predicate.signed() {
        Predicate::Slt => Some(on_true),
        Predicate::Sgt => Some(on_false),
        Predicate::Eq if limit == 0 && !size.users().take(16).all(is_test) => Some(on_true),
        _ => None,
    }
}
