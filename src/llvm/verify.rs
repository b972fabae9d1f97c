//! Checks that the analyses which a pass claims to have kept are still true.
//!
//! LLVM has options for this, such as `-verify-dom-info`, but the checks behind them are compiled
//! out of a host without assertions. So the plugin carries them out after each of its own passes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::options::option_is_given;
use super::{Block, Context, Loop, Loops, Preserved, Value};

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("verify.h");
        type FreshLoops;
        type AnalysesRef = crate::llvm::context::AnalysesRef;
        type Function = crate::llvm::Function;
        type Block = crate::llvm::Block;
        type Inst = crate::llvm::Inst;
        type Value = crate::llvm::Value;
        type MaybeValue = crate::llvm::value::MaybeValue;
        type Dominators = crate::llvm::Dominators;
        type Loop = crate::llvm::Loop;
        type Loops = crate::llvm::Loops;

        fn verify_fresh_loops(function: Function) -> UniquePtr<FreshLoops>;
        fn loops(self: &FreshLoops) -> Loops;
        fn verify_has_loops(a: AnalysesRef) -> bool;
        fn verify_dominators(a: AnalysesRef) -> bool;
        fn verify_is_closed(l: Loop, tree: Dominators, loops: Loops) -> bool;
        fn verify_evolution(a: AnalysesRef);

        fn verify_has_memory(a: AnalysesRef) -> bool;
        fn memory_on_entry(a: AnalysesRef) -> Value;
        fn memory_phi(a: AnalysesRef, block: Block) -> MaybeValue;
        fn memory_phi_input(phi: Value, from: Block) -> MaybeValue;
        fn memory_node(a: AnalysesRef, inst: Inst) -> MaybeValue;
        fn memory_nodes(a: AnalysesRef, block: Block, out: &mut Vec<Value>);
        fn memory_is_write(node: Value) -> bool;
        fn memory_source(node: Value) -> Value;
        fn memory_dominates(a: AnalysesRef, above: Value, below: Value) -> bool;
    }
}

/// One of LLVM's options, and what it checks.
pub(super) struct Check {
    pub option: &'static str,
    /// A function pass claims this with any of these. Each loop pass does.
    claimed_by: Preserved,
    pub holds: fn(&Context) -> bool,
}

/// Each relies on those before it.
pub(super) static CHECKS: [Check; 5] = [
    Check {
        option: "verify-dom-info",
        claimed_by: Preserved::CONTROL_FLOW.union(Preserved::DOMINATORS),
        holds: |cx| ffi::verify_dominators(cx.analyses),
    },
    Check {
        option: "verify-loop-info",
        claimed_by: Preserved::CONTROL_FLOW.union(Preserved::LOOPS),
        holds: loops_are_true,
    },
    Check { option: "verify-loop-lcssa", claimed_by: Preserved::NOTHING, holds: loops_are_closed },
    Check { option: "verify-memoryssa", claimed_by: Preserved::NOTHING, holds: memory_is_true },
    Check {
        option: "verify-scev",
        claimed_by: Preserved::EVOLUTION,
        holds: |cx| {
            // It stops the compilation by itself.
            ffi::verify_evolution(cx.analyses);
            true
        },
    },
];

/// The checks that the host's command line asks for.
pub(super) fn requested() -> Vec<&'static Check> {
    CHECKS.iter().filter(|check| option_is_given(check.option)).collect()
}

impl Check {
    /// Panics if a pass has changed the function, and its claim is false.
    pub fn enforce(&self, cx: &Context, kept: Preserved, is_loop_pass: bool) {
        let is_claimed = is_loop_pass || kept.intersects(self.claimed_by);
        if kept != Preserved::ALL && is_claimed {
            assert!((self.holds)(cx), "the check of -{} failed", self.option);
        }
    }
}

fn loops_are_true(cx: &Context) -> bool {
    // For each loop by its header: its parent's header, and its blocks.
    let forest = |loops: Loops| {
        let (mut pending, mut all) = (loops.outermost(), FxHashMap::default());
        while let Some(l) = pending.pop() {
            let blocks: FxHashSet<Block> = l.blocks().into_iter().collect();
            all.insert(l.header(), (l.parent().map(Loop::header), blocks));
            pending.extend(l.children());
        }
        let innermost = |block| loops.around(block).map(Loop::header);
        (all, cx.function().blocks().map(innermost).collect::<Vec<_>>())
    };
    !ffi::verify_has_loops(cx.analyses)
        || forest(cx.loops()) == forest(ffi::verify_fresh_loops(cx.function()).loops())
}

fn loops_are_closed(cx: &Context) -> bool {
    let (tree, loops) = (cx.dominators(), cx.loops());
    loops.outermost().into_iter().all(|l| ffi::verify_is_closed(l, tree, loops))
}

/// Whether each access has a node, in its place, and each write and phi names the write before it.
fn memory_is_true(cx: &Context) -> bool {
    let a = cx.analyses;
    if !ffi::verify_has_memory(a) {
        return true;
    }
    let blocks = cx.function().reverse_post_order();
    let mut states: FxHashMap<Block, [Value; 2]> = FxHashMap::default();
    for &block in &blocks {
        let phi = ffi::memory_phi(a, block).0;
        let inherited = block.predecessors().find_map(|from| Some(states.get(&from)?[1]));
        let first = phi.or(inherited).unwrap_or_else(|| ffi::memory_on_entry(a));
        let (mut last, mut expected, mut listed) = (first, Vec::from_iter(phi), Vec::new());
        for inst in block.instructions() {
            let is_right = match ffi::memory_node(a, inst).0 {
                None => inst.as_access().is_none(),
                Some(node) => {
                    expected.push(node);
                    let source = ffi::memory_source(node);
                    if ffi::memory_is_write(node) {
                        source == std::mem::replace(&mut last, node)
                    } else {
                        ffi::memory_dominates(a, source, node)
                    }
                }
            };
            if !is_right {
                return false;
            }
        }
        ffi::memory_nodes(a, block, &mut listed);
        if listed != expected {
            return false;
        }
        states.insert(block, [first, last]);
    }
    blocks.iter().all(|&from| {
        from.successors().all(|to| {
            let phi = ffi::memory_phi(a, to).0;
            let taken = phi.map_or(Some(states[&to][0]), |phi| ffi::memory_phi_input(phi, from).0);
            taken == Some(states[&from][1])
        })
    })
}
