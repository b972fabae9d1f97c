//! The cost of a set of values, kept up to date as values come and go.

use rustc_hash::FxHashMap;

use super::cone::Root;
use super::graph::{Graph, NodeId};
use super::machine::Machine;

/// Counts each node that something needs in a register once, however many need it.
pub struct Ledger {
    machine: Machine,
    demands: FxHashMap<NodeId, i32>,
    total: i32,
}

impl Ledger {
    pub fn new(machine: Machine) -> Self {
        Self { machine, demands: FxHashMap::default(), total: 0 }
    }

    pub fn total(&self) -> i32 {
        self.total
    }

    pub fn needs(&self, node: NodeId) -> bool {
        self.demands.get(&node).is_some_and(|&demand| demand > 0)
    }

    /// Serves the uses of `root` with `node`.
    pub fn acquire(&mut self, graph: &Graph, root: &Root, node: NodeId) {
        self.change(graph, root, node, 1);
    }

    pub fn release(&mut self, graph: &Graph, root: &Root, node: NodeId) {
        self.change(graph, root, node, -1);
    }

    fn change(&mut self, graph: &Graph, root: &Root, node: NodeId, step: i32) {
        let mut pending = self.machine.registers(graph, node, &root.usages);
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
