//! Conditions that skip whole inner loops. A register tile would run those loops under a mask, and
//! nothing says how rare the work is that the old code really does.

use itertools::Itertools;

use crate::scop::{Access, Affine, Expr, Scop, Statement, Storage, Var};

pub fn may_skip_loops(scop: &Scop, statement: &Statement) -> bool {
    let Some(inner) = statement.depth.checked_sub(1).filter(|&inner| inner > 0) else {
        return false;
    };
    let moves = |form: &Affine| form.factor(Var::Counter(inner)) != 0;
    let read_moves = |read: &Access| match scop.arrays[read.array].storage {
        Storage::Scalar { .. } => {
            scop.statements.iter().any(|each| each.depth > inner && each.write.array == read.array)
        }
        _ => read.indirect.is_some() || read.subscripts.iter().any(moves),
    };
    let mut varies: Vec<bool> = Vec::new();
    for expr in &statement.exprs {
        varies.push(match expr {
            Expr::Read(read) => read_moves(&statement.reads[*read]),
            Expr::Affine(form, _) => moves(form),
            Expr::Within(set) => set.0.iter().flatten().any(moves),
            _ => expr.operands().iter().any(|&operand| varies[operand]),
        });
    }
    statement.guard.is_some_and(|guard| !varies[guard]) || has_wide_gap(statement)
}

/// Whether its domain has parts that are not just the two sides of an inequality such as `i != j`.
fn has_wide_gap(statement: &Statement) -> bool {
    statement.domain.0.iter().array_combinations().any(|[one, other]| {
        let face = |(a, b): (&Affine, &Affine)| {
            (a + b).as_constant().is_some_and(|gap| (-2..0).contains(&gap))
        };
        !one.iter().cartesian_product(other).any(face)
    })
}
