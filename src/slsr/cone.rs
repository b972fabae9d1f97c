//! The *cone* of some members: they and all the arithmetic that they are computed from.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::graph::{Graph, NodeId, Operation};
use super::order::Order;
use super::polynomial::Polynomial;
use crate::llvm::{Flags, Inst, Opcode, Type, Use};

/// What something outside the cone wants of a node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Register,
    /// The address of a load or a store of this type.
    Address(Type),
}

impl Usage {
    fn of(operand: Use) -> Self {
        let user = operand.user();
        match user.as_access() {
            Some(access) if operand.index() + 1 == user.operands().len() => {
                Usage::Address(access.accessed_type())
            }
            _ => Usage::Register,
        }
    }
}

/// An instruction that is used outside the cone.
pub struct Root {
    pub node: NodeId,
    pub usages: SmallVec<[Usage; 1]>,
}

pub struct Cone {
    pub nodes: Vec<NodeId>,
    /// In program order.
    pub roots: Vec<Root>,
    instructions: FxHashSet<Inst>,
    /// Instructions that would compute something else without their flags.
    flag_dependent: FxHashSet<NodeId>,
    by_operation: FxHashMap<Operation, NodeId>,
    by_value: FxHashMap<Polynomial, NodeId>,
}

/// Of a value with more outside uses than this, the rest are taken to need a register.
const MAX_USES: usize = 16;

impl Cone {
    pub fn new(graph: &Graph, order: &Order, members: impl IntoIterator<Item = NodeId>) -> Self {
        let mut nodes = graph.reachable(members, |_| true);
        nodes.sort_unstable();
        let placed = || nodes.iter().filter_map(|&id| Some((id, order.inst(graph[id].position?))));
        let instructions: FxHashSet<Inst> = placed().map(|(_, inst)| inst).collect();
        let flag_dependent: FxHashSet<NodeId> =
            placed().filter(|&(_, inst)| depends_on_flags(inst)).map(|(id, _)| id).collect();

        let roots = placed().filter_map(|(node, inst)| {
            let mut outside = inst.uses().filter(|each| !instructions.contains(&each.user()));
            let mut usages: SmallVec<_> = outside.by_ref().take(MAX_USES).map(Usage::of).collect();
            usages.extend(outside.next().map(|_| Usage::Register));
            usages.dedup();
            (!usages.is_empty()).then_some(Root { node, usages })
        });
        let roots = roots.collect();

        let (mut by_operation, mut by_value) = (FxHashMap::default(), FxHashMap::default());
        for &node in &nodes {
            if !flag_dependent.contains(&node) {
                by_operation.entry(graph[node].operation()).or_insert(node);
            }
            let smallest = by_value.entry(graph.polynomial(node).clone()).or_insert(node);
            if graph.meaning(node).size < graph.meaning(*smallest).size {
                *smallest = node;
            }
        }
        Self { nodes, roots, instructions, flag_dependent, by_operation, by_value }
    }

    pub fn root(&self, node: NodeId) -> Option<&Root> {
        self.roots
            .binary_search_by_key(&node, |root| root.node)
            .ok()
            .map(|index| &self.roots[index])
    }

    pub fn contains(&self, inst: Inst) -> bool {
        self.instructions.contains(&inst)
    }

    /// Whether the node would still perform its operation if it lost its flags.
    pub fn is_reusable(&self, node: NodeId) -> bool {
        !self.flag_dependent.contains(&node)
    }

    /// The first reusable node that performs this operation.
    pub fn find(&self, operation: Operation) -> Option<NodeId> {
        self.by_operation.get(&operation).copied()
    }

    /// The simplest node with this value.
    pub fn find_value(&self, value: &Polynomial) -> Option<NodeId> {
        self.by_value.get(value).copied()
    }
}

/// An `or` is read as an add, and a `zext nneg` as a `sext`.
fn depends_on_flags(inst: Inst) -> bool {
    inst.opcode() == Opcode::Or || inst.flags().contains(Flags::NON_NEGATIVE)
}
