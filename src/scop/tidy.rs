//! Brings statements into their final form, and arranges them in their loops.

use super::affine::{Conjunction, Set};
use super::model::{Access, Array, Band, Expr, ExprId, Node, Reduction, Statement, Storage};
use super::prover::{Prover, insert};
use super::reach::{Place, shared_depth};
use super::walk::Span;
use crate::llvm::{Op, Opcode};

pub fn tidy(
    mut placed: Vec<(Place, Statement)>,
    spans: &[Span],
    arrays: &mut [Array],
    prover: &Prover,
) -> (Vec<Statement>, Vec<Node>) {
    placed.iter_mut().for_each(|each| drop_unused(&mut each.1));
    join_twins(&mut placed, prover);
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
                source: span.source,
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

/// Drops the expressions that conditions have left behind.
fn drop_unused(statement: &mut Statement) {
    let mut is_used = vec![false; statement.exprs.len()];
    let pointers = statement.accesses().filter_map(|access| access.indirect);
    pointers.chain([statement.value]).chain(statement.guard).for_each(|id| is_used[id] = true);
    for (id, expr) in statement.exprs.iter().enumerate().rev() {
        if is_used[id] {
            expr.operands().into_iter().for_each(|operand| is_used[operand] = true);
        }
    }
    let new = |id: &mut ExprId| *id = is_used[..*id].iter().filter(|&&is| is).count();
    let mut kept = is_used.iter();
    statement.exprs.retain(|_| kept.next() == Some(&true));
    statement.exprs.iter_mut().flat_map(Expr::operands_mut).for_each(new);
    let pointers = statement
        .reads
        .iter_mut()
        .chain([&mut statement.write])
        .filter_map(|access| access.indirect.as_mut());
    pointers.chain([&mut statement.value]).chain(&mut statement.guard).for_each(new);
}

/// Makes one statement of two that do the same on either side of a loop's guard.
fn join_twins(placed: &mut Vec<(Place, Statement)>, prover: &Prover) {
    let mut late = 1;
    while late < placed.len() {
        let joined = (0..late).rev().find_map(|early| {
            let ((one, a), (other, b)) = (&placed[early], &placed[late]);
            let both = (one.nest == other.nest).then(|| twins(a, b, prover)).flatten()?;
            let passes = |moved: &Statement| {
                placed[early + 1..late]
                    .iter()
                    .all(|each| are_disjoint(&each.1.domain, &moved.domain, prover))
            };
            [(b, early, late), (a, late, early)]
                .into_iter()
                .find(|way| passes(way.0))
                .map(|way| (both, way.1, way.2))
        });
        match joined {
            Some((both, kept, gone)) => {
                placed[kept].1 = both;
                placed.remove(gone);
                late = 1;
            }
            None => late += 1,
        }
    }
}

fn twins(a: &Statement, b: &Statement, prover: &Prover) -> Option<Statement> {
    let outline = |each: &Statement| {
        (each.write.array, each.value, each.guard, each.exprs.len(), each.reads.len())
    };
    if outline(a) != outline(b)
        || !a.exprs.iter().zip(&b.exprs).all(|(a, b)| a.is_like(b))
        || !are_disjoint(&a.domain, &b.domain, prover)
    {
        return None;
    }
    let stands_for = |general: &Statement, special: &Statement| {
        general.accesses().zip(special.accesses()).all(|(one, other): (&Access, &Access)| {
            let mut pairs = one.subscripts.iter().zip(&other.subscripts);
            (one.array, one.indirect) == (other.array, other.indirect)
                && pairs.all(|(a, b)| prover.are_equal_on(&special.domain, a, b))
        })
    };
    let general = [(a, b), (b, a)].into_iter().find(|pair| stands_for(pair.0, pair.1))?.0;
    let domain =
        prover.coalesced([&a.domain.0[..], &b.domain.0].concat()).filter(|set| set.0.len() == 1)?;
    Some(Statement { domain, ..general.clone() })
}

fn are_disjoint(one: &Set, other: &Set, prover: &Prover) -> bool {
    one.0.iter().all(|a| other.0.iter().all(|b| prover.is_empty(&[a, b])))
}

fn reduction(statement: &Statement) -> Option<Reduction> {
    let read = statement.reads.iter().position(|read| read.is_same_cell(&statement.write))?;
    let cell = statement.exprs.iter().position(|expr| *expr == Expr::Read(read))?;
    let uses = statement.exprs.iter().flat_map(Expr::operands).filter(|&id| id == cell).count();
    let Expr::Copy(inst, ids) = &statement.exprs[statement.value] else { return None };
    let sides = match inst.op() {
        Op::Binary(
            Opcode::Add
            | Opcode::Mul
            | Opcode::And
            | Opcode::Or
            | Opcode::Xor
            | Opcode::FAdd
            | Opcode::FMul,
            ..,
        ) => &ids[..],
        Op::Call(call) => match call.intrinsic()? {
            "llvm.smin" | "llvm.smax" | "llvm.umin" | "llvm.umax" => &ids[..],
            "llvm.fmuladd" => &ids[2..],
            _ => return None,
        },
        _ => return None,
    };
    let is_alone = uses == 1 && statement.guard != Some(cell) && statement.write.indirect.is_none();
    // `or disjoint` promises something of each partial result.
    let may_reorder = inst.ty().is_int() && !inst.flags().contains(crate::llvm::Flags::DISJOINT)
        || inst.allows_reassociation();
    (is_alone && sides.contains(&cell)).then_some(Reduction { read, may_reorder })
}
