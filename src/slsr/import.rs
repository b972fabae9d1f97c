//! Reads a function's arithmetic into a graph, and gives each node its polynomial.

use std::mem::replace;

use rustc_hash::FxHashMap;

use super::graph::{Expr, Graph, Meaning, Node, NodeId, Operation};
use super::order::{Order, Position};
use super::polynomial::{Polynomial, wrap};
use super::screen::{Arithmetic, screen};
use crate::address::Address;
use crate::llvm::{Block, Flags, Gep, Inst, Layout, Op, Opcode, Type, Value};

/// A larger expression is an atom to its users. This bounds every recursion over a node.
const MAX_SIZE: u32 = 48;

/// The graph, and those of its instructions that a basis could simplify, in program order.
pub fn import(order: &Order) -> (Graph, Vec<NodeId>) {
    let mut importer = Importer {
        order,
        layout: order.cx.layout(),
        graph: Graph::default(),
        instructions: FxHashMap::default(),
        shared: FxHashMap::default(),
        here: Position::ENTRY,
        depth: 0,
    };
    let mut wanted = screen(order).into_iter().peekable();
    let first = wanted.peek().copied();
    let mut candidates = Vec::new();
    for (inst, position) in first.into_iter().flat_map(|first| order.instructions_from(first)) {
        let is_compound = |graph: &Graph, node| graph.polynomial(node).is_compound();
        let offsets_candidate = || match Arithmetic::of(inst) {
            Some(Arithmetic::Offset(operand)) => {
                let node = importer.instructions.get(&operand).copied().flatten();
                node.is_some_and(|node| is_compound(&importer.graph, node))
            }
            _ => false,
        };
        if wanted.next_if_eq(&position).is_some() || offsets_candidate() {
            let node = importer.read(position);
            candidates.extend(node.filter(|&node| is_compound(&importer.graph, node)));
        }
    }
    (importer.graph, candidates)
}

struct Importer<'a> {
    order: &'a Order<'a>,
    layout: Layout,
    graph: Graph,
    /// Those that have been read. `None` stands for one that is left an atom.
    instructions: FxHashMap<Value, Option<NodeId>>,
    /// Nodes that are no instruction. Atoms are shared by all; the steps of GEPs, within a block.
    shared: FxHashMap<(Operation, Option<Block>), NodeId>,
    /// The instruction being read, and how many others are waiting for it.
    here: Position,
    depth: u32,
}

