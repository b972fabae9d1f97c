//! Brings statements into their final form, and arranges them in their loops.

use super::affine::Conjunction;
use super::model::{Array, Band, Expr, Node, Reduction, Statement, Storage};
use super::prover::{Prover, insert};
use super::reach::{Place, shared_depth};
use super::walk::Span;
use crate::llvm::{Inst, Op, Opcode};

pub fn tidy(
    mut placed: Vec<(Place, Statement)>,
    spans: &[Span],
    arrays: &mut [Array],
    prover: &Prover,
) -> (Vec<Statement>, Vec<Node>) {
    for (place, statement) in &mut placed {
        let bounds: Conjunction =
            place.nest.iter().flat_map(|&span| spans[span].bounds.clone()).collect();
        statement
            .domain
            .0
            .iter_mut()
            .for_each(|part| *part = without_guards(part, &bounds, prover));
        statement.reduction = reduction(statement);
    }
    for (id, array) in arrays.iter_mut().enumerate() {
        if let Storage::Scalar { private_depth } = &mut array.storage {
            let mut users =
                placed.iter().filter(|each| each.1.accesses().any(|access| access.array == id));
            if let Some((first, _)) = users.next() {
                let depths = users.map(|each| each.0.shared_depth(first));
                *private_depth = depths.fold(first.nest.len().min(*private_depth), usize::min);
            }
        }
    }
    let nests: Vec<&[usize]> = placed.iter().map(|each| &each.0.nest[..]).collect();
    let body = nodes(&nests, 0, 0, spans);
    (placed.into_iter().map(|each| each.1).collect(), body)
}

/// The tree of the statements from `first` on, which are in these nests and share `depth` loops.
fn nodes(nests: &[&[usize]], mut first: usize, depth: usize, spans: &[Span]) -> Vec<Node> {
    let mut body = Vec::new();
    for run in nests.chunk_by(|a, b| shared_depth(a, b) > depth) {
        body.push(match run[0].get(depth).map(|&span| &spans[span]) {
            None => Node::Statement(first),
            Some(span) => Node::Loop(Band {
                bounds: span.bounds.clone(),
                body: nodes(run, first, depth + 1, spans),
            }),
        });
        first += run.len();
    }
    body
}

/// The bounds of the loops, and only those other constraints that say more.
fn without_guards(part: &Conjunction, bounds: &Conjunction, prover: &Prover) -> Conjunction {
    let mut rows = bounds.clone();
    rows.extend(part.iter().filter(|row| !bounds.contains(row)).cloned());
    prover.drop_redundant(&mut rows, |row| bounds.contains(row));
    let mut merged = Vec::new();
    rows.into_iter().for_each(|row| insert(&mut merged, row));
    merged
}

fn reduction(statement: &Statement) -> Option<Reduction> {
    let read = statement.reads.iter().position(|read| read.is_same_cell(&statement.write))?;
    let mut partial = statement.exprs.iter().position(|expr| *expr == Expr::Read(read))?;
    let (mut common, mut may_reorder) = (None, true);
    // From the cell up to the value, through one operator only.
    while partial != statement.value {
        let mut users =
            statement.exprs.iter().enumerate().filter(|each| each.1.operands().contains(&partial));
        let (Some((user, Expr::Copy(inst, ids))), None) = (users.next(), users.next()) else {
            return None;
        };
        let (operator, first_side) = operator(*inst)?;
        let is_once = ids.iter().filter(|&&id| id == partial).count() == 1
            && statement.guard != Some(partial);
        if !is_once
            || !ids[first_side..].contains(&partial)
            || *common.get_or_insert(operator) != operator
        {
            return None;
        }
        may_reorder &= inst.ty().is_int() || inst.allows_reassociation();
        partial = user;
    }
    let is_last = statement.guard != Some(partial)
        && statement.exprs.iter().all(|expr| !expr.operands().contains(&partial));
    let is_affine = statement.accesses().all(|each| {
        each.indirect
            .is_none_or(|pointer| each.array != statement.write.array && pointer != partial)
    });
    (common.is_some() && is_last && is_affine).then_some(Reduction { read, may_reorder })
}

/// The name of an associative and commutative operator, and its first operand.
fn operator(inst: Inst) -> Option<(&'static str, usize)> {
    match inst.op() {
        Op::Binary(
            opcode @ (Opcode::Add
            | Opcode::Mul
            | Opcode::And
            | Opcode::Or
            | Opcode::Xor
            | Opcode::FAdd
            | Opcode::FMul),
            ..,
        ) => Some((opcode.name(), 0)),
        Op::Call(call) => match call.intrinsic()? {
            name @ ("llvm.smin" | "llvm.smax" | "llvm.umin" | "llvm.umax") => Some((name, 0)),
            "llvm.fmuladd" => Some((Opcode::FAdd.name(), 2)),
            _ => None,
        },
        _ => None,
    }
}
