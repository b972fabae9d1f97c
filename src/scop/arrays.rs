//! Sorts references into arrays, and gives each its cell.

use num_integer::Integer;

use super::affine::{Affine, Polynomial, Set};
use super::decline::{Declined, Why};
use super::effects::Effect;
use super::limits;
use super::memory::Cell;
use super::model::{Array, Dimension, InvariantId, Storage};
use super::numbers::{Base, Numbers};
use super::subscripts::{Recovery, Shape, in_units};
use super::uses::Reference;
use super::walk::Walk;
use crate::llvm::{Inst, Layout, Type};

#[derive(Default)]
pub struct Arrays {
    pub list: Vec<Array>,
    /// For each array, the indices of its references.
    pub members: Vec<Vec<usize>>,
    /// For each array. Those of one family are fields of the same structs, so they never overlap.
    pub families: Vec<usize>,
    /// For each reference.
    pub cells: Vec<Option<Cell>>,
}

pub enum Setback {
    /// These accesses have no affine subscripts.
    Irregular(Vec<Inst>),
    Declined(Declined),
}

impl From<Declined> for Setback {
    fn from(declined: Declined) -> Setback {
        Setback::Declined(declined)
    }
}

/// Adds the loads of row pointers, which make each table an array too. A row at a fixed place in
/// a table joins the table's other rows.
pub fn add_tables(numbers: &mut Numbers, walk: &Walk, references: &mut Vec<Reference>) {
    let table =
        |each: &Reference| if let Base::Row(table, _) = each.base { Some(table) } else { None };
    let tables: Vec<InvariantId> = references.iter().filter_map(table).collect();
    if tables.is_empty() {
        return;
    }
    let (mut entries, mut fixed) = (Vec::new(), Vec::new());
    for reference in references.iter_mut().filter(|each| each.offset.is_some()) {
        if let Base::Invariant(id) = reference.base
            && let Some((table, offset)) = numbers.invariants.loaded_from(id, &numbers.flow)
            && tables.contains(&table)
            && reference.pointer.ty() == numbers.invariants.value(table).ty()
        {
            reference.base = Base::Row(table, offset.into());
            let load = numbers.invariants.value(id).as_access();
            fixed.extend(load.map(|load| (load, reference.place.clone(), table, offset.into())));
        }
    }
    for &(inst, effect) in &walk.effects {
        let place = &walk.places[&inst];
        if let Effect::Load(load) = effect
            && inst.ty().is_pointer()
            && references.iter().all(|each| each.inst != inst)
            && let Some((Base::Invariant(table), offset)) = numbers.locate(load.pointer(), place)
            && tables.contains(&table)
        {
            entries.push((load, place.clone(), table, offset));
        }
    }
    // A load in the region has its own place, so those come first.
    for (load, place, table, offset) in entries.into_iter().chain(fixed) {
        let inst = *load;
        if references.iter().all(|each| each.inst != inst) {
            references.push(Reference {
                inst,
                place,
                pointer: load.pointer(),
                base: Base::Invariant(table),
                offset: Some(offset),
                ty: Some(inst.ty()),
                alignment: load.alignment(),
                is_write: false,
            });
        }
    }
}

impl Arrays {
    pub fn of(numbers: &mut Numbers, references: &[Reference]) -> Result<Arrays, Setback> {
        let mut arrays = Arrays { cells: vec![None; references.len()], ..Arrays::default() };
        let all: Vec<usize> = (0..references.len()).collect();
        let is_like = |a: usize, b: usize| references[a].base.is_like(&references[b].base);
        for group in classes(&all, is_like) {
            let rows = |at: usize| {
                if let Base::Row(_, row) = &references[at].base { Some(row) } else { None }
            };
            let entry = pitch(group.iter().filter_map(|&at| rows(at))).unwrap_or(8);
            let field = |at: usize| rows(at).map_or(0, |row| row.constant().rem_euclid(entry));
            for group in classes(&group, |a, b| field(a) == field(b)) {
                let (parts, are_fields) = partition(&group, references, numbers.cx.layout());
                // Rows may start anywhere within one another.
                let (are_fields, family) =
                    (are_fields && rows(group[0]).is_none(), arrays.list.len());
                for part in parts {
                    arrays.families.push(if are_fields { family } else { arrays.list.len() });
                    arrays.add(numbers, references, part, (entry, field(group[0])))?;
                }
            }
        }
        Ok(arrays)
    }

