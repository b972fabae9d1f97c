//! Loads and divisions that the run-time test runs ahead of their time.
//!
//! The test may run one only if LLVM knows that it is safe, or if the old code is sure to run it
//! with the same operands. That takes two things: the clauses that lead the old code there have
//! passed, and no write on the way has changed a size or a pointer that the test has read.

use super::affine::{Polynomial, Var};
use super::arrays::Arrays;
use super::decline::{Result, Why};
use super::effects::Effect;
use super::form::Form;
use super::invariants::Cell;
use super::model::{Array, ArrayId, Check, Dimension, Invariant, InvariantId, Scop, Storage};
use super::numbers::{Base, Number, Numbers};
use super::reach::{Place, Time};
use super::uses::Reference;
use super::walk::Walk;
use crate::llvm::{Inst, Type, Value};

pub struct Early<'a> {
    pub id: InvariantId,
    pub inst: Inst,
    /// Where the old code first runs it, unless it is safe anywhere.
    place: Option<&'a Place>,
}

/// Keeps all that the model rests on, and assumes what makes it safe to compute that early.
pub fn keep_all<'a>(
    scop: &mut Scop,
    numbers: &mut Numbers,
    walk: &'a Walk,
) -> Result<Vec<Early<'a>>> {
    scop.each_invariant(&mut |id| numbers.invariants.keep(*id));
    scop.each_var(&mut |var| numbers.keep(*var));
    keep_changeable(numbers, walk);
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
    early.sort_by_key(|each| (each.place.map(|place| place.time), each.id));
    Ok(early)
}

/// A number in memory may have cancelled out, as in `old = *p; ...; if (*p != old)`. The model then
/// does not name it, and yet is wrong if it changes.
fn keep_changeable(numbers: &mut Numbers, walk: &Walk) {
    let invariants = &numbers.invariants;
    let mut is_read = vec![false; invariants.list.len()];
    let mut pending = [&numbers.params[..], &numbers.bases].concat();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_read[id], true) {
            pending.extend(invariants.operands(id));
        }
    }
    let may_change = |&(_, cell, load): &(InvariantId, Cell, Inst)| {
        walk.effects.iter().any(|&(inst, effect)| match (effect, load.as_access()) {
            (Effect::Errno(call, _), Some(load)) => numbers.cx.aliases().may_change(call, load),
            _ => effect.target().is_some_and(|at| may_hit(numbers, (inst, at), cell, load)),
        })
    };
    let loads = loads(numbers).filter(|each| is_read[each.0] && !invariants.is_kept(each.0));
    for (id, ..) in loads.filter(may_change).collect::<Vec<_>>() {
        numbers.invariants.keep(id);
    }
}

/// Each load of the region that is taken for an invariant.
fn loads<'a>(numbers: &'a Numbers) -> impl Iterator<Item = (InvariantId, Cell, Inst)> + 'a {
    let invariants = &numbers.invariants;
    let hazards =
        (0..invariants.list.len()).filter_map(|id| Some((id, invariants.hazards.get(&id)?)));
    hazards.flat_map(|(id, hazard)| {
        hazard.insts.iter().filter_map(move |&load| Some((id, hazard.cell?, load)))
    })
}

fn may_hit(numbers: &Numbers, write: (Inst, Value), cell: Cell, load: Inst) -> bool {
    let read = (load, numbers.invariants.value(cell.base));
    !numbers.prover.spend(1) || numbers.cx.aliases().accesses_may_overlap(write, read)
}

fn make_safe<'a>(id: InvariantId, numbers: &mut Numbers, walk: &'a Walk) -> Result<Early<'a>> {
    let hazard = &numbers.invariants.hazards[&id];
    let (entry, inst) = (numbers.flow.line.entry.terminator(), hazard.insts[0]);
    if let Some(load) = inst.as_access()
        && numbers.flow.inside(load.pointer()).is_none()
        && numbers.cx.can_load(load.pointer(), inst.ty(), load.alignment(), entry)
    {
        return Ok(Early { id, inst, place: None });
    }
    // A check that fails in an earlier iteration would keep the old code from getting there.
    let places = hazard.insts.iter().filter_map(|inst| walk.places.get(inst));
    let places =
        places.filter(|place| place.is_certain || !walk.can_fail && !place.reach.depends_on_data());
    let place = places.min_by_key(|place| place.time).ok_or(Why::Hoist.at(inst))?;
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
    Ok(Early { id, inst, place: Some(place) })
}

