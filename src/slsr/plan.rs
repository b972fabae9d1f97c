//! Finds the cheapest code for some families, and decides whether it is worth having.

use std::iter::zip;

use rustc_hash::FxHashSet;

use super::cone::Cone;
use super::family::{by_block, is_varied};
use super::graph::{Expr, Graph, NodeId};
use super::ledger::Ledger;
use super::machine::Machine;
use super::order::Order;
use super::rewrite::Rewrite;
use super::rows::Rows;
use super::synthesis::{Code, Origin, Proposals, Strategy, Synthesis};
use super::{Declined, Slsr, profit};

/// Addressing modes scale an index by few enough factors that larger fans never pay.
const MAX_FAN: usize = 4;

/// The rewrite of one family.
pub struct Plan {
    pub members: usize,
    /// Members in program order, each with the node that replaces it.
    pub replacements: Vec<(NodeId, NodeId)>,
    /// The program's nodes that the replacements use, and that must not be poison through flags.
    pub reused: Vec<NodeId>,
}

impl Plan {
    fn new(graph: &Graph, members: &[NodeId], code: &Code) -> Option<Self> {
        let pairs = zip(members.iter().copied(), code.nodes.iter().copied());
        let replacements: Vec<_> = pairs.filter(|(old, new)| old != new).collect();
        // What is under a cast is part of an atom, and its poison is the members' too.
        let descend =
            |node| !code.kept.contains(&node) && !matches!(graph[node].expr, Expr::Cast(..));
        let mut reused = graph.reachable(replacements.iter().map(|pair| pair.1), descend);
        reused.retain(|node| graph[*node].position.is_some() && !code.kept.contains(node));
        (!replacements.is_empty()).then_some(Self { members: members.len(), replacements, reused })
    }
}

pub struct Planner<'a> {
    graph: &'a mut Graph,
    order: &'a Order<'a>,
    machine: Machine,
    options: &'a Slsr,
    /// Nodes that an accepted plan has done away with.
    dying: FxHashSet<NodeId>,
}

/// Families that are planned together, because old code dies only if all its users are rewritten.
struct Batch<'a> {
    cone: &'a Cone,
    ledger: Ledger<'a>,
    chosen: Proposals,
}

impl<'a> Planner<'a> {
    pub fn new(graph: &'a mut Graph, order: &'a Order, options: &'a Slsr) -> Self {
        let machine = Machine::new(order.cx);
        Self { graph, order, machine, options, dying: FxHashSet::default() }
    }

    /// Tries the families together, then each alone, then each one's members block by block.
    pub fn plan(&mut self, families: &[&[NodeId]]) -> Result<Vec<Rewrite>, Declined> {
        let reason = match self.attempt(families) {
            Ok(rewrite) => return Ok(vec![rewrite]),
            Err(reason) => reason,
        };
        let mut rewrites = Vec::new();
        // Later families may be computed from earlier ones, which are then no longer needed.
        for &family in families.iter().rev() {
            if families.len() > 1
                && let Ok(rewrite) = self.attempt(&[family])
            {
                rewrites.push(rewrite);
                continue;
            }
            let parts = by_block(self.graph, self.order, family);
            let parts: Vec<_> =
                parts.filter(|part| part.len() < family.len()).map(Vec::from).collect();
            rewrites.extend(parts.iter().filter_map(|part| self.attempt(&[part]).ok()));
        }
        if rewrites.is_empty() { Err(reason) } else { Ok(rewrites) }
    }

    fn attempt(&mut self, families: &[&[NodeId]]) -> Result<Rewrite, Declined> {
        let first_proposal = self.graph.next_id();
        self.plan_batch(families).inspect_err(|_| self.graph.truncate(first_proposal))
    }

    fn plan_batch(&mut self, families: &[&[NodeId]]) -> Result<Rewrite, Declined> {
        let cone = Cone::new(self.graph, self.order, families.concat());
        // A member that only others use needs no code of its own.
        let used = |family: &&[NodeId]| -> Vec<NodeId> {
            family.iter().copied().filter(|&member| cone.root(member).is_some()).collect()
        };
        let families: Vec<_> =
            families.iter().map(used).filter(|family| is_varied(self.graph, family)).collect();
        // The costs of a cone with dying code are out of date; the next round sees it afresh.
        if families.is_empty() || cone.roots.iter().any(|root| self.dying.contains(&root.node)) {
            return Err(Declined::AlreadyCheapest);
        }

        let mut ledger = Ledger::new(self.machine, &cone);
        let roots: Vec<NodeId> = cone.roots.iter().map(|root| root.node).collect();
        ledger.acquire(self.graph, &roots, &roots);
        let before = ledger.total();
        families.iter().for_each(|members| ledger.release(self.graph, members, members));

        let mut batch = Batch { cone: &cone, ledger, chosen: Proposals::default() };
        let mut plans = Vec::new();
        for members in &families {
            let code = self.cheapest(&mut batch, members);
            batch.ledger.acquire(self.graph, members, &code.nodes);
            plans.extend(Plan::new(self.graph, members, &code));
            batch.chosen.extend(code.made);
        }
        let saving = before - batch.ledger.total();
        if saving <= 0 {
            return Err(Declined::AlreadyCheapest);
        }
        if saving.unsigned_abs() < self.options.min_saving {
            return Err(Declined::SmallSaving);
        }
        profit::check(self.graph, self.order, &self.machine, &cone, &plans, saving)?;
        let rewrite = Rewrite::schedule(self.graph, self.order, plans)?;
        self.dying.extend(cone.nodes.iter().filter(|&&node| !batch.ledger.needs(node)));
        Ok(rewrite)
    }

    /// Settles one choice after another: the origin, then the constants, then the fan.
    fn cheapest(&mut self, batch: &mut Batch, members: &[NodeId]) -> Code {
        let rows = Rows::new(self.graph, self.order, batch.cone, members);
        let mut offer = |strategy| {
            let synthesis = Synthesis::new(self.graph, self.order, batch.cone, &batch.chosen);
            let code = synthesis.run(&rows, strategy, self.options.max_chain as usize);
            let total = batch.ledger.total_with(self.graph, members, &code.nodes);
            // Each step back holds a basis in a register until it is needed. A CPU can spare one.
            let held = code.backward_steps.saturating_sub(usize::from(!self.machine.is_gpu));
            (total + held as i32, strategy, code)
        };
        let mut best =
            offer(Strategy { origin: Origin::AsWritten, carries_constants: false, fan: 1 });
        // Multiply-add instructions match Horner's rule, so it wins a tie.
        let factored = offer(Strategy { origin: Origin::Factored, ..best.1 });
        if factored.0 < best.0 + i32::from(self.machine.has_multiply_add) {
            best = factored;
        }
        let mut consider = |change: &dyn Fn(Strategy) -> Strategy| {
            let other = offer(change(best.1));
            if other.0 < best.0 {
                best = other;
            }
        };
        if rows.simplest() != 0 {
            consider(&|best| Strategy { origin: Origin::Centre, ..best });
        }
        if rows.least_constants.iter().any(|&constant| constant != 0) {
            consider(&|best| Strategy { carries_constants: true, ..best });
        }
        for fan in 2..rows.sums.len().min(MAX_FAN + 1) {
            consider(&|best| Strategy { fan, ..best });
        }

        let (total, _, code) = best;
        let is_better = total < batch.ledger.total_with(self.graph, members, members);
        if is_better { code } else { Code { nodes: members.to_vec(), ..Code::default() } }
    }
}
