//! The control flow of a region, without the edges that the model assumes are never taken.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::decline::{Result, Why};
use super::limits;
use crate::llvm::{Block, Inst, Loop, Loops, Op, Opcode, Phi, Value};

/// How many blocks may lie between a failed check and the end of the program.
const FAILURE_BLOCKS: usize = 16;

/// A block of one loop, or a whole loop inside it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Item {
    Block(Block),
    Loop(Loop),
}

/// One path through some loops that follow one another.
#[derive(Clone)]
pub struct Line {
    /// The region starts with this block's terminator.
    pub entry: Block,
    /// It ends with a loop.
    pub items: Vec<Item>,
}

/// The ways in which a loop goes on and ends.
#[derive(Clone, Copy)]
pub struct Ends {
    pub latch: Block,
    pub exiting: Block,
    pub exit: Block,
}

pub struct Flow {
    pub loops: Loops,
    pub line: Line,
    /// The depth in the function of the loops around the region.
    base_depth: usize,
    blocks: FxHashSet<Block>,
    dead_edges: FxHashSet<(Block, Block)>,
    dead_blocks: FxHashSet<Block>,
    /// Blocks whose branch must be shown to avoid their dead edges.
    forced: FxHashSet<Block>,
    /// The live body of each loop, each item before its successors.
    bodies: FxHashMap<Loop, (Vec<Item>, Ends)>,
}

impl Item {
    pub fn first_block(self) -> Block {
        match self {
            Item::Block(block) => block,
            Item::Loop(l) => l.header(),
        }
    }

    pub fn blocks(self) -> Vec<Block> {
        match self {
            Item::Block(block) => vec![block],
            Item::Loop(l) => l.blocks(),
        }
    }

    /// The item directly in `level` that starts with the block.
    pub fn starting(block: Block, level: Option<Loop>, loops: Loops) -> Option<Item> {
        match loops.around(block) {
            around if around == level => Some(Item::Block(block)),
            Some(l) if l.header() == block && l.parent() == level => Some(Item::Loop(l)),
            _ => None,
        }
    }
}

impl Line {
    pub fn loops(&self) -> impl Iterator<Item = Loop> {
        self.items.iter().filter_map(|item| if let Item::Loop(l) = item { Some(*l) } else { None })
    }
}

/// Whether the block only leads to a panic, a throw or an abort.
pub fn is_failure(block: Block) -> bool {
    // Each path is counted on its own, so a cycle runs into the limit.
    let mut pending: SmallVec<[Block; 4]> = smallvec![block];
    for _ in 0..=FAILURE_BLOCKS {
        let Some(block) = pending.pop() else { return true };
        match block.terminator().opcode() {
            Opcode::Unreachable => {}
            Opcode::Invoke => pending.extend(block.successors().next()),
            Opcode::Br => pending.extend(block.successors()),
            _ => return false,
        }
    }
    false
}

/// Whether to get to the block is undefined behaviour.
pub fn is_undefined(block: Block) -> bool {
    block.instructions().next().is_some_and(|first| first.opcode() == Opcode::Unreachable)
}

/// The edges by which a loop ends, other than by failing. It may end a program all the same.
pub fn normal_exits(l: Loop) -> Vec<(Block, Block)> {
    let mut exits = l.exit_edges();
    if exits.iter().all(|exit| is_failure(exit.1)) {
        exits.retain(|exit| Some(exit.0) == l.latch());
    } else {
        exits.retain(|exit| !is_failure(exit.1));
    }
    exits
}

/// How many loops, fills and copies control can reach from a block without going round `level`.
/// The copy that unswitching made for "no loop is empty" is the one with the most.
pub fn weight(from: Block, level: Option<Loop>, loops: Loops) -> usize {
    let (mut seen, mut pending, mut weight) = (FxHashSet::default(), vec![from], 0);
    while let Some(block) = pending.pop().filter(|_| seen.len() < limits::BLOCKS) {
        if level.is_none_or(|l| l.contains(block) && l.header() != block) && seen.insert(block) {
            let is_fill = |inst: Inst| {
                let name = inst.as_call().and_then(|call| call.intrinsic());
                name.is_some_and(|name| name.starts_with("llvm.mem"))
            };
            weight += 2 * usize::from(loops.around(block).is_some_and(|l| l.header() == block));
            weight += usize::from(block.instructions().any(is_fill));
            pending.extend(block.successors());
        }
    }
    weight
}

/// The successor with the most work behind it, if there is just one.
pub fn heavier_successor(block: Block, level: Option<Loop>, loops: Loops) -> Option<Block> {
    let Op::Branch(_, one, other) = block.terminator().op() else { return None };
    let weigh = |to| {
        let stays = level.is_none_or(|l| l.contains(to));
        (!is_failure(to), stays, weight(to, level, loops))
    };
    match weigh(one).cmp(&weigh(other)) {
        std::cmp::Ordering::Equal => None,
        order => Some(if order.is_gt() { one } else { other }),
    }
}

impl Flow {
    pub fn new(line: Line, loops: Loops) -> Flow {
        let mut flow = Flow {
            loops,
            base_depth: loops.around(line.entry).map_or(0, Loop::depth),
            blocks: line.items.iter().flat_map(|item| item.blocks()).collect(),
            dead_edges: FxHashSet::default(),
            dead_blocks: FxHashSet::default(),
            forced: FxHashSet::default(),
            bodies: FxHashMap::default(),
            line: line.clone(),
        };
        let sources = [Item::Block(line.entry)].into_iter().chain(line.items.iter().copied());
        for (from, to) in sources.zip(&line.items) {
            if let Item::Block(from) = from {
                flow.force(from, |next| next == to.first_block());
            }
        }
        flow
    }