    /// `table` is the stride and the offset of the row pointers, if there are any.
    fn add(
        &mut self,
        numbers: &mut Numbers,
        references: &[Reference],
        members: Vec<usize>,
        table: (i64, i64),
    ) -> Result<(), Setback> {
        let all: Vec<&Reference> = members.iter().map(|&at| &references[at]).collect();
        let first = all[0];
        if self.list.len() == limits::ARRAYS {
            return Err(Why::TooLarge.at(first.inst).into());
        }
        let types = all.iter().filter_map(|each| each.ty);
        let element = types.min_by_key(|ty| !ty.is_float()).unwrap_or(numbers.cx.types().byte());
        let bytes = size(element, numbers.cx.layout());
        let affine: Vec<&Reference> =
            all.iter().copied().filter(|each| each.offset.is_some()).collect();
        let offset = affine.first().map_or(0, |each| each.constant().rem_euclid(bytes));
        let storage = match first.base {
            Base::Invariant(base) => Storage::Memory { base, offset },
            Base::Row(..) if offset != 0 => return Err(Why::Rows.at(first.inst).into()),
            Base::Row(id, _) => Storage::Rows { table: id, offset: table.1 },
        };
        let irregular = || Setback::Irregular(affine.iter().map(|each| each.inst).collect());
        let Shape { mut dimensions, subscripts, clauses } =
            shape(numbers, &affine, (bytes, offset), table).ok_or_else(irregular)?;
        numbers.assume(clauses).ok_or_else(irregular)?;
        if matches!(storage, Storage::Rows { .. }) {
            assume_rows_are_read(numbers, &affine, &subscripts, &dimensions[0])
                .ok_or(Why::Rows.at(first.inst))?;
        }
        for Dimension { stride, lowest, highest } in &mut dimensions {
            for end in lowest.iter().chain(&*highest) {
                numbers.assumed.magnitudes.push(stride.times(&end.into()).ok_or_else(irregular)?);
            }
            numbers.assumed.magnitudes.push(stride.clone());
            if affine.len() < all.len() {
                (*lowest, *highest) = Default::default();
            }
        }
        let mut subscripts = subscripts.into_iter();
        for (&at, reference) in members.iter().zip(&all) {
            let own = reference.offset.as_ref().and_then(|_| subscripts.next());
            self.cells[at] = Some(Cell {
                array: self.list.len(),
                pointer: own.is_none().then_some(reference.pointer),
                subscripts: own.unwrap_or_else(|| vec![Affine::default(); dimensions.len()]),
                source: reference.inst.as_access().map(|access| *access),
            });
        }
        let alignment = all.iter().map(|each| each.alignment).min().unwrap_or(1);
        let is_written = all.iter().any(|each| each.is_write);
        self.list.push(Array {
            name: String::new(),
            storage,
            element,
            alignment,
            dimensions,
            is_written,
        });
        self.members.push(members);
        Ok(())
    }
}

impl Reference {
    fn constant(&self) -> i64 {
        self.offset.as_ref().map_or(0, Polynomial::constant)
    }
}

/// `element` and `table` are each a stride and an offset.
fn shape(
    numbers: &mut Numbers,
    affine: &[&Reference],
    element: (i64, i64),
    table: (i64, i64),
) -> Option<Shape> {
    let domains: Vec<&Set> = affine.iter().map(|each| each.place.domain()).collect();
    let offsets =
        affine.iter().map(|each| each.offset.as_ref()?.plus(-element.1)).collect::<Option<_>>()?;
    let mut recovery = Recovery::new(&mut numbers.prover, &domains);
    let mut shape = recovery.shape(offsets, element.0)?;
    let rows = affine
        .iter()
        .filter_map(|each| if let Base::Row(_, row) = &each.base { Some(row) } else { None });
    let rows: Vec<Affine> =
        rows.map(|row| in_units(&row.plus(-table.1)?, table.0)).collect::<Option<_>>()?;
    if !rows.is_empty() {
        recovery.prepend(&mut shape, rows, table.0.into())?;
    }
    Some(shape)
}

