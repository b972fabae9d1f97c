//! Writes lowered code as IR.
//!
//! This file has the control flow. Values that outlive a block are written to stack variables,
//! which all become registers at the end.

mod cells;
mod checks;
mod forms;
mod join;
mod loops;
mod memory;
mod statements;
mod transpose;

use rustc_hash::FxHashMap;

use super::Program;
use crate::llvm::{Block, Builder, Context, Inst, Predicate, Type, Value};
use crate::scop::Var;
use cells::{Cell, Held};
use forms::Pure;
pub use join::replace;

/// What LLVM's own loop passes may do to a new loop.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tuning {
    Open,
    Final,
}

struct Writer<'a> {
    cx: &'a Context,
    program: &'a Program,
    b: Builder,
    /// The type of all counters, bounds and offsets.
    index: Type,
    /// New blocks go before this one.
    end: Block,
    /// New stack objects go before this.
    frame: Inst,
    variables: Vec<Inst>,
    counters: FxHashMap<Var, Value>,
    /// Results that dominate the current block, for each open branch or loop.
    results: Vec<FxHashMap<Pure, Value>>,
    /// The stack objects of scalars by array, and of packed operands under `None`.
    homes: FxHashMap<Option<usize>, Value>,
    packed_bytes: i64,
    /// For each type, where accesses go that must not happen.
    sinks: FxHashMap<Type, Value>,
    /// The variables of kept cells, by the id of their group.
    registers: FxHashMap<(usize, Cell), Value>,
    /// What straight-line code has loaded, or has yet to store.
    held: Vec<Held>,
    widest_vector: u64,
}

impl<'a> Writer<'a> {
    fn new(cx: &'a Context, program: &'a Program, first: Block, end: Block) -> Self {
        Writer {
            cx,
            program,
            b: Builder::at_end(first),
            index: cx.types().int(64),
            end,
            frame: cx.function().entry().instructions().next().expect("the block has a terminator"),
            variables: Vec::new(),
            counters: FxHashMap::default(),
            results: vec![FxHashMap::default()],
            homes: FxHashMap::default(),
            packed_bytes: program.packed_bytes,
            sinks: FxHashMap::default(),
            registers: FxHashMap::default(),
            held: Vec::new(),
            widest_vector: 0,
        }
    }

    fn block(&self, name: &str) -> Block {
        self.end.new_block_before(name)
    }

    fn stack_object(&self, ty: Type, alignment: u64) -> Inst {
        let at_frame = Builder::before(self.frame);
        at_frame.set_location(None);
        *at_frame.alloca(ty, alignment)
    }

    fn variable(&mut self, ty: Type) -> Value {
        let variable = self.stack_object(ty, 1);
        self.variables.push(variable);
        *variable
    }

    fn variable_from(&mut self, value: Value) -> Value {
        let variable = self.variable(value.ty());
        self.set(variable, value);
        variable
    }

    fn get(&self, variable: Value) -> Value {
        let ty = variable.as_alloca().expect("a variable is a stack object").allocated_type();
        self.b.load(ty, variable, 1).value()
    }

    fn set(&self, variable: Value, value: Value) {
        self.b.store(value, variable, 1);
    }

    fn scoped<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        self.results.push(FxHashMap::default());
        let result = body(self);
        self.results.pop();
        result
    }

    /// Runs `body` if the condition holds, or always if there is none.
    fn when(&mut self, condition: Option<Value>, body: impl FnOnce(&mut Self)) {
        match condition {
            Some(condition) if condition.is_zero() => {}
            Some(condition) if condition.as_i64().is_none() => self.either(condition, body, |_| {}),
            _ => body(self),
        }
    }

    fn either(
        &mut self,
        condition: Value,
        yes: impl FnOnce(&mut Self),
        no: impl FnOnce(&mut Self),
    ) {
        let [on_true, on_false] = ["nest.then", "nest.else"].map(|name| self.block(name));
        self.b.branch(condition, on_true, on_false);
        self.b.move_to_end(on_true);
        self.scoped(yes);
        let after_true = self.b.block();
        self.b.move_to_end(on_false);
        self.scoped(no);
        let mut after = on_false;
        if on_false.instructions().next().is_some() {
            after = self.block("nest.after");
            self.b.jump(after);
        }
        self.b.move_to_end(after_true);
        self.b.jump(after);
        self.b.move_to_end(after);
    }

    /// Runs `body`, which gives the counter's next value, once from `first` and again while that
    /// is at most `last`. Gives the counter's final value.
    fn repeat(
        &mut self,
        (first, last): (Value, Value),
        tuning: Tuning,
        body: impl FnOnce(&mut Self, Value) -> Value,
    ) -> Value {
        let (before, header) = (self.b.block(), self.block("nest.loop"));
        self.b.jump(header);
        let counter = header.add_phi(self.index, 2);
        counter.add_incoming(first, before);
        self.b.move_to_end(header);
        let next = self.scoped(|w| body(w, counter.value()));
        counter.add_incoming(next, self.b.block());
        let after = self.block("nest.done");
        let latch = self.b.branch(self.at_most(next, last), header, after);
        let hints = [super::DONE, "llvm.loop.isvectorized", "llvm.loop.unroll.disable"];
        latch.set_loop_hints(if tuning == Tuning::Open { &hints[..1] } else { &hints });
        self.b.move_to_end(after);
        next
    }

    fn at_most(&self, low: Value, high: Value) -> Value {
        self.b.compare(Predicate::Sle, low, high)
    }
}
