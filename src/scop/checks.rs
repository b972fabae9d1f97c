//! Puts the run-time test together: early loads, ranges, clauses, and then overlaps.

use rustc_hash::FxHashSet;

use super::affine::{Polynomial, Var};
use super::arrays::Arrays;
use super::decline::{Result, Why};
use super::demand::Clause;
use super::effects::Effect;
use super::invariants::Cell;
use super::model::{Array, Check, Invariant, InvariantId, Scop, Storage};
use super::numbers::Numbers;
use super::ranges::Ranges;
use super::reach::{Place, Time};
use super::uses::Reference;
use super::walk::Walk;
use crate::llvm::{Inst, Opcode, Value};

/// A load or a division that the test runs ahead of its time.
struct Early {
    id: InvariantId,
    inst: Inst,
    /// It is safe once the clauses from before this time have passed.
    time: Time,
}

/// Keeps all that the model names, and assumes what makes it safe to compute that early.
fn keep_all(scop: &mut Scop, numbers: &mut Numbers, walk: &Walk) -> Result<Vec<Early>> {
    scop.each_invariant(&mut |id| numbers.invariants.keep(*id));
    scop.each_var(&mut |var| numbers.keep(*var));
    let mut early: Vec<Early> = Vec::new();
    loop {
        numbers.keep_assumed();
        let invariants = &numbers.invariants;
        let is_new = |&id: &InvariantId| {
            invariants.is_kept(id)
                && matches!(invariants.list[id], Invariant::Copy(..))
                && early.iter().all(|each| each.id != id)
        };
        let Some(id) = invariants.hazards.keys().copied().filter(is_new).min() else { break };
        early.push(make_safe(id, numbers, walk)?);
    }
    early.sort_by_key(|each| (each.time, each.id));
    Ok(early)
}

fn make_safe(id: InvariantId, numbers: &mut Numbers, walk: &Walk) -> Result<Early> {
    let hazard = &numbers.invariants.hazards[&id];
    let (entry, inst) = (numbers.flow.line.entry.terminator(), hazard.insts[0]);
    if let Some(load) = inst.as_access()
        && hazard
            .cell
            .is_some_and(|cell| matches!(numbers.invariants.list[cell.base], Invariant::Value(_)))
        && numbers.cx.can_load(load.pointer(), inst.ty(), load.alignment(), entry)
        && !inst.has_metadata("noundef")
        && numbers.flow.inside(load.pointer()).is_none()
    {
        return Ok(Early { id, inst, time: 0 });
    }
    // A check that fails in an earlier iteration would keep the old code from getting there.
    let places = hazard.insts.iter().filter_map(|inst| walk.places.get(inst));
    let places =
        places.filter(|place| place.is_certain || !walk.can_fail && !place.reach.depends_on_data());
    let place = places.min_by_key(|place| place.time).ok_or(Why::Hoist.at(inst))?;
    if may_rest_on_old_values(id, place, numbers, walk) {
        return Err(Why::Hoist.at(inst));
    }
    if !place.is_certain {
        let is_plausible = |rows: &Vec<_>| {
            !numbers.prover.is_empty(&[rows])
                && rows.iter().all(|row| !Polynomial::from(row).is_tiny())
        };
        let shadows = place.domain().0.iter().filter_map(|part| numbers.prover.shadow(part));
        for row in shadows.into_iter().find(is_plausible).ok_or(Why::Hoist.at(inst))? {
            let clause = vec![Polynomial::from(&row)];
            numbers.prover.learn(&clause);
            numbers.assumed.clauses.push((clause, place.time - 1));
        }
    }
    Ok(Early { id, inst, time: place.time })
}

