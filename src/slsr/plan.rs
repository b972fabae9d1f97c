//! Finds the cheapest code for some families, and decides whether it is worth having.

use std::iter::zip;

use rustc_hash::FxHashSet;

use super::cone::{Cone, Root};
use super::family::is_varied;
use super::graph::{Expr, Graph, NodeId};
use super::ledger::Ledger;
use super::machine::Machine;
use super::order::Order;
use super::rewrite::Rewrite;
use super::rows::Rows;
use super::synthesis::{Origin, Proposals, Strategy, Synthesis};
use super::{Declined, profit};

/// The rewrite of one family.
pub struct Plan {
    pub members: usize,
    /// Members in program order, each with the node that replaces it.
    pub replacements: Vec<(NodeId, NodeId)>,
    /// The program's nodes that the replacements use, and that must not be poison through flags.
    pub reused: Vec<NodeId>,
}

/// Code for the members of a family, and what the ledger comes to with it.
struct Offer {
    total: i32,
    /// `None` for the code as it is.
    strategy: Option<Strategy>,
    nodes: Vec<NodeId>,
    made: Proposals,
}

pub struct Planner<'a> {
    graph: &'a mut Graph,
    order: &'a Order<'a>,
    machine: Machine,
    max_chain: usize,
    /// Nodes that an accepted plan has done away with.
    settled: FxHashSet<NodeId>,
}

/// Families that are planned together, because old code dies only if all its users are rewritten.
struct Batch {
    cone: Cone,
    ledger: Ledger,
    chosen: Proposals,
}

