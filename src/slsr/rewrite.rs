//! Turns accepted proposals into instructions.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Declined;
use super::graph::{Expr, Graph, Node, NodeId};
use super::in_bounds;
use super::machine::Machine;
use super::order::{Order, Position};
use super::plan::Plan;
use crate::llvm::{Builder, Context, Flags, Inst, Opcode, Type, Value};

/// The plans of one batch, and where their new nodes go.
pub struct Rewrite {
    pub plans: Vec<Plan>,
    /// Operands come first.
    steps: Vec<(NodeId, Position)>,
}

impl Rewrite {
    /// Puts each new node at the last place that dominates its users.
    pub fn schedule(graph: &Graph, order: &Order, plans: Vec<Plan>) -> Result<Self, Declined> {
        let need = |pending: &mut BTreeMap<NodeId, Position>, node: NodeId, place| {
            if graph[node].position.is_none() {
                pending.entry(node).and_modify(|it| *it = order.meet(*it, place)).or_insert(place);
            }
        };
        let (mut pending, mut steps) = (BTreeMap::new(), Vec::new());
        for &(old, new) in plans.iter().flat_map(|plan| &plan.replacements) {
            need(&mut pending, new, graph.position(old));
        }
        while let Some((node, place)) = pending.pop_last() {
            let operands = graph[node].expr.operands();
            if !operands.is_empty() {
                if !order.can_insert_at(place) {
                    return Err(Declined::NoPlace);
                }
                operands.into_iter().for_each(|operand| need(&mut pending, operand, place));
                steps.push((node, place));
            }
        }
        steps.reverse();
        Ok(Self { plans, steps })
    }

    /// Inserts the new code, and gives each old member with its new value. Adds to `spare` what may
    /// have no use left.
    fn emit(&self, graph: &Graph, order: &Order, spare: &mut Vec<Value>) -> Vec<(NodeId, Value)> {
        let machine = Machine::new(order.cx);
        let mut emitted = FxHashMap::default();
        let value = |emitted: &FxHashMap<NodeId, Value>, node| match (
            graph[node].expr,
            graph[node].position,
        ) {
            (_, Some(position)) => *order.inst(position),
            (Expr::Atom(value), _) => value,
            (Expr::Number(number), _) => graph[node].ty.int(number),
            _ => emitted[&node],
        };
        for &(node, place) in &self.steps {
            let builder = Builder::before(order.inst(place));
            let offset_type = builder.types().int(graph[node].bits);
            let Node { expr, ty, .. } = graph[node];
            // Instruction selection folds a shift into an add only within one block.
            let operand = |id| {
                let own = value(&emitted, id);
                let is_folded = matches!(expr, Expr::Add(..))
                    && graph[id].position.is_none()
                    && machine.shifted_operand(graph, id).is_some();
                match own.as_inst().filter(|it| is_folded && it.block() != order.block(place)) {
                    Some(far) => {
                        spare.push(own);
                        *builder.copy(far)
                    }
                    None => own,
                }
            };
            let new = build(&builder, expr, ty, offset_type, operand);
            emitted.insert(node, new);
        }
        let replacements = self.plans.iter().flat_map(|plan| &plan.replacements);
        replacements.map(|&(old, new)| (old, value(&emitted, new))).collect()
    }

    /// The first new instruction that runs where no member did.
    pub fn hoisted_place(&self, order: &Order) -> Option<Position> {
        let mut places = self.steps.iter().map(|step| step.1);
        places.find(|&place| order.inst(place).opcode().is_terminator())
    }
}

/// One rewrite may use a member that another replaces, so nothing is erased until all are done.
pub fn apply(graph: &Graph, order: &Order, rewrites: &[Rewrite]) {
    let plans = rewrites.iter().flat_map(|rewrite| &rewrite.plans);
    for &node in plans.flat_map(|plan| &plan.reused) {
        order.inst(graph.position(node)).drop_poison_annotations();
    }
    let mut spare = Vec::new();
    let mut pairs: Vec<_> =
        rewrites.iter().flat_map(|each| each.emit(graph, order, &mut spare)).collect();
    // A member may be replaced by an earlier one, which may be replaced in turn.
    pairs.sort_by_key(|pair| std::cmp::Reverse(pair.0));
    let pairs = pairs.into_iter().map(|(old, new)| (order.inst(graph.position(old)), new));
    let pairs: Vec<_> = pairs.collect();
    in_bounds::inherit(order, &pairs);
    replace(order.cx, &pairs);
    order.cx.erase_if_dead(spare);
    in_bounds::mark_accessed(order, pairs.iter().filter_map(|pair| pair.1.as_inst()));
}

/// Replaces instructions, and then erases all that has become dead.
pub fn replace(cx: &Context, pairs: &[(Inst, Value)]) {
    for &(old, new) in pairs {
        new.take_name(*old);
        old.replace_all_uses_with(new);
    }
    cx.erase_if_dead(pairs.iter().flat_map(|&(old, new)| [new, *old]));
}

fn build(
    b: &Builder,
    expr: Expr,
    ty: Type,
    int: Type,
    mut value: impl FnMut(NodeId) -> Value,
) -> Value {
    let add = |left, right| match ty.is_pointer() {
        true => b.byte_gep(left, right, Flags::empty()),
        false => b.add(left, right),
    };
    match expr {
        Expr::Atom(_) | Expr::Number(_) => unreachable!("a leaf needs no instruction"),
        Expr::Cast(cast, a) => b.cast(cast, value(a), ty),
        Expr::Add(base, offset) if ty.is_pointer() => add(value(base), value(offset)),
        Expr::Add(older, newer) => add(value(newer), value(older)),
        Expr::Sub(left, right) if ty.is_pointer() => {
            add(value(left), b.sub(int.zero(), value(right)))
        }
        Expr::Sub(left, right) => b.sub(value(left), value(right)),
        Expr::Mul(left, right) => b.mul(value(left), value(right)),
        Expr::Plus(a, number) => add(value(a), int.int(number)),
        Expr::Times(a, -1) => b.sub(int.zero(), value(a)),
        Expr::Times(a, number) if number > 0 && number.count_ones() == 1 => {
            b.binary(Opcode::Shl, value(a), int.int(number.trailing_zeros()))
        }
        Expr::Times(a, number) => b.mul(value(a), int.int(number)),
    }
}
