//! Which instructions come before which.
//!
//! LLVM numbers a block anew after each insertion, so asking it between the rewrites of many
//! objects would be quadratic.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::llvm::{Block, Context, Inst, Value};

pub struct Order<'a> {
    cx: &'a Context,
    /// Each block as it was when it was first asked about.
    blocks: RefCell<FxHashMap<Block, FxHashMap<Inst, u32>>>,
}

impl<'a> Order<'a> {
    pub fn new(cx: &'a Context) -> Self {
        Order { cx, blocks: RefCell::default() }
    }

    /// Whether `first` has always run before `second`. It may say no if either is new.
    pub fn precedes(&self, first: Inst, second: Inst) -> bool {
        let block = first.block();
        if block != second.block() {
            return self.cx.dominators().is_available(*first, second);
        }
        let mut blocks = self.blocks.borrow_mut();
        let numbers =
            blocks.entry(block).or_insert_with(|| block.instructions().zip(0..).collect());
        numbers.get(&first).zip(numbers.get(&second)).is_some_and(|(one, other)| one < other)
    }

    /// Whether code before `place` is known to be able to use the value.
    pub fn is_available(&self, value: Value, place: Inst) -> bool {
        value.as_inst().is_none_or(|inst| self.precedes(inst, place))
    }
}