/// Whether a write may change a size or a pointer before the old code first gets to this place.
/// Overlaps are tested last, so the test would then load or divide on the strength of a value that
/// the old code never used. Another field of an object that has been read by then is safe anyway.
fn may_rest_on_old_values(id: InvariantId, place: &Place, numbers: &Numbers, walk: &Walk) -> bool {
    let (invariants, aliases) = (&numbers.invariants, numbers.cx.aliases());
    let time = |inst: &Inst| walk.places.get(inst).map_or(0, |place| place.time);
    let is_before = |inst: &Inst, later: Time| !place.is_certain || time(inst) < later;
    let writes = walk.effects.iter().filter_map(|&(inst, effect)| Some((inst, effect.target()?)));
    let loads = invariants.hazards.iter().filter(|each| *each.0 != id);
    let loads = loads.filter_map(|(_, hazard)| Some((hazard.cell?.base, &hazard.insts)));
    let loads = loads.flat_map(|(base, insts)| insts.iter().map(move |&inst| (base, inst)));
    let is_stale = |&(base, load): &(InvariantId, Inst)| {
        let changes = |write| aliases.accesses_may_overlap(write, (load, invariants.value(base)));
        is_before(&load, place.time)
            && writes.clone().filter(|each| is_before(&each.0, time(&load))).any(changes)
    };
    let is_known_object = |cell: Cell| {
        let (object, entry) = (invariants.value(cell.base), numbers.flow.line.entry);
        let is_early = |load: Inst| match walk.places.get(&load) {
            Some(at) => at.is_certain && writes.clone().all(|write| time(&write.0) > at.time),
            None => {
                !numbers.flow.contains(load.block())
                    && numbers.cx.dominators().dominates(load.block(), entry)
            }
        };
        if object.is_constant() {
            return object.is_global();
        }
        let fields =
            object.users().filter(|user| user.as_gep().is_some()).flat_map(|gep| gep.users());
        let mut readers = object.users().chain(fields).filter(|user| user.opcode() == Opcode::Load);
        readers.any(is_early)
    };
    !invariants.hazards[&id].cell.is_some_and(is_known_object)
        && loads.clone().any(|load| is_stale(&load))
}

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
        let mut waiting: FxHashSet<InvariantId> =
            early[next..].iter().map(|each| each.id).collect();
        for id in (0..numbers.invariants.list.len()).filter(|_| next < early.len()) {
            if numbers.invariants.operands(id).iter().any(|operand| waiting.contains(operand)) {
                waiting.insert(id);
            }
        }
        let is_ready = |clause: &Clause| {
            let mut params = clause
                .iter()
                .flat_map(Polynomial::vars)
                .flat_map(|var| numbers.prover.params_of(var));
            params.all(|param| !waiting.contains(&numbers.params[param]))
        };
        let ready = params.extract_if(.., |&mut param| is_ready(&vec![Var::Param(param).into()]));
        checks.extend(ready.filter_map(|param| ranges.check(param)));
        checks.extend(
            clauses.extract_if(.., |each| is_ready(&each.0)).map(|each| Check::NonNegative(each.0)),
        );
        if let Some(Early { id, inst, time }) = early.get(next) {
            let is_premature =
                numbers.invariants.operands(*id).iter().any(|operand| waiting.contains(operand));
            if is_premature || all_clauses.iter().any(|each| each.1 < *time && !is_ready(&each.0)) {
                return Err(Why::Hoist.at(*inst));
            }
            checks.push(Check::Evaluate(*id));
        }
    }
    Ok(checks)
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
    let mut ids: Vec<Option<usize>> = (0..touched.len()).map(Some).collect();
    let mut cells = Vec::new();
    for id in (0..invariants.list.len()).filter(|&id| invariants.is_kept(id)) {
        if let Some(hazard) = invariants.hazards.get(&id)
            && let Some(cell) = hazard.cell
        {
            touched.push(
                hazard.insts.iter().map(|&inst| (inst, invariants.value(cell.base))).collect(),
            );
            ids.push(None);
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
            let id = *ids[other].get_or_insert_with(|| {
                let cell = cells[other - arrays.list.len()];
                let storage = Storage::Memory { base: cell.base, offset: cell.offset };
                scop.arrays.push(Array {
                    name: String::new(),
                    storage,
                    element: cell.ty,
                    alignment: 1,
                    dimensions: Vec::new(),
                    is_written: false,
                });
                scop.arrays.len() - 1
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
