//! Checks that fewer instructions are also faster: that none has moved to a hotter place, and that
//! what they keep in registers does not cause spills.

use std::collections::BTreeMap;
use std::iter::zip;

use rustc_hash::FxHashMap;

use super::Declined;
use super::cone::Cone;
use super::graph::{Expr, Graph, NodeId};
use super::machine::Machine;
use super::order::{Order, Position};
use super::plan::Plan;
use crate::llvm::Block;

/// A store and a load.
const SPILL_COST: i32 = 2;

/// `saving` is what the plans save in all.
pub fn check(
    graph: &Graph,
    order: &Order,
    machine: &Machine,
    cone: &Cone,
    plans: &[Plan],
    saving: i32,
) -> Result<(), Declined> {
    let mut change =
        Change { graph, order, machine, cone, work: FxHashMap::default(), live: BTreeMap::new() };
    let old = || cone.roots.iter().map(|root| root.node);
    let new: FxHashMap<_, _> = plans.iter().flat_map(|plan| &plan.replacements).copied().collect();
    change.count(old(), -1);
    change.count(old().map(|root| new.get(&root).copied().unwrap_or(root)), 1);
    if saving <= SPILL_COST * change.likely_spills() {
        Err(Declined::RegisterPressure)
    } else if change.runs_more() {
        Err(Declined::HotterPlace)
    } else {
        Ok(())
    }
}

/// The new code, less the old.
struct Change<'a> {
    graph: &'a Graph,
    order: &'a Order<'a>,
    machine: &'a Machine,
    cone: &'a Cone,
    work: FxHashMap<Block, i32>,
    /// By how much the number of live values changes at each position.
    live: BTreeMap<Position, i32>,
}

/// The users of a value.
#[derive(Clone, Copy)]
struct Users {
    /// The last place before all of them.
    head: Position,
    last: Position,
}

impl Change<'_> {
    fn count(&mut self, nodes: impl Iterator<Item = NodeId>, sign: i32) {
        let (graph, order) = (self.graph, self.order);
        let note = |pending: &mut BTreeMap<NodeId, Users>, node, new: Users| {
            let users = pending.entry(node).or_insert(new);
            *users =
                Users { head: order.meet(users.head, new.head), last: users.last.max(new.last) };
        };
        let mut pending = BTreeMap::new();
        for (root, node) in zip(&self.cone.roots, nodes) {
            let head = graph.position(root.node);
            let users = Users { head, last: order.last_use(*order.inst(head)).max(head) };
            for register in self.machine.registers(graph, node, &root.usages) {
                note(&mut pending, register, users);
            }
        }
        while let Some((node, users)) = pending.pop_last() {
            let place = graph[node].position.unwrap_or(users.head);
            let selected = self.machine.select(graph, node);
            *self.work.entry(order.block(place)).or_default() += sign * selected.cost;
            for operand in selected.operands {
                note(&mut pending, operand, Users { head: place, last: place });
            }
            if let Some((start, end)) = self.live_range(node, place, users.last) {
                *self.live.entry(start).or_default() += sign;
                *self.live.entry(end).or_default() -= sign;
            }
        }
    }

    fn live_range(
        &self,
        node: NodeId,
        place: Position,
        last: Position,
    ) -> Option<(Position, Position)> {
        match self.graph[node].expr {
            Expr::Number(_) => None,
            Expr::Atom(value) if value.is_constant() => None,
            Expr::Atom(value)
                if self.order.loop_at(place).is_some_and(|l| l.is_invariant(value)) =>
            {
                None
            }
            Expr::Atom(value) => {
                let last_of_all = self.order.last_use(value);
                let is_ours = self.cone.contains(self.order.inst(last_of_all));
                Some((Position::ENTRY, if is_ours { last } else { last.max(last_of_all) }))
            }
            _ => Some((place, last)),
        }
    }

    /// The most values that are newly live at once, beyond the registers that may be spare there.
    fn likely_spills(&self) -> i32 {
        let (mut extra, mut worst) = (0, 0);
        for ((&start, step), &end) in zip(&self.live, self.live.keys().skip(1)) {
            extra += step;
            if extra > worst {
                let is_quiet = self.order.is_quiet_between(start, end);
                worst =
                    worst.max(extra - if is_quiet { self.machine.spare_registers() } else { 0 });
            }
        }
        worst
    }

    fn runs_more(&self) -> bool {
        let weighted = |(&block, &work): (&Block, &i32)| {
            i128::from(work) * i128::from(self.order.cx.frequency(block))
        };
        self.work.values().any(|&work| work > 0) && self.work.iter().map(weighted).sum::<i128>() > 0
    }
}