    pub fn contains(&self, block: Block) -> bool {
        self.blocks.contains(&block)
    }

    /// The instruction behind a value, if the region computes it.
    pub fn inside(&self, value: Value) -> Option<Inst> {
        value.as_inst().filter(|inst| self.contains(inst.block()))
    }

    /// How many of the region's loops surround this one.
    pub fn depth(&self, l: Loop) -> usize {
        l.depth() - self.base_depth - 1
    }

    /// The loop of the region that starts with this block.
    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.loops.around(block).filter(|l| l.header() == block && self.contains(block))
    }

    pub fn is_live(&self, from: Block, to: Block) -> bool {
        (from == self.line.entry || self.contains(from))
            && !self.dead_blocks.contains(&from)
            && !self.dead_edges.contains(&(from, to))
    }

    pub fn is_forced(&self, block: Block) -> bool {
        self.forced.contains(&block)
    }

    /// Without repeats.
    pub fn successors(&self, block: Block) -> Vec<Block> {
        let mut all: Vec<Block> = Vec::new();
        for to in block.successors() {
            if self.is_live(block, to) && !all.contains(&to) {
                all.push(to);
            }
        }
        all
    }

    pub fn inputs(&self, phi: Phi) -> impl Iterator<Item = (Value, Block)> {
        let block = phi.block();
        phi.incoming().filter(move |input| self.is_live(input.1, block))
    }

    /// Looks through each phi that has only one live input.
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(phi) = value.as_phi().filter(|phi| self.contains(phi.block())) {
            let mut inputs = self.inputs(phi).map(|input| input.0).filter(|&each| each != value);
            match inputs.next() {
                Some(first) if inputs.all(|each| each == first) && !self.is_dead(phi.block()) => {
                    value = first
                }
                _ => break,
            }
        }
        value
    }

    pub fn is_dead(&self, block: Block) -> bool {
        self.dead_blocks.contains(&block)
    }

    /// Notes an edge that is proved never to be taken.
    pub fn kill_edge(&mut self, from: Block, to: Block) {
        self.dead_edges.insert((from, to));
    }

    pub fn kill(&mut self, item: Item) {
        self.dead_blocks.extend(item.blocks());
    }

    /// Assumes that the block goes only to these successors.
    pub fn force(&mut self, block: Block, is_taken: impl Fn(Block) -> bool) {
        for to in block.successors().filter(|&to| !is_taken(to)) {
            self.dead_edges.insert((block, to));
            if !is_undefined(to) {
                self.forced.insert(block);
            }
        }
    }

    pub fn body(&self, l: Loop) -> Option<&[Item]> {
        self.bodies.get(&l).map(|body| &body.0[..])
    }

    pub fn ends(&self, l: Loop) -> Option<Ends> {
        self.bodies.get(&l).map(|body| body.1)
    }

    /// The items of a loop, each before its successors, and side by side in layout order.
    pub fn sorted_items(&self, l: Loop) -> Result<Vec<Item>> {
        let next = |item: Item| -> Vec<Item> {
            let targets: Vec<Block> = match item {
                Item::Block(block) => block.successors().collect(),
                Item::Loop(inner) => inner.exit_edges().iter().map(|exit| exit.1).collect(),
            };
            let targets = targets.into_iter().filter(|&to| to != l.header());
            targets.filter_map(|to| Item::starting(to, Some(l), self.loops)).collect()
        };
        let header = Item::Block(l.header());
        let (mut order, mut stack) = (Vec::new(), vec![(header, next(header))]);
        while let Some((item, pending)) = stack.last_mut() {
            let item = *item;
            match pending.pop() {
                None => order.extend(stack.pop().map(|top| top.0)),
                Some(to) if order.contains(&to) => {}
                Some(to) if stack.iter().any(|open| open.0 == to) => {
                    return Err(Why::Tangled.at(item.first_block().terminator()));
                }
                Some(to) => stack.push((to, next(to))),
            }
        }
        order.reverse();
        Ok(order)
    }

    /// Records the body of a loop once its edges are decided.
    pub fn close(&mut self, l: Loop, items: Vec<Item>) -> Result<()> {
        let header = l.header();
        let mut latches: Vec<Block> =
            header.predecessors().filter(|&from| l.contains(from)).collect();
        latches.retain(|&from| self.is_live(from, header));
        let [latch] = latches[..] else { return Err(Why::Tangled.at(header.terminator())) };
        let mut exits = l.exit_edges();
        exits.retain(|&(from, to)| self.is_live(from, to));
        if let [_, _, ..] = exits[..] {
            let early = exits.iter().find(|exit| exit.0 != latch).unwrap_or(&exits[0]);
            return Err(Why::EarlyExit.at(early.0.terminator()));
        }
        let &(exiting, exit) = exits.first().ok_or(Why::Bound.at(latch.terminator()))?;
        if self.loops.around(exiting) != Some(l) {
            return Err(Why::EarlyExit.at(exiting.terminator()));
        }
        self.bodies.insert(l, (items, Ends { latch, exiting, exit }));
        Ok(())
    }
}
