//! Joins new code to its function.
//!
//! ```text
//! entry -> test -> new loops -> join -> exit
//!            \---> old loops ----/
//! ```
//!
//! The new loops may then move to a function of their own, so that a call with a tiny problem does
//! not pay for their stack frame and their registers.

use rustc_hash::FxHashSet;

use super::Writer;
use super::checks::Test;
use crate::llvm::{Block, Builder, Context, Function, Inst, Value};
use crate::pass::FINISHED;
use crate::polyopt::emit::Program;
use crate::scop::LiveOut;

/// Gives each program's region its new code.
pub fn replace(cx: &Context, programs: &[Program], may_outline: bool) {
    // First, because splitting one region's entry may move the source of another's exit.
    let joins: Vec<Block> = programs.iter().map(|each| split_exit(each.scop.region.exit)).collect();
    let outlines = may_outline && cx.may_outline();
    let (mut nests, mut merged) = (Vec::new(), Vec::new());
    // Nests that stay in one function take turns with one buffer.
    let largest = programs.iter().map(|each| each.packed_bytes).max().unwrap_or(0);
    let mut buffer = None;
    for (program, join) in programs.iter().zip(joins) {
        let entry = program.scop.region.entry;
        let (head, fallback) = (entry.block(), cx.split_block(entry));
        let first = fallback.new_block_before("nest.test");
        head.set_successor(0, first);
        let mut w = Writer::new(cx, program, first, fallback);
        if !outlines {
            w.packed_bytes = largest;
            w.homes.extend(buffer.map(|buffer| (None, buffer)));
        }
        w.b.set_location(program.scop.statements.first().and_then(|first| first.location));
        let mut test = Test::new(&program.scop, &program.worthwhile, fallback);
        w.test_size(&mut test, outlines);
        w.test_rest(&mut test);
        let start = w.block("nest");
        w.b.jump(start);
        w.b.move_to_end(start);
        w.nodes(&program.body);
        w.settle();
        merged.extend(
            program.scop.region.live_outs.iter().map(|&(old, new)| (old, w.merge(old, new))),
        );
        w.b.jump(join);
        if fallback.predecessors().next().is_none() {
            // Nothing needed testing. The old loops stay reachable until they are cleaned up.
            let jump = head.terminator();
            Builder::before(jump).branch(cx.types().bool().int(1), first, fallback);
            cx.erase(jump);
        }
        let blocks: Vec<_> = start.onwards().take_while(|&block| block != fallback).collect();
        buffer = w.homes.get(&None).copied();
        nests.push((blocks, w.variables, w.widest_vector));
    }
    let dominators = cx.dominators();
    dominators.recalculate(cx.function());
    for (old, variable) in merged {
        for each in old.uses().collect::<Vec<_>>() {
            let user = each.user();
            let place = if user.as_phi().is_some() { each.block().terminator() } else { user };
            if !dominators.is_available(*old, place) {
                each.set(Builder::before(place).load(old.ty(), variable, 1).value());
            }
        }
    }
    // All at once, because each promotion walks the whole function.
    let all: Vec<_> = nests.iter().flat_map(|nest| &nest.1).copied().collect();
    let left: FxHashSet<_> = dominators.promote(&all).into_iter().collect();
    for (blocks, mut objects, bits) in nests {
        objects.retain(|object| left.contains(object));
        let outlined = outlines.then(|| Function::outline(&blocks, &objects, "nest")).flatten();
        if let Some(function) = outlined {
            function.set_attribute(FINISHED, "");
        }
        allow_vectors(outlined.unwrap_or(cx.function()), bits);
    }
}

fn split_exit((from, to): (Block, Block)) -> Block {
    let join = to.new_block_before("nest.join");
    let at_join = Builder::at_end(join);
    at_join.set_location(from.terminator().location());
    at_join.jump(to);
    let edge = from.successors().position(|each| each == to).expect("the exit is an edge");
    from.set_successor(edge, join);
    for phi in to.phis() {
        let input = phi.incoming().position(|(_, block)| block == from);
        phi.set_incoming_block(input.expect("a phi has an input for each edge"), join);
    }
    join
}

/// Without this, x86 splits vectors that are wider than it prefers.
fn allow_vectors(function: Function, bits: u64) {
    const NAME: &str = "min-legal-vector-width";
    if function.attribute(NAME).parse().is_ok_and(|old: u64| old < bits) {
        function.set_attribute(NAME, &bits.to_string());
    }
}

impl Writer<'_> {
    /// A variable that holds a result of the region, whichever code has computed it.
    fn merge(&mut self, old: Inst, new: LiveOut) -> Value {
        let new = match new {
            LiveOut::Invariant(id) => self.invariant(id),
            LiveOut::Scalar(array) => {
                let home = self.origin(array);
                self.get(home)
            }
        };
        let variable = self.variable_from(new);
        let after = old.place_after().expect("a model holds no `callbr`");
        Builder::before(after).store(*old, variable, 1);
        variable
    }
}