impl Early<'_> {
    /// All that may run before it comes before this time. Unless it runs in the first iteration,
    /// that is the whole of its outermost loop.
    pub fn horizon(&self, walk: &Walk) -> Time {
        let Some(place) = self.place else { return 0 };
        let around = walk.places.values().filter(|other| other.shared_depth(place) > 0);
        let end = around.take_while(|_| !place.is_certain).map(|other| other.time + 1).max();
        end.unwrap_or(place.time)
    }

    /// The steps which show that the writes before it leave alone what has been loaded by then.
    /// `None` unless each such write runs once before it, at an address that is known.
    pub fn guards(
        &self,
        scop: &mut Scop,
        numbers: &mut Numbers,
        walk: &Walk,
    ) -> Option<Vec<Check>> {
        let Some(place) = self.place else { return Some(Vec::new()) };
        let (horizon, mut checks) = (self.horizon(walk), Vec::new());
        let time = |inst: Inst| walk.places.get(&inst).map_or(Time::MAX, |place| place.time);
        let is_earlier = |&(id, _, load): &(InvariantId, Cell, Inst)| {
            id != self.id && numbers.invariants.is_kept(id) && time(load) < horizon
        };
        let earlier: Vec<_> = loads(numbers).filter(is_earlier).collect();
        let writes = walk.effects.iter().filter_map(|each| Some((each.0, each.1.target()?)));
        for (nth, write) in writes.take_while(|write| time(write.0) < horizon).enumerate() {
            for &(_, cell, load) in &earlier {
                let is_after = !place.is_certain || time(load) > time(write.0);
                if !is_after || !may_hit(numbers, write, cell, load) {
                    continue;
                }
                let at = &walk.places[&write.0];
                (place.is_certain && !at.has_ended_at(place)).then_some(())?;
                let ty = write.0.as_access()?.accessed_type();
                let pointer = numbers.at(write.1, at.block)?;
                let (base, offset) = first_value(pointer, at, numbers, walk)?;
                let written = match base? {
                    Base::Invariant(base) => {
                        Storage::Memory { base, offset: offset.as_constant()? }
                    }
                    // The old code loads the row's pointer, and nothing has changed that yet.
                    Base::Row(table, entry) if nth == 0 && at.is_certain && offset.is_zero() => {
                        Storage::Rows { table, offset: entry.as_constant()? }
                    }
                    Base::Row(..) => return None,
                };
                let read = Storage::Memory { base: cell.base, offset: cell.offset };
                checks.push(Check::Disjoint(scop.lone(written, ty), scop.lone(read, cell.ty)));
            }
        }
        Some(checks)
    }
}

/// A number in the first iteration of the loops around a place, if it needs nothing to be assumed.
fn first_value(
    mut number: Number,
    place: &Place,
    numbers: &mut Numbers,
    walk: &Walk,
) -> Option<(Option<Base>, Polynomial)> {
    for (depth, &span) in place.nest.iter().enumerate().rev() {
        let first = walk.spans[span].first.as_ref()?;
        number = numbers.substituted(&number, Var::Counter(depth), &first.into())?;
    }
    let is_met = number.needs.iter().all(|need| {
        let range = need.least.unwrap_or(i64::MIN)..=need.most.unwrap_or(i64::MAX);
        need.form.as_constant().is_some_and(|value| range.contains(&value))
    });
    Some((number.base, number.form.as_plain().filter(|_| is_met)?.clone()))
}

/// Whether the old code loads the pointer to an array's lowest row before it writes to any row.
pub fn starts_at_lowest_row(
    array: ArrayId,
    arrays: &Arrays,
    references: &[Reference],
    numbers: &mut Numbers,
    walk: &Walk,
) -> bool {
    let [lowest] = &arrays.list[array].dimensions[0].lowest[..] else { return false };
    let members = || arrays.members[array].iter().map(|&at| (&references[at], &arrays.cells[at]));
    let first_write = members().filter(|each| each.0.is_write).map(|each| each.0.place.time).min();
    members().any(|(reference, cell)| {
        let place = &walk.places[&reference.inst];
        let mut first_row = || {
            let row = Form::from(&cell.as_ref()?.subscripts[0]).into();
            first_value(row, place, numbers, walk)?.1.as_affine()
        };
        place.is_certain && Some(place.time) <= first_write && first_row().as_ref() == Some(lowest)
    })
}

impl Scop {
    /// An array of one cell, which only the test names.
    pub(super) fn lone(&mut self, storage: Storage, element: Type) -> ArrayId {
        let is_it = |array: &Array| {
            (array.storage, array.element, array.alignment) == (storage, element, 0)
        };
        self.arrays.iter().position(is_it).unwrap_or_else(|| {
            let only = || vec![0.into()];
            let row = Dimension { stride: 8.into(), lowest: only(), highest: only() };
            let dimensions = matches!(storage, Storage::Rows { .. }).then_some(row);
            self.arrays.push(Array {
                name: String::new(),
                storage,
                element,
                alignment: 0,
                dimensions: dimensions.into_iter().collect(),
                is_written: false,
            });
            self.arrays.len() - 1
        })
    }
}
