//! Puts the run-time test together: early loads, ranges, clauses, and then overlaps.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::affine::Polynomial;
use super::arrays::Arrays;
use super::decline::{Result, Why};
use super::demand::Clause;
use super::early::{Early, keep_all};
use super::effects::Effect;
use super::invariants::Cell;
use super::model::{ArrayId, Check, InvariantId, Scop, Storage};
use super::numbers::Numbers;
use super::ranges::Ranges;
use super::uses::Reference;
use super::walk::Walk;
use crate::llvm::{Inst, Value};

/// The steps before those on overlaps.
pub fn on_parameters(
    scop: &mut Scop,
    numbers: &mut Numbers,
    walk: &Walk,
    blame: Inst,
) -> Result<Vec<Check>> {
    let early = keep_all(scop, numbers, walk)?;
    let mut clauses = std::mem::take(&mut numbers.assumed.clauses);
    let all_clauses = clauses.clone();
    let ranges = Ranges::new(numbers, scop, &mut clauses).ok_or(Why::Wrap.at(blame))?;
    let mut params: Vec<usize> =
        (0..numbers.params.len()).filter(|param| numbers.kept_params.contains(param)).collect();
    let mut checks = Vec::new();
    for next in 0..=early.len() {
        let waiting = waiting_for(&early[next..], numbers);
        let ready = params.extract_if(.., |&mut param| !waiting.contains(&numbers.params[param]));
        checks.extend(ready.filter_map(|param| ranges.check(param)));
        let ready = clauses.extract_if(.., |each| is_ready(&each.0, &waiting, numbers));
        checks.extend(ready.map(|each| Check::NonNegative(each.0)));
        let Some(first) = early.get(next) else { break };
        // A clause on this very value decides nothing until the old code has got it too.
        let (later, horizon) = (waiting_for(&early[next + 1..], numbers), first.horizon(walk));
        let is_too_soon =
            all_clauses.iter().any(|each| each.1 < horizon && !is_ready(&each.0, &later, numbers));
        let mut needed = numbers.invariants.operands(first.id);
        let unsafe_load = Why::Hoist.at(first.inst);
        for guard in first.guards(scop, numbers, walk).ok_or(unsafe_load)? {
            if let Check::Disjoint(a, b) = guard
                && !checks.contains(&guard)
            {
                needed.extend([a, b].iter().filter_map(|&id| scop.arrays[id].storage.base()));
                checks.push(guard);
            }
        }
        let is_known = |id| numbers.invariants.is_kept(id) && !waiting.contains(&id);
        if !needed.into_iter().all(is_known) || is_too_soon {
            return Err(unsafe_load);
        }
        checks.push(Check::Evaluate(first.id));
    }
    Ok(checks)
}

/// The invariants that cannot be computed until these have been.
fn waiting_for(early: &[Early], numbers: &Numbers) -> FxHashSet<InvariantId> {
    let mut waiting: FxHashSet<InvariantId> = early.iter().map(|each| each.id).collect();
    for id in (0..numbers.invariants.list.len()).filter(|_| !early.is_empty()) {
        if numbers.invariants.operands(id).iter().any(|operand| waiting.contains(operand)) {
            waiting.insert(id);
        }
    }
    waiting
}

fn is_ready(clause: &Clause, waiting: &FxHashSet<InvariantId>, numbers: &Numbers) -> bool {
    let vars = clause.iter().flat_map(Polynomial::vars);
    let mut params = vars.flat_map(|var| numbers.prover.params_of(var));
    params.all(|param| !waiting.contains(&numbers.params[param]))
}

