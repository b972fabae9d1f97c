//! The cost of a set of values, kept up to date as values come and go.

use std::iter::zip;

use rustc_hash::FxHashMap;

use super::cone::Cone;
use super::graph::{Graph, NodeId};
use super::machine::Machine;

/// Counts each node that something needs in a register once, however many need it.
pub struct Ledger<'a> {
    machine: Machine,
    cone: &'a Cone,
    demands: FxHashMap<NodeId, i32>,
    total: i32,
}

impl<'a> Ledger<'a> {
    pub fn new(machine: Machine, cone: &'a Cone) -> Self {
        Self { machine, cone, demands: FxHashMap::default(), total: 0 }
    }

    pub fn total(&self) -> i32 {
        self.total
    }

    pub fn needs(&self, node: NodeId) -> bool {
        self.demands.get(&node).is_some_and(|&demand| demand > 0)
    }

    /// Serves the uses of each of `roots` with the corresponding one of `nodes`.
    pub fn acquire(&mut self, graph: &Graph, roots: &[NodeId], nodes: &[NodeId]) {
        self.change(graph, roots, nodes, 1);
    }

    pub fn release(&mut self, graph: &Graph, roots: &[NodeId], nodes: &[NodeId]) {
        self.change(graph, roots, nodes, -1);
    }

    /// What the total would be after [`Self::acquire`].
    pub fn total_with(&mut self, graph: &Graph, roots: &[NodeId], nodes: &[NodeId]) -> i32 {
        self.acquire(graph, roots, nodes);
        let total = self.total;
        self.release(graph, roots, nodes);
        total
    }

    fn change(&mut self, graph: &Graph, roots: &[NodeId], nodes: &[NodeId], step: i32) {
        let mut pending = Vec::new();
        for (&root, &node) in zip(roots, nodes) {
            let root = self.cone.root(root).expect("only roots have uses");
            pending.extend(self.machine.registers(graph, node, &root.usages));
        }
        while let Some(node) = pending.pop() {
            let demand = self.demands.entry(node).or_default();
            let was_needed = *demand > 0;
            *demand += step;
            if was_needed != (*demand > 0) {
                let selected = self.machine.select(graph, node);
                self.total += step * selected.cost;
                pending.extend(selected.operands);
            }
        }
    }
}
