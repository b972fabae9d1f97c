//! Sorts instructions into *families*, whose members may be computed from each other.
//!
//! The members of a family have the same atoms, lie in the same loop and are near each other. All
//! look-ups are by key, so unrelated instructions never meet.

use std::iter::successors;
use std::mem::take;

use rustc_hash::FxHashMap;

use super::graph::{Expr, Graph, NodeId};
use super::order::Order;
use super::polynomial::Polynomial;
use crate::llvm::{Loop, Opcode, Value};

/// A longer family is split, at the cost of one more multiply, so that its tables stay in the cache.
const MAX_MEMBERS: usize = 512;
/// An unrolled loop may advance its counter in as many steps as it has copies.
const MAX_STEPS: usize = 16;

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
            let last = graph.position(family[family.len() - 1]);
            order.are_near(last, position) && order.share_loop(last, position)
        };
        let ty = graph[node].ty;
        let index = by_atoms.entry(polynomial.atoms()).or_insert(families.len());
        if !families.get(*index).is_some_and(|family| family.len() < MAX_MEMBERS && is_near(family))
        {
            *index = families.len();
            // `B` has fewer atoms than `B + S` and `B + 2*S`, but is their best basis.
            let smaller = polynomial.fingerprints_without_each_term();
            let found = smaller.filter_map(|(_, others)| by_value.get(&(ty, others)).copied());
            let near = found.filter(|&other: &usize| is_near(&families[other]));
            adoptions.extend(near.map(|other| (*index, other)));
            families.push(Family::new());
        }
        families[*index].push(node);
        by_value.insert((ty, polynomial.fingerprint()), *index);
    }

    for (index, other) in adoptions {
        let is_news = |family: &Family| {
            let cone = graph.reachable(family.first().copied(), |_| true);
            families[other].first().is_some_and(|basis| !cone.contains(basis))
        };
        let family = &families[index];
        let gains = is_varied(graph, family) || (!family.is_empty() && is_news(family));
        if gains && !is_varied(graph, &families[other]) {
            let adopted = take(&mut families[other]);
            families[index].extend(adopted);
            families[index].sort_unstable();
        }
    }
    families.retain(|family| is_varied(graph, family));
    families.into_iter().flat_map(|family| worthwhile_parts(graph, order, family)).collect()
}

/// On a CPU, only saving a multiply pays for a basis that outlives its block.
fn worthwhile_parts(graph: &Graph, order: &Order, family: Family) -> Vec<Family> {
    let polynomials = || family.iter().map(|&member| graph.polynomial(member));
    let first = graph.polynomial(family[0]);
    let is_one_row = polynomials().all(|each| each.terms() == first.terms());
    if is_left_to_back_end(graph, order, &family, is_one_row) {
        Vec::new()
    } else if polynomials().any(Polynomial::has_product)
        || (!is_one_row && order.cx.target().is_gpu())
    {
        vec![family]
    } else {
        by_block(graph, order, &family).map(<[NodeId]>::to_vec).collect()
    }
}

/// Loop strength reduction turns what moves steadily in an inner loop into counters of its own, with
/// no multiply, and it relates members that follow a counter and differ only by constants. A rewrite
/// before it would save nothing, and hide flags from it.
fn is_left_to_back_end(graph: &Graph, order: &Order, family: &[NodeId], is_one_row: bool) -> bool {
    let last = family[family.len() - 1];
    let position = graph.position(last);
    let Some(around) = order.loop_at(position) else { return false };
    let value = |atom: NodeId| match graph[graph.peel_casts(atom)].expr {
        Expr::Atom(value) => Some(value),
        _ => None,
    };
    let atoms = graph.polynomial(last).atoms();
    let has_counter =
        atoms.iter().filter_map(|&atom| value(atom)).any(|it| order.is_counter(it, position));
    let is_steady = |value: Value| {
        around.is_invariant(value)
            || (order.is_counter(value, position) && has_fixed_step(around, value))
    };
    has_counter
        && (is_one_row
            || (around.is_innermost()
                && atoms.iter().all(|&atom| value(atom).is_some_and(is_steady))))
}

/// Whether each iteration adds only invariants to a phi.
fn has_fixed_step(around: Loop, phi: Value) -> bool {
    let varying = |value: Value| {
        let mut operands = value.as_inst()?.operands().filter(|&it| !around.is_invariant(it));
        operands.next().filter(|_| operands.next().is_none())
    };
    let is_sum = |value: &Value| matches!(value.opcode(), Opcode::Add | Opcode::Sub | Opcode::Gep);
    let steps = successors(varying(phi), |value| varying(*value).filter(|_| is_sum(value)));
    steps.take(MAX_STEPS).any(|value| value == phi)
}

/// The parts of a family that lie in one block and are still varied.
pub fn by_block<'a>(
    graph: &'a Graph,
    order: &'a Order,
    family: &'a [NodeId],
) -> impl Iterator<Item = &'a [NodeId]> {
    let block = |&member: &NodeId| order.block(graph.position(member));
    family.chunk_by(move |a, b| block(a) == block(b)).filter(|part| is_varied(graph, part))
}

/// Whether the members are neither all equal, nor constant offsets from one instruction, as a
/// struct's fields are.
pub fn is_varied(graph: &Graph, family: &[NodeId]) -> bool {
    let core = |&member: &NodeId| graph.peel_constant(member).0;
    family.windows(2).any(|pair| core(&pair[0]) != core(&pair[1]))
        && family.windows(2).any(|pair| graph.polynomial(pair[0]) != graph.polynomial(pair[1]))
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