/// The run-time test reads every row pointer in the extent, so the old code must read both ends.
fn assume_rows_are_read(
    numbers: &mut Numbers,
    references: &[&Reference],
    subscripts: &[Vec<Affine>],
    rows: &Dimension,
) -> Option<()> {
    for end in rows.lowest.iter().chain(&rows.highest) {
        let certain =
            references.iter().zip(subscripts).filter(|each| !each.0.place.reach.depends_on_data());
        let ways = certain.flat_map(|(reference, subscripts)| {
            let at_end = vec![&subscripts[0] - end, end - &subscripts[0]];
            reference.place.reach.bounded(&at_end).domain.0.clone()
        });
        let ways = ways.filter_map(|part| {
            let mut rows =
                numbers.prover.shadow(&part).filter(|rows| !numbers.prover.is_empty(&[rows]))?;
            rows.retain(|row| !numbers.prover.implies(&[], row));
            let clauses: Vec<_> = rows.iter().map(|row| vec![Polynomial::from(row)]).collect();
            clauses.iter().all(|clause| !clause[0].is_tiny()).then_some(clauses)
        });
        let clauses = ways.min_by_key(Vec::len)?;
        numbers.assume(clauses)?;
    }
    Some(())
}

/// Splits the references to one object into those with cells alike, and says whether the parts
/// are fields that cannot overlap.
fn partition(group: &[usize], references: &[Reference], layout: Layout) -> (Vec<Vec<usize>>, bool) {
    let some_type = group.iter().find_map(|&at| references[at].ty);
    let ty = |at: usize| references[at].ty.or(some_type);
    let bytes = |at: usize| ty(at).map_or(1, |ty| size(ty, layout));
    let is_alike = |a: usize, b: usize| match (ty(a), ty(b)) {
        (Some(a), Some(b)) if a != b => {
            !a.scalar().is_pointer()
                && !b.scalar().is_pointer()
                && layout.bits(a) == layout.bits(b)
                && size(a, layout) == size(b, layout)
        }
        _ => true,
    };
    let some_offset =
        group.iter().find_map(|&at| references[at].offset.as_ref()).map_or(0, Polynomial::constant);
    let constant =
        |at: usize| references[at].offset.as_ref().map_or(some_offset, Polynomial::constant);
    let parts =
        classes(group, |a, b| is_alike(a, b) && (constant(a) - constant(b)) % bytes(a) == 0);
    let offsets: Option<Vec<_>> = group.iter().map(|&at| references[at].offset.as_ref()).collect();
    let Some(offsets) = offsets.filter(|_| parts.len() > 1) else { return (parts, false) };
    let pitch = pitch(offsets.into_iter()).unwrap_or(i64::MAX / 2);
    let are_apart = |a: usize, b: usize| {
        (bytes(a)..=pitch - bytes(b)).contains(&(constant(b) - constant(a)).rem_euclid(pitch))
    };
    let are_fields = parts.iter().enumerate().all(|(at, part)| {
        part.iter().all(|&a| parts[..at].iter().flatten().all(|&b| are_apart(a, b)))
    });
    (parts, are_fields)
}

/// The greatest number that divides all the terms but the constants, if there are any.
fn pitch<'a>(offsets: impl Iterator<Item = &'a Polynomial>) -> Option<i64> {
    offsets
        .flat_map(Polynomial::varying_terms)
        .map(|term| term.1.abs())
        .reduce(|all, each| all.gcd(&each))
}

fn size(ty: Type, layout: Layout) -> i64 {
    layout.alloc_size(ty).expect("only types of a fixed size are accessed") as i64
}

/// The classes of an equivalence, in the order of their first members.
fn classes(all: &[usize], is_like: impl Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let mut classes: Vec<Vec<usize>> = Vec::new();
    for &each in all {
        match classes.iter_mut().find(|class| is_like(class[0], each)) {
            Some(class) => class.push(each),
            None => classes.push(vec![each]),
        }
    }
    classes
}
