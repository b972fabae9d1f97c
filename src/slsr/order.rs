//! A function's reachable instructions, numbered in reverse post-order.

use std::cell::{Cell, OnceCell, RefCell};

use rustc_hash::FxHashMap;

use crate::llvm::{Block, Context, Inst, Loop, Loops, Opcode, Value};

/// An instruction, or the place just before it. One that dominates another has a lower position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Position(u32);

impl Position {
    pub const ENTRY: Self = Self(0);
}

/// Holding a basis in a register for longer than this is not worth the instructions that it saves.
const NEAR: u32 = 256;
/// Over a longer stretch, other work is likely to want all the registers at some point.
const QUIET: u32 = 128;

pub struct Order<'a> {
    pub cx: &'a Context,
    instructions: Vec<(Inst, Block)>,
    /// Beside `instructions`, so that a search need not touch those that it passes over.
    opcodes: Vec<Opcode>,
    /// By number, the start of each block that is not yet in `positions`.
    unindexed: Vec<Cell<Option<Position>>>,
    positions: RefCell<FxHashMap<Inst, Position>>,
    loops: OnceCell<Loops>,
    last_uses: RefCell<FxHashMap<Value, Position>>,
}

impl<'a> Order<'a> {
    pub fn new(cx: &'a Context) -> Self {
        let (mut instructions, mut opcodes) = (Vec::new(), Vec::new());
        let unindexed = vec![Cell::new(None); cx.function().block_number_limit()];
        for block in cx.function().reverse_post_order() {
            unindexed[block.number()].set(Some(Position(instructions.len() as u32)));
            for inst in block.instructions() {
                instructions.push((inst, block));
                opcodes.push(inst.opcode());
            }
        }
        Self {
            cx,
            instructions,
            opcodes,
            loops: OnceCell::new(),
            unindexed,
            positions: RefCell::default(),
            last_uses: RefCell::default(),
        }
    }

    /// The instructions with these opcodes, in order.
    pub fn with_opcode(
        &self,
        is_wanted: impl Fn(Opcode) -> bool,
    ) -> impl Iterator<Item = (Inst, Position)> {
        let all = self.opcodes.iter().zip((0..).map(Position));
        all.filter(move |pair| is_wanted(*pair.0)).map(|pair| (self.inst(pair.1), pair.1))
    }

    pub fn instructions_from(&self, first: Position) -> impl Iterator<Item = (Inst, Position)> {
        let rest = self.instructions[first.0 as usize..].iter();
        rest.map(|pair| pair.0).zip((first.0..).map(Position))
    }

    pub fn inst(&self, position: Position) -> Inst {
        self.instructions[position.0 as usize].0
    }

    pub fn block(&self, position: Position) -> Block {
        self.instructions[position.0 as usize].1
    }

    pub fn loop_at(&self, position: Position) -> Option<Loop> {
        self.loops.get_or_init(|| self.cx.loops()).around(self.block(position))
    }

    pub fn share_loop(&self, one: Position, other: Position) -> bool {
        self.block(one) == self.block(other) || self.loop_at(one) == self.loop_at(other)
    }

    /// Whether the value is a phi in the header of the loop around `position`.
    pub fn is_counter(&self, value: Value, position: Position) -> bool {
        let header = || self.loop_at(position).map(Loop::header);
        value.as_phi().is_some_and(|phi| Some(phi.block()) == header())
    }

    /// `None` for new and unreachable instructions.
    pub fn position(&self, inst: Inst) -> Option<Position> {
        let mut positions = self.positions.borrow_mut();
        // A block is indexed when it is first asked about.
        if let Some(start) = self.unindexed[inst.block().number()].take() {
            let own = |pair: &(Inst, Position)| self.block(pair.1) == inst.block();
            positions.extend(self.instructions_from(start).take_while(own));
        }
        positions.get(&inst).copied()
    }

    /// The last reachable user of an instruction or an argument.
    pub fn last_use(&self, value: Value) -> Position {
        *self.last_uses.borrow_mut().entry(value).or_insert_with(|| {
            value.users().filter_map(|user| self.position(user)).max().unwrap_or(Position::ENTRY)
        })
    }

    /// A position dominates itself.
    pub fn dominates(&self, above: Position, below: Position) -> bool {
        let (upper, lower) = (self.block(above), self.block(below));
        above <= below && (upper == lower || self.cx.dominators().dominates(upper, lower))
    }

    /// The last place that dominates both.
    pub fn meet(&self, one: Position, other: Position) -> Position {
        let (first, second) = (one.min(other), one.max(other));
        if self.dominates(first, second) {
            return first;
        }
        let common = self.cx.dominators().common(self.block(first), self.block(second));
        self.position(common.terminator()).expect("a dominator of reachable code is reachable")
    }

    pub fn are_near(&self, earlier: Position, later: Position) -> bool {
        later.0.saturating_sub(earlier.0) <= NEAR
    }

    /// Whether the stretch is short, straight and calls nothing, so that some registers are likely
    /// free.
    pub fn is_quiet_between(&self, start: Position, end: Position) -> bool {
        let is_call = |(inst, _): &(Inst, Block)| {
            inst.as_call().is_some_and(|call| call.intrinsic().is_none())
        };
        end.0 - start.0 <= QUIET
            && self.block(start) == self.block(end)
            && !self.instructions[start.0 as usize..end.0 as usize].iter().any(is_call)
    }

    /// Whether `later` is near, and sure to run after `earlier`.
    pub fn leads_to(&self, earlier: Position, later: Position) -> bool {
        let mut between = (earlier.0..later.0).map(|index| self.inst(Position(index)));
        self.are_near(earlier, later)
            && self.block(earlier) == self.block(later)
            && between.all(|inst| inst.is_erased() || inst.always_continues())
    }

    /// Nothing may stand before a `catchswitch`, and a `callbr` may define the operands.
    pub fn can_insert_at(&self, position: Position) -> bool {
        !matches!(self.inst(position).opcode(), Opcode::CatchSwitch | Opcode::CallBr)
    }
}
