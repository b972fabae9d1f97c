//! Giving each life of an accumulator a cell of its own: the one that its result goes to.
//!
//! ```text
//! sum = 0                          out[i][j] = 0
//! for k: sum += a[i][k] * b[k][j]  for k: out[i][j] += a[i][k] * b[k][j]
//! out[i][j] = sqrt(sum)            out[i][j] = sqrt(out[i][j])
//! ```
//!
//! Then the sums no longer share a register, so the loop over `k` may be tiled or moved outwards.
//! The cell would have been written anyway, and nothing else touches it in between.

use super::conflict::{SINK, Source, all_zero, at_sink, counter, effects, touches};
use super::solver::Solver;
use crate::scop::{Access, ArrayId, Conjunction, Expr, Scop, Set, Statement, Var};

/// Moves what accumulators it can, and says whether there were any.
pub fn expand_accumulators(scop: &mut Scop) -> bool {
    let mut moved = false;
    for scalar in 0..scop.arrays.len() {
        let Some(cell) = home(&Source::new(scop), scalar) else { continue };
        for statement in scop.statements.iter_mut().filter(|each| touches(each, scalar)) {
            let all = statement.reads.iter_mut().chain([&mut statement.write]);
            all.filter(|access| access.array == scalar).for_each(|access| *access = cell.clone());
            if copies_to_itself(statement) {
                statement.domain = Set::default();
            }
        }
        moved = true;
    }
    moved
}

fn copies_to_itself(statement: &Statement) -> bool {
    let Expr::Read(read) = statement.exprs[statement.value] else { return false };
    statement.clobbers.is_empty() && statement.reads[read].is_same_cell(&statement.write)
}

/// The cell that may hold a scalar throughout its life.
fn home(source: &Source, scalar: ArrayId) -> Option<Access> {
    let (scop, depth, solver) = (source.scop, source.private_depth(scalar), Solver::default());
    let users: Vec<usize> = (0..scop.statements.len())
        .filter(|&id| depth > 0 && touches(&scop.statements[id], scalar))
        .collect();
    let (first, last) = (*users.first()?, *users.last()?);
    let result = &scop.statements[last];
    let (cell, [written]) = (&result.write, &result.domain.0[..]) else { return None };

    let accumulates = users
        .iter()
        .any(|&id| scop.statements[id].depth > depth && scop.statements[id].write.array == scalar);
    let is_own = |depth| cell.subscripts.iter().any(|each| each.factor(Var::Counter(depth)) != 0);
    let fits = scop.arrays[cell.array].element == scop.arrays[scalar].element
        && cell.indirect.is_none()
        && cell.subscripts.iter().chain(written).all(|each| source.is_exact(each))
        && (0..depth).all(is_own);
    let is_written_anyway = |&id: &usize| {
        let parts = source.domain(id);
        parts.iter().all(|part| written.iter().all(|bound| solver.implies(&[part], bound)))
    };
    let is_touched_by = |id: usize| {
        let statement = &scop.statements[id];
        // The statement that starts the life has read the cell by then, and the last writes it.
        let is_harmless =
            |writes| if writes { id == last } else { id == first && statement.depth == depth };
        let same_life: Vec<_> = (0..depth).map(|at| &counter(SINK + at) - &counter(at)).collect();
        let mut others =
            effects(statement).filter(|each| each.0.array == cell.array && !is_harmless(each.1));
        others.any(|(other, ..)| {
            let meet = all_zero(&[&source.differences(cell, other)[..], &same_life].concat());
            source.domain(id).iter().any(|part| {
                let part: Conjunction = part.iter().map(at_sink).collect();
                solver.is_feasible(&[&meet, written, &part])
            })
        })
    };
    let is_sound = result.depth == depth
        && result.guard.is_none()
        && source.shared_loops(first, last) == depth
        && users.iter().all(is_written_anyway);
    (accumulates && fits && is_sound && !(first..=last).any(is_touched_by)).then(|| cell.clone())
}