impl Importer<'_> {
    /// `None` leaves the instruction an atom.
    fn read(&mut self, position: Position) -> Option<NodeId> {
        let (inst, user) = (self.order.inst(position), replace(&mut self.here, position));
        self.depth += 1;
        let node = self.instruction(inst);
        (self.here, self.depth) = (user, self.depth - 1);
        self.instructions.insert(*inst, node);
        node
    }

    fn instruction(&mut self, inst: Inst) -> Option<NodeId> {
        let (expr, distributed) = match inst.op() {
            Op::Binary(opcode, left, right) => (self.binary(inst, opcode, left, right)?, None),
            Op::Cast(cast, operand) => {
                self.bits(inst.ty())?;
                let is_signed = inst.flags().contains(Flags::NON_NEGATIVE);
                let cast = if is_signed { Opcode::SExt } else { cast };
                let operand = self.operand(operand)?;
                (Expr::Cast(cast, operand), Some(self.distribute_or_wrap(cast, operand, inst.ty())))
            }
            _ => (self.address(inst.as_gep()?)?, None),
        };
        self.add(Operation::new(expr, inst.ty()), Some(self.here), distributed)
    }

    fn bits(&self, ty: Type) -> Option<u32> {
        let bits = if ty.is_pointer() { self.layout.index_bits(ty) } else { ty.int_bits()? };
        (2..=128).contains(&bits).then_some(bits)
    }

    fn binary(&mut self, inst: Inst, opcode: Opcode, left: Value, right: Value) -> Option<Expr> {
        let commutes = !matches!(opcode, Opcode::Sub | Opcode::Shl);
        let (left, right) =
            if commutes && left.is_constant() { (right, left) } else { (left, right) };
        let bits = self.bits(inst.ty())?;
        let number = right.as_i128();
        if (opcode == Opcode::Shl && !number.is_some_and(|by| (0..bits.into()).contains(&by)))
            || (opcode == Opcode::Or && !self.is_disjoint(inst, left, right))
        {
            return None;
        }
        let a = self.operand(left)?;
        Some(match (opcode, number) {
            (Opcode::Shl, Some(by)) => Expr::Times(a, wrap(1 << by, bits)),
            (Opcode::Mul, Some(number)) => Expr::Times(a, number),
            (Opcode::Mul, None) => Expr::Mul(a, self.operand(right)?),
            (Opcode::Sub, _) => Expr::Sub(a, self.operand(right)?),
            (_, Some(number)) => Expr::Plus(a, number),
            (_, None) => Expr::Add(a, self.operand(right)?),
        })
    }

    fn is_disjoint(&self, or: Inst, left: Value, right: Value) -> bool {
        let sets_only_zeros = |mask| self.order.cx.known_bits(left, or).zeros & mask == mask;
        or.flags().contains(Flags::DISJOINT) || right.as_u64().is_some_and(sets_only_zeros)
    }

    /// The last step of a GEP, with nodes for those before it.
    fn address(&mut self, gep: Gep) -> Option<Expr> {
        let address = Address::of(gep, self.layout)?;
        let (pointer, int) = (gep.ty(), self.layout.index_type(gep.ty()));
        let mut sum = self.operand(address.base)?;
        let mut last = None;
        for term in &address.terms {
            if let Some(step) = last {
                sum = self.step(step, pointer, None)?;
            }
            let mut offset = self.operand(term.index)?;
            if self.graph[offset].ty != int {
                let is_wider = self.graph[offset].bits > address.index_bits;
                let cast = if is_wider { Opcode::Trunc } else { Opcode::SExt };
                let distributed = self.distribute_or_wrap(cast, offset, int);
                offset = match self.graph[distributed].expr == Expr::Cast(cast, offset) {
                    true => distributed,
                    false => self.step(Expr::Cast(cast, offset), int, Some(distributed))?,
                };
            }
            if term.stride != 1 {
                offset = self.step(Expr::Times(offset, term.stride.into()), int, None)?;
            }
            last = Some(Expr::Add(sum, offset));
        }
        Some(match (last, address.constant) {
            (Some(step), 0) => step,
            (Some(step), constant) => Expr::Plus(self.step(step, pointer, None)?, constant.into()),
            (None, constant) => Expr::Plus(sum, constant.into()),
        })
    }

    /// What comes from another loop is an atom, so that nothing moves into a loop or out of one.
    fn operand(&mut self, value: Value) -> Option<NodeId> {
        let node = self.instructions.get(&value).copied().unwrap_or_else(|| {
            let inst = value.as_inst().filter(|&inst| Arithmetic::of(inst).is_some())?;
            self.read(self.order.position(inst).filter(|_| self.depth < MAX_SIZE)?)
        });
        if let Some(node) = node
            && self.order.share_loop(self.graph.position(node), self.here)
        {
            return Some(node);
        }
        // Each use of `undef` may differ, so nothing follows from it for another.
        if value.is_undef_or_poison() {
            return None;
        }
        self.bits(value.ty())?;
        Some(self.leaf(value.as_i128().map_or(Expr::Atom(value), Expr::Number), value.ty()))
    }

    /// The one node for a number or an atom.
    fn leaf(&mut self, expr: Expr, ty: Type) -> NodeId {
        let key = (Operation { expr, ty }, None);
        if let Some(&node) = self.shared.get(&key) {
            return node;
        }
        let bits = self.bits(ty).expect("the type has been checked");
        let polynomial = match expr {
            Expr::Number(number) => Polynomial::number(number, bits),
            _ => Polynomial::atom(self.graph.next_id(), bits),
        };
        let meaning = Meaning { polynomial, distributed: None, size: self.size(expr) };
        let node = self.graph.add_known(Node { expr, ty, bits, position: None }, meaning);
        self.shared.insert(key, node);
        node
    }

    /// A node that is part of an instruction, or of its meaning.
    fn step(&mut self, expr: Expr, ty: Type, distributed: Option<NodeId>) -> Option<NodeId> {
        let key = (Operation::new(expr, ty), Some(self.order.block(self.here)));
        if let Some(&node) = self.shared.get(&key) {
            return Some(node);
        }
        let node = self.add(key.0, None, distributed)?;
        self.shared.insert(key, node);
        Some(node)
    }

    fn size(&self, expr: Expr) -> u32 {
        expr.operands().iter().map(|&operand| self.graph.meaning(operand).size).sum::<u32>() + 1
    }

    /// Fails past the limits, and if an atom cancels out.
    fn add(
        &mut self,
        Operation { expr, ty }: Operation,
        position: Option<Position>,
        distributed: Option<NodeId>,
    ) -> Option<NodeId> {
        let of = |node| self.graph.polynomial(node);
        let polynomial = match expr {
            Expr::Add(a, b) => of(a).plus(of(b)),
            Expr::Sub(a, b) => of(a).minus(of(b)),
            Expr::Mul(a, b) => of(a).times(of(b))?,
            Expr::Plus(a, number) => of(a).with_constant(of(a).constant().wrapping_add(number)),
            Expr::Times(a, number) => of(a).scaled(number),
            Expr::Atom(_) | Expr::Number(_) | Expr::Cast(..) => of(distributed?).clone(),
        };
        let keeps_atoms = distributed.is_some()
            || expr.operands().iter().all(|&operand| polynomial.has_all_atoms_of(of(operand)));
        let size = self.size(expr);
        if size > MAX_SIZE || !keeps_atoms || !polynomial.is_within_limits() {
            return None;
        }
        let node = Node { expr, ty, bits: self.bits(ty)?, position };
        Some(self.graph.add_known(node, Meaning { polynomial, distributed, size }))
    }

    fn distribute_or_wrap(&mut self, cast: Opcode, node: NodeId, ty: Type) -> NodeId {
        self.distribute(cast, node, ty).unwrap_or_else(|| self.leaf(Expr::Cast(cast, node), ty))
    }

    /// Applies a cast to the operands of `node`, where that gives the same value.
    fn distribute(&mut self, cast: Opcode, node: NodeId, ty: Type) -> Option<NodeId> {
        let (from, to) = (self.graph[node].bits, self.bits(ty)?);
        let convert = |number: i128| match cast {
            Opcode::ZExt => number & (u128::MAX >> (128 - from)).cast_signed(),
            _ => wrap(number, to),
        };
        let expr = match self.graph[node].expr {
            Expr::Number(number) => return Some(self.leaf(Expr::Number(convert(number)), ty)),
            Expr::Cast(_, inner) if self.graph[inner].ty == ty && cast == Opcode::Trunc => {
                return Some(inner);
            }
            Expr::Cast(first, inner)
                if first == cast || (first, cast) == (Opcode::ZExt, Opcode::SExt) =>
            {
                return Some(self.distribute_or_wrap(first, inner, ty));
            }
            Expr::Atom(_) | Expr::Cast(..) => return None,
            _ if cast != Opcode::Trunc && !self.never_wraps(node, cast == Opcode::SExt) => {
                return None;
            }
            Expr::Plus(a, number) => Expr::Plus(a, convert(number)),
            Expr::Times(a, number) => Expr::Times(a, convert(number)),
            expr => expr,
        };
        let expr = expr.map_operands(|operand| self.distribute_or_wrap(cast, operand, ty));
        self.step(expr, ty, None)
    }

    /// Whether an instruction's result is the exact one, unless it is poison.
    fn never_wraps(&self, node: NodeId, signed: bool) -> bool {
        let Node { expr, bits, position: Some(position), .. } = self.graph[node] else {
            return false;
        };
        let inst = self.order.inst(position);
        // Shifting into the sign bit multiplies by a positive number, which the node cannot hold.
        if signed && matches!(expr, Expr::Times(_, number) if number == wrap(1 << (bits - 1), bits))
        {
            return false;
        }
        let flag = if signed { Flags::NSW } else { Flags::NUW };
        inst.opcode() == Opcode::Or || inst.flags().contains(flag) || self.fits(inst, signed)
    }

    /// Whether the ranges of its operands keep an operation within its type.
    fn fits(&self, inst: Inst, signed: bool) -> bool {
        let ends = |index| {
            let bounds = self.order.cx.bounds(inst.operand(index), inst)?;
            Some(match signed {
                true => [bounds.signed_min, bounds.signed_max].map(i128::from),
                false => [bounds.unsigned_min, bounds.unsigned_max].map(i128::from),
            })
        };
        let (Some(bits @ ..64), Some(left), Some(right)) = (inst.ty().int_bits(), ends(0), ends(1))
        else {
            return false;
        };
        let range = if signed { -(1 << (bits - 1))..1 << (bits - 1) } else { 0..1 << bits };
        let apply = |a: i128, b: i128| match inst.opcode() {
            Opcode::Add => a + b,
            Opcode::Sub => a - b,
            Opcode::Mul => a * b,
            _ => a << b,
        };
        left.iter().all(|&a| right.iter().all(|&b| range.contains(&apply(a, b))))
    }
}