impl<'a> Planner<'a> {
    pub fn new(graph: &'a mut Graph, order: &'a Order, max_chain: usize) -> Self {
        let machine = Machine::new(order.cx);
        Self { graph, order, machine, max_chain, settled: FxHashSet::default() }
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
            let block = |&member: &NodeId| self.order.block(self.graph.position(member));
            let mut parts: Vec<_> = family.chunk_by(|a, b| block(a) == block(b)).collect();
            parts.retain(|part| part.len() < family.len() && is_varied(self.graph, part));
            rewrites.extend(parts.into_iter().filter_map(|part| self.attempt(&[part]).ok()));
        }
        if rewrites.is_empty() { Err(reason) } else { Ok(rewrites) }
    }

    fn attempt(&mut self, families: &[&[NodeId]]) -> Result<Rewrite, Declined> {
        let first_proposal = self.graph.next_id();
        self.plan_batch(families).inspect_err(|_| self.graph.truncate(first_proposal))
    }

    fn plan_batch(&mut self, families: &[&[NodeId]]) -> Result<Rewrite, Declined> {
        let cone = Cone::new(self.graph, self.order, families.concat());
        let cone_nodes = self.graph.reachable(families.concat(), |_| true);
        let used = |family: &&[NodeId]| -> Vec<usize> {
            family.iter().filter_map(|&member| cone.root_index(member)).collect()
        };
        let families: Vec<_> = families.iter().map(used).filter(|roots| roots.len() > 1).collect();
        // Such a cone's costs are out of date; the next round sees it afresh.
        if families.is_empty() || cone.roots.iter().any(|root| self.settled.contains(&root.node)) {
            return Err(Declined::AlreadyCheapest);
        }

        let mut ledger = Ledger::new(self.machine);
        for root in &cone.roots {
            ledger.acquire(self.graph, root, root.node);
        }
        let before = ledger.total();
        for root in families.iter().flatten().map(|&index| &cone.roots[index]) {
            ledger.release(self.graph, root, root.node);
        }

        let mut nodes: Vec<NodeId> = cone.roots.iter().map(|root| root.node).collect();
        let mut batch = Batch { cone, ledger, chosen: Proposals::default() };
        let mut plans = Vec::new();
        for roots in &families {
            let members: Vec<NodeId> = roots.iter().map(|&index| nodes[index]).collect();
            let offer = self.cheapest(&mut batch, roots, &members);
            for (&index, &node) in zip(roots, &offer.nodes) {
                batch.ledger.acquire(self.graph, &batch.cone.roots[index], node);
                nodes[index] = node;
            }
            plans.extend(self.accept(&members, &offer));
            batch.chosen.extend(offer.made);
        }
        let saving = before - batch.ledger.total();
        if saving <= 0 {
            return Err(Declined::AlreadyCheapest);
        }
        profit::check(self.graph, self.order, &self.machine, &batch.cone, &nodes, saving)?;
        let rewrite = Rewrite::schedule(self.graph, self.order, plans)?;
        let dying = cone_nodes.into_iter().filter(|&node| !batch.ledger.needs(node));
        self.settled.extend(dying);
        Ok(rewrite)
    }

    /// Settles one choice after another: the origin, then the constants, then the fan.
    fn cheapest(&mut self, batch: &mut Batch, roots: &[usize], members: &[NodeId]) -> Offer {
        let rows = Rows::new(self.graph, self.order, &batch.cone, members);
        let first = self.graph.position(members[0]);
        let can_keep = first == rows.head && self.order.inst(first).poison_is_ub();
        let origin = if can_keep { Origin::Kept } else { Origin::Copied };
        let start = Strategy { origin, carries_constants: false, fan: 1 };
        let mut best = self.offer(batch, roots, &rows, start);
        let mut consider = |change: &dyn Fn(Strategy) -> Strategy| {
            let strategy = best.strategy.map(change).filter(|&new| Some(new) != best.strategy);
            let offer = strategy.map(|strategy| self.offer(batch, roots, &rows, strategy));
            if let Some(offer) = offer.filter(|offer| offer.total < best.total) {
                best = offer;
            }
        };
        consider(&|best| Strategy { origin: Origin::Factored(0), ..best });
        if rows.simplest() != 0 {
            consider(&|best| Strategy { origin: Origin::Factored(rows.simplest()), ..best });
        }
        consider(&|best| Strategy { carries_constants: true, ..best });
        for fan in 2..rows.sums.len().min(MAX_FAN + 1) {
            consider(&|best| Strategy { fan, ..best });
        }

        let total = self.total_with(batch, roots, members);
        if best.total < total {
            return best;
        }
        Offer { total, strategy: None, nodes: members.to_vec(), made: Proposals::default() }
    }

    fn offer(
        &mut self,
        batch: &mut Batch,
        roots: &[usize],
        rows: &Rows,
        strategy: Strategy,
    ) -> Offer {
        let synthesis = Synthesis::new(self.graph, self.order, &batch.cone, &batch.chosen);
        let (nodes, made) = synthesis.run(rows, strategy, self.max_chain);
        Offer {
            total: self.total_with(batch, roots, &nodes),
            strategy: Some(strategy),
            nodes,
            made,
        }
    }

    /// What the ledger would come to if `nodes` served these roots.
    fn total_with(&self, batch: &mut Batch, roots: &[usize], nodes: &[NodeId]) -> i32 {
        let pairs = || zip(roots.iter().map(|&index| -> &Root { &batch.cone.roots[index] }), nodes);
        pairs().for_each(|(root, &node)| batch.ledger.acquire(self.graph, root, node));
        let total = batch.ledger.total();
        pairs().for_each(|(root, &node)| batch.ledger.release(self.graph, root, node));
        total
    }

    fn accept(&self, members: &[NodeId], offer: &Offer) -> Option<Plan> {
        let pairs = zip(members.iter().copied(), offer.nodes.iter().copied());
        let replacements: Vec<_> = pairs.filter(|(old, new)| old != new).collect();
        let is_kept = offer.strategy?.origin == Origin::Kept;
        let kept = [members[0], self.graph.peel_constant(members[0]).0];
        let is_defined = |node| is_kept && kept.contains(&node);
        // What is under a cast is part of an atom, and its poison is the members' too.
        let descend = |node| !is_defined(node) && !matches!(self.graph[node].expr, Expr::Cast(..));
        let mut reused = self.graph.reachable(replacements.iter().map(|pair| pair.1), descend);
        reused.retain(|&node| self.graph[node].position.is_some() && !is_defined(node));
        (!replacements.is_empty()).then_some(Plan { members: members.len(), replacements, reused })
    }
}

/// Addressing modes scale an index by few enough factors that larger fans never pay.
const MAX_FAN: usize = 4;
