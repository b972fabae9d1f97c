//! A small model of instruction selection: what a node costs, and which registers it reads.
//!
//! Costs are in simple instructions. A multiply counts as two, for its latency.

use smallvec::smallvec;

use super::cone::Usage;
use super::graph::{Expr, Graph, NodeId, Operands};
use crate::llvm::{Context, Opcode, Target, Type, TypeKind};

const MULTIPLY_COST: i32 = 2;
/// Every target that compares with a constant at all encodes one of this size.
const MAX_IMMEDIATE: i128 = 255;

#[derive(Clone, Copy)]
pub struct Machine {
    target: Target,
    pub is_gpu: bool,
    register_bits: u32,
    /// Whether an add can shift an operand left on the way.
    has_shift_add: bool,
    /// Whether one instruction multiplies and adds, and extends the factors if need be.
    pub has_multiply_add: bool,
    /// Whether a branch compares two registers, so that a constant takes an instruction to load.
    branches_on_registers: bool,
}

pub struct Selected {
    pub cost: i32,
    pub operands: Operands,
}

impl Machine {
    pub fn new(cx: &Context) -> Self {
        let target = cx.target();
        let is_gpu = target.is_gpu();
        let register_bits = match cx.layout().widest_legal_int() {
            _ if is_gpu => 32,
            0 => 64,
            bits => bits,
        };
        // LLVM does not say, but targets that scale an index in an address also do so in an add.
        let has_shift_add = target.folds_address(cx.types().int(32), 0, 4, 0);
        let triple = cx.function().triple();
        let branches_on_registers =
            ["riscv", "mips", "loongarch"].iter().any(|name| triple.starts_with(name));
        let has_multiply_add = is_gpu || triple.starts_with("aarch64") || triple.starts_with("arm");
        Self {
            target,
            is_gpu,
            register_bits,
            has_shift_add,
            has_multiply_add,
            branches_on_registers,
        }
    }

    /// Whether comparing with this constant costs no more than comparing with a register.
    pub fn tests_immediate(&self, number: i128) -> bool {
        !self.branches_on_registers && (0..=MAX_IMMEDIATE).contains(&number)
    }

    /// How many more values can usually be live in a short stretch of code without calls.
    pub fn spare_registers(&self) -> i32 {
        if self.is_gpu { 8 } else { self.target.scalar_registers() as i32 / 4 }
    }

    /// The nodes that must be in registers for `node` to be used in these ways.
    pub fn registers(&self, graph: &Graph, node: NodeId, usages: &[Usage]) -> Operands {
        let needs = |usage: &Usage| match *usage {
            Usage::Register => smallvec![node],
            Usage::Address(accessed) => self.address_registers(graph, node, accessed),
        };
        usages.iter().flat_map(needs).collect()
    }

    /// The registers of the richest addressing mode that matches.
    fn address_registers(&self, graph: &Graph, node: NodeId, accessed: Type) -> Operands {
        let TypeKind::Pointer(space) = graph[node].ty.kind() else { return smallvec![node] };
        let folds = |offset: i128, scale: i128| match (offset.try_into(), scale.try_into()) {
            (Ok(offset), Ok(scale)) => self.target.folds_address(accessed, offset, scale, space),
            _ => false,
        };
        let (sum, offset) = graph.peel_constant(node);
        if let Expr::Add(base, index) = graph[sum].expr {
            let (unscaled, scale) = graph.peel_factor(index);
            let (inner_base, base_offset) = graph.peel_constant(base);
            let (inner_index, index_offset) = graph.peel_constant(unscaled);
            let whole =
                offset.wrapping_add(base_offset).wrapping_add(index_offset.wrapping_mul(scale));
            let modes = [
                (inner_base, inner_index, whole, scale),
                (base, unscaled, offset, scale),
                (base, index, offset, 1),
            ];
            if let Some(&(base, index, ..)) = modes.iter().find(|mode| folds(mode.2, mode.3)) {
                return smallvec![base, index];
            }
        }
        smallvec![if folds(offset, 0) { sum } else { node }]
    }

    /// The instructions that put `node` in a register.
    pub fn select(&self, graph: &Graph, node: NodeId) -> Selected {
        let words = graph[node].bits.div_ceil(self.register_bits) as i32;
        let (cost, operands) = match graph[node].expr {
            Expr::Atom(_) | Expr::Number(_) => (0, smallvec![]),
            Expr::Cast(cast, a) => {
                // Writing the low half of a 64-bit register clears the rest.
                let is_implicit = cast == Opcode::ZExt && graph[a].bits == 32 && self.has_shift_add;
                (i32::from(cast != Opcode::Trunc && !is_implicit), smallvec![a])
            }
            Expr::Plus(..) => (words, smallvec![graph.peel_constant(node).0]),
            Expr::Sub(a, b) => (words, smallvec![a, b]),
            Expr::Add(a, b) => {
                let fused = |(a, b)| Some(smallvec![a, self.shifted_operand(graph, b)?]);
                // `a + 7*s` is `a + 8*s - s`.
                let nearly = |(a, b)| match graph.peel_factor(b) {
                    (unscaled, 7) if self.has_shift_add => Some(smallvec![a, unscaled]),
                    _ => None,
                };
                let sides = [(a, b), (b, a)].into_iter();
                match (sides.clone().find_map(fused), sides.clone().find_map(nearly)) {
                    (None, Some(operands)) => (2 * words, operands),
                    (operands, _) => (words, operands.unwrap_or(smallvec![a, b])),
                }
            }
            Expr::Times(..) => {
                let (a, factor) = graph.peel_factor(node);
                let is_shift = factor.unsigned_abs().is_power_of_two();
                let is_shift_add = self.has_shift_add && matches!(factor, 3 | 5 | 9);
                (if is_shift || is_shift_add { 1 } else { MULTIPLY_COST * words }, smallvec![a])
            }
            Expr::Mul(a, b) => match (graph[a].expr, graph[b].expr) {
                (Expr::Cast(Opcode::SExt, a), Expr::Cast(Opcode::SExt, b))
                | (Expr::Cast(Opcode::ZExt, a), Expr::Cast(Opcode::ZExt, b))
                    if self.has_multiply_add =>
                {
                    (MULTIPLY_COST, smallvec![a, b])
                }
                _ => (MULTIPLY_COST * words, smallvec![a, b]),
            },
        };
        Selected { cost, operands }
    }

    /// What `node` shifts left, if an add can do that on the way.
    pub fn shifted_operand(&self, graph: &Graph, node: NodeId) -> Option<NodeId> {
        let (unscaled, factor) = graph.peel_factor(node);
        (matches!(factor, 2 | 4 | 8) && self.has_shift_add).then_some(unscaled)
    }
}