/// The steps that show that different arrays have different cells. It adds an array for each size
/// or pointer in memory that a write might change.
pub fn on_overlaps(
    scop: &mut Scop,
    numbers: &Numbers,
    walk: &Walk,
    arrays: &Arrays,
    references: &[Reference],
) -> Result<Vec<Check>> {
    let (aliases, invariants) = (numbers.cx.aliases(), &numbers.invariants);
    let pointers = |id: usize| -> Vec<(Inst, Value)> {
        let base = if let Storage::Memory { base, .. } = arrays.list[id].storage {
            Some(invariants.value(base))
        } else {
            None
        };
        let members = arrays.members[id].iter().map(|&at| &references[at]);
        members.map(|each| (each.inst, base.unwrap_or(each.pointer))).collect()
    };
    let mut touched: Vec<Vec<(Inst, Value)>> = (0..arrays.list.len()).map(pointers).collect();
    let mut cells = Vec::new();
    for id in (0..invariants.list.len()).filter(|&id| invariants.is_kept(id)) {
        if let Some(hazard) = invariants.hazards.get(&id)
            && let Some(cell) = hazard.cell
        {
            touched.push(
                hazard.insts.iter().map(|&inst| (inst, invariants.value(cell.base))).collect(),
            );
            cells.push(cell);
        }
    }
    for &(_, effect) in &walk.effects {
        let Effect::Errno(call, _) = effect else { continue };
        let changes =
            |inst: &Inst| inst.as_access().is_some_and(|access| aliases.may_change(call, access));
        if let Some(inst) = touched.iter().flatten().map(|each| each.0).find(changes) {
            return Err(Why::Errno.at(inst));
        }
    }
    let mut checks = Vec::new();
    for written in (0..arrays.list.len()).filter(|&id| arrays.list[id].is_written) {
        if let Storage::Rows { .. } = arrays.list[written].storage {
            checks.push(Check::Disjoint(written, written));
        }
        for other in 0..touched.len() {
            let is_done = arrays.list.get(other).is_some_and(|array| {
                array.is_written && other <= written
                    || arrays.families[other] == arrays.families[written]
            });
            if is_done || !may_overlap(&touched[written], &touched[other], numbers) {
                continue;
            }
            let id = other.checked_sub(arrays.list.len()).map_or(other, |at| {
                let Cell { base, offset, ty } = cells[at];
                scop.lone(Storage::Memory { base, offset }, ty)
            });
            for id in [written, id].into_iter().filter(|&id| id < arrays.list.len()) {
                if let Some(&at) =
                    arrays.members[id].iter().find(|&&at| references[at].offset.is_none())
                {
                    return Err(Why::Subscript.at(references[at].inst));
                }
            }
            checks.push(Check::Disjoint(written, id));
        }
    }
    Ok(checks)
}

/// Puts the steps on overlaps in an order in which each row pointer that they load exists. A write
/// may change the number of rows, so that is ruled out before a whole table is read.
pub fn order_overlaps(
    mut checks: Vec<Check>,
    scop: &Scop,
    starts_at_lowest_row: impl FnOnce(ArrayId) -> bool,
) -> Option<Vec<Check>> {
    let has_rows = |id: ArrayId| matches!(scop.arrays[id].storage, Storage::Rows { .. });
    let is_size = |id: ArrayId| scop.arrays[id].alignment == 0;
    let is_table = |id: ArrayId| scop.arrays[id].storage.is_table_in(&scop.arrays);
    let pair = |check: &Check| if let Check::Disjoint(a, b) = *check { Some((a, b)) } else { None };
    checks.sort_by_key(|check| pair(check).is_some_and(|(a, b)| has_rows(a) || has_rows(b)));
    let threat =
        |check: &Check| pair(check).filter(|&(a, b)| has_rows(a) && (is_size(b) || is_table(b)));
    let (writers, others): (Vec<_>, Vec<_>) = checks.iter().filter_map(threat).unzip();
    if others.iter().copied().any(is_size) {
        let rows = writers.into_iter().all_equal_value().ok()?;
        starts_at_lowest_row(rows).then_some(())?;
        checks.retain(|check| threat(check).is_none());
        let flat =
            checks.partition_point(|c| pair(c).is_some_and(|(a, b)| !has_rows(a) && !has_rows(b)));
        checks.insert(flat, Check::DisjointInOrder(rows, others));
    }
    Some(checks)
}

fn may_overlap(one: &[(Inst, Value)], other: &[(Inst, Value)], numbers: &Numbers) -> bool {
    let aliases = numbers.cx.aliases();
    let is_one_pointer = |all: &[(Inst, Value)]| all.iter().all(|each| each.1 == all[0].1);
    let are_apart = || is_one_pointer(one) && !aliases.may_overlap(one[0].1, other[0].1);
    if is_one_pointer(other) && (are_apart() || aliases.is_never_written(other[0].1)) {
        return false;
    }
    !numbers.prover.spend(one.len() * other.len())
        || one.iter().any(|&a| other.iter().any(|&b| aliases.accesses_may_overlap(a, b)))
}
