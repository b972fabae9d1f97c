//! Sorts instructions into *families*, whose members may be computed from each other.
//!
//! The members of a family have the same atoms, lie in the same loop and are near each other. All
//! look-ups are by key, so unrelated instructions never meet.

use std::mem::take;

use rustc_hash::FxHashMap;

use super::graph::{Graph, NodeId};
use super::order::Order;

/// Instructions, in program order.
pub type Family = Vec<NodeId>;

/// The families among `candidates`, which are in program order.
pub fn families(graph: &Graph, order: &Order, candidates: &[NodeId]) -> Vec<Family> {
    let mut families: Vec<Family> = Vec::new();
    let (mut by_atoms, mut by_value) = (FxHashMap::default(), FxHashMap::default());
    let mut adoptions = Vec::new();
    for &node in candidates {
        let (position, polynomial) = (graph.position(node), graph.polynomial(node));
        let is_near = |family: &Family| {
            family.last().is_some_and(|&last| order.are_near(graph.position(last), position))
        };
        let scope = (order.loop_at(position), graph[node].ty);
        let index = by_atoms.entry((scope, polynomial.atoms())).or_insert(families.len());
        if !families.get(*index).is_some_and(is_near) {
            *index = families.len();
            // `B` has fewer atoms than `B + S` and `B + 2*S`, but is their best basis.
            let smaller = polynomial.fingerprints_without_each_term();
            let found = smaller.filter_map(|(_, others)| by_value.get(&(scope, others)).copied());
            let near = found.filter(|&other: &usize| is_near(&families[other]));
            adoptions.extend(near.map(|other| (*index, other)));
            families.push(Family::new());
        }
        families[*index].push(node);
        by_value.insert((scope, polynomial.fingerprint()), *index);
    }

    for (index, other) in adoptions {
        if is_varied(graph, &families[index]) && !is_varied(graph, &families[other]) {
            let adopted = take(&mut families[other]);
            families[index].extend(adopted);
            families[index].sort_unstable();
        }
    }
    families.retain(|family| is_varied(graph, family));
    families
}

/// Whether the members are more than constant offsets from one value, such as a struct's fields.
pub fn is_varied(graph: &Graph, family: &[NodeId]) -> bool {
    let core = |&member: &NodeId| graph.peel_constant(member).0;
    family.iter().map(core).zip(family.iter().skip(1).map(core)).any(|(a, b)| a != b)
}

/// Gathers the families that share any of their arithmetic.
pub fn batches<'a>(graph: &Graph, families: &'a [Family]) -> Vec<Vec<&'a [NodeId]>> {
    fn leader(leaders: &mut [usize], mut index: usize) -> usize {
        while leaders[index] != index {
            leaders[index] = leaders[leaders[index]];
            index = leaders[index];
        }
        index
    }
    let mut leaders: Vec<usize> = (0..families.len()).collect();
    let mut owners = FxHashMap::default();
    for (index, family) in families.iter().enumerate() {
        let cone = graph.reachable(family.iter().copied(), |_| true);
        for node in cone.into_iter().filter(|&node| graph[node].position.is_some()) {
            let owner = leader(&mut leaders, *owners.entry(node).or_insert(index));
            let own = leader(&mut leaders, index);
            leaders[owner.max(own)] = owner.min(own);
        }
    }
    let mut batches = vec![Vec::new(); families.len()];
    for (index, family) in families.iter().enumerate() {
        batches[leader(&mut leaders, index)].push(family.as_slice());
    }
    batches.retain(|batch| !batch.is_empty());
    batches
}
