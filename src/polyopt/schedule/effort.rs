//! What a statement's arithmetic costs, in cycles of a generic out-of-order core.

use crate::llvm::{Inst, Layout, Opcode, Type};
use crate::scop::{Expr, Scop, Statement};

/// The intrinsics that take about one instruction, for a vector too.
const PLAIN: &[&str] = &[
    "fmuladd",
    "fma",
    "fabs",
    "copysign",
    "minnum",
    "maxnum",
    "minimum",
    "maximum",
    "floor",
    "ceil",
    "trunc",
    "rint",
    "nearbyint",
    "smin",
    "smax",
    "umin",
    "umax",
    "abs",
    "sadd.sat",
    "uadd.sat",
    "ssub.sat",
    "usub.sat",
    "fshl",
    "fshr",
    "bswap",
];

pub struct Effort {
    /// The cycles that one instance keeps the core busy, and that one vector of them does.
    pub scalar: f64,
    pub vector: f64,
    /// The further cycles for each lane of a vector: operations that have no vector form.
    pub per_lane: f64,
    /// How many operands no loop changes. Each takes a register.
    pub invariants: f64,
    /// For each read, the cycles from its value to the statement's.
    pub latencies: Vec<f64>,
    /// The size of its widest value, or `None` if one cannot be a lane.
    pub widest: Option<u32>,
    /// Whether which instances run is more than the bounds of the loops.
    pub is_irregular: bool,
}

struct Operation {
    scalar: f64,
    vector: Option<f64>,
    latency: f64,
}

fn operation(inst: Inst) -> Operation {
    let of = |scalar, vector, latency| Operation { scalar, vector, latency };
    let call = inst.as_call();
    let name =
        call.and_then(|call| Some(call.intrinsic().map_or(call.callee()?.name(), String::from)));
    let name = name.as_deref().map(|name| name.trim_start_matches("llvm."));
    match (inst.opcode(), name) {
        (Opcode::FDiv, _) => of(4.5, Some(6.0), 13.0),
        (_, Some("sqrt" | "sqrtf")) => of(7.0, Some(9.0), 18.0),
        (Opcode::SDiv | Opcode::UDiv | Opcode::SRem | Opcode::URem, _) => {
            if inst.operand(1).as_inst().is_none() && !inst.operand(1).is_argument() {
                of(1.5, Some(4.0), 6.0)
            } else {
                of(6.0, None, 14.0)
            }
        }
        (_, name)
            if (call.is_some() || inst.opcode() == Opcode::FRem)
                && !name.is_some_and(|name| PLAIN.contains(&name)) =>
        {
            of(25.0, None, 40.0)
        }
        (Opcode::Freeze | Opcode::BitCast, _) => of(0.0, Some(0.0), 0.0),
        _ if inst.ty().is_float() => of(0.5, Some(0.5), if call.is_some() { 4.0 } else { 3.0 }),
        (Opcode::Mul, _) => {
            of(0.5, Some(if inst.ty().int_bits() > Some(32) { 2.0 } else { 0.5 }), 3.0)
        }
        _ => of(0.3, Some(0.35), 1.0),
    }
}

impl Effort {
    pub fn of(scop: &Scop, statement: &Statement, layout: Layout, is_irregular: bool) -> Effort {
        let size = |ty: Type| {
            let size =
                layout.store_size(ty).filter(|size| ty.can_be_lane() && size.is_power_of_two());
            size.filter(|&size| size <= 8).map(|size| size as u32)
        };
        let mut effort = Effort {
            scalar: 0.0,
            vector: 0.0,
            per_lane: 0.0,
            invariants: 0.0,
            latencies: vec![0.0; statement.reads.len()],
            widest: size(scop.arrays[statement.write.array].element),
            is_irregular,
        };
        let mut to_value = vec![0.0f64; statement.exprs.len()];
        for (id, expr) in statement.exprs.iter().enumerate().rev() {
            let cheap = Operation { scalar: 0.5, vector: Some(0.5), latency: 1.0 };
            let (cost, operands, ty) = match expr {
                Expr::Invariant(_) => {
                    effort.invariants += 1.0;
                    continue;
                }
                Expr::Read(read) => {
                    effort.latencies[*read] = effort.latencies[*read].max(to_value[id]);
                    let free = Operation { scalar: 0.0, vector: Some(0.0), latency: 0.0 };
                    (free, Vec::new(), Some(scop.arrays[statement.reads[*read].array].element))
                }
                Expr::Affine(_, ty) => (cheap, Vec::new(), Some(*ty)),
                Expr::Within(_) => (Operation { vector: Some(2.0), ..cheap }, Vec::new(), None),
                Expr::Bitcast(from, ty) => (cheap, vec![*from], Some(*ty)),
                Expr::Choice(a, b, c) => (cheap, vec![*a, *b, *c], None),
                Expr::Copy(inst, operands) => (operation(*inst), operands.clone(), Some(inst.ty())),
            };
            effort.scalar += cost.scalar;
            effort.vector += cost.vector.unwrap_or(0.0);
            effort.per_lane += cost.vector.map_or(cost.scalar + 1.5, |_| 0.0);
            if let Some(ty) = ty {
                effort.widest = effort.widest.zip(size(ty)).map(|(a, b)| a.max(b));
            }
            for operand in operands {
                to_value[operand] = to_value[operand].max(to_value[id] + cost.latency);
            }
        }
        effort
    }
}
