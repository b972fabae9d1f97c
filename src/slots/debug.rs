//! The source variables that live in a slot, and their records once its bytes live elsewhere.
//!
//! Nothing here adds or reads an instruction's result, so `-g` changes no code.

use std::ops::Range;

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::Slot;
use crate::llvm::{Alloca, Inst, Phi, Record, RecordKind, Value};

const DEREF: u64 = 0x06;
const PLUS_CONSTANT: u64 = 0x23;
const FRAGMENT: u64 = 0x1000;
const EXTRACT_SIGNED: u64 = 0x1006;
const EXTRACT_UNSIGNED: u64 = 0x1007;

type Expression = SmallVec<[u64; 8]>;

/// Call [`Variables::assign`] at each write and [`Variables::merge`] at each phi of bytes that are
/// now a value, [`Variables::relocate`] for those in a new object, and [`Variables::erase`] last.
#[derive(Default)]
pub struct Variables {
    residents: Vec<Resident>,
    /// The records that speak of the old object.
    stale: Vec<Record>,
}

/// A variable, or a fragment of one.
struct Resident {
    record: Record,
    /// Where it starts in the slot, in bits.
    start: u64,
    /// Which of the variable's bits these are.
    bits: Range<u64>,
    /// Operations that compute it from the value at `start`, if it is not simply those bits.
    computed: Option<Expression>,
}

impl Variables {
    /// Must be called before the slot's touches change.
    pub fn of(slot: &Slot) -> Variables {
        let mut found = Variables::default();
        if !slot.alloca.block().function().has_debug_info() {
            return found;
        }
        let (mut seen, mut variables) = (FxHashSet::default(), FxHashSet::default());
        let own = slot.alloca.assignments();
        for (pointer, offset) in slot.fixed_pointers() {
            for record in pointer.records() {
                // Other assignments describe one write, and keep their value if that is gone.
                if record.kind() == RecordKind::Assignment && !own.contains(&record) {
                    continue;
                }
                let Some(resident) = Resident::of(record, *pointer, offset, slot) else { continue };
                if seen.insert(record) {
                    found.stale.push(record);
                    if variables.insert((record.variable(), resident.bits.clone())) {
                        found.residents.push(resident);
                    }
                }
            }
        }
        if !own.is_empty() {
            let writes = slot.touches.iter().filter(|touch| touch.writes());
            let linked = writes.flat_map(|touch| touch.inst.assignments());
            let is_ours = |record: &Record| {
                record
                    .address()
                    .is_some_and(|(at, _)| at.underlying_object() == slot.alloca.value())
            };
            found.stale.extend(linked.filter(is_ours).filter(|&record| seen.insert(record)));
        }
        found
    }

    pub fn is_empty(&self) -> bool {
        self.residents.is_empty()
    }

    /// Says that from `place` on, `value` holds these bytes of the slot.
    pub fn assign(&self, bytes: &Range<u64>, value: Value, place: Inst) {
        for resident in &self.residents {
            let Some(shared) = resident.overlap(bytes) else { continue };
            let mut expression = resident.computed.clone().unwrap_or_default();
            let mut value = value;
            if shared.start != 8 * bytes.start {
                // A debugger would read the wrong end of the value.
                value = value.ty().poison();
            }
            expression.extend(resident.fragment(&shared));
            resident.record.add_value(value, &expression, place);
        }
    }

    /// Says that a phi holds these bytes of the slot.
    pub fn merge(&self, bytes: &Range<u64>, phi: Phi) {
        if !self.is_empty()
            && let Some(place) = phi.block().first_insertion_point()
        {
            self.assign(bytes, phi.value(), place);
        }
    }

    /// Says that these bytes of the slot now are `object`. `is_beside_values` if others are not in
    /// memory: a back end ignores the values of a variable that has a declaration.
    pub fn relocate(&self, bytes: &Range<u64>, object: Alloca, is_beside_values: bool) {
        for resident in &self.residents {
            let Some(shared) = resident.overlap(bytes) else { continue };
            let (record, fragment) = (resident.record, resident.fragment(&shared));
            let mut expression: Expression = match shared.start / 8 - bytes.start {
                0 => smallvec![],
                offset => smallvec![PLUS_CONSTANT, offset],
            };
            if record.kind() == RecordKind::Assignment {
                record.add_assignment(object, &fragment, &expression);
                continue;
            }
            let is_declared = record.kind() == RecordKind::Declare
                && (!is_beside_values || shared == resident.extent());
            if is_declared {
                let (_, operations) = record.address().expect("it was found by its address");
                expression.extend_from_slice(split_offset(operations).1);
                expression.extend(fragment);
                record.add_declare(object, &expression);
            } else {
                expression.push(DEREF);
                expression.extend(resident.computed.iter().flatten().copied().chain(fragment));
                record.add_value(object.value(), &expression, record.place());
            }
        }
    }

    /// Erases the records of the old object.
    pub fn erase(self) {
        self.stale.into_iter().for_each(Record::erase);
    }
}

/// The constant that an expression starts by adding, and its other operations.
fn split_offset(operations: &[u64]) -> (u64, &[u64]) {
    match operations {
        [PLUS_CONSTANT, offset, rest @ ..] => (*offset, rest),
        _ => (0, operations),
    }
}

impl Resident {
    /// `None` if the record describes the address itself, or uses it in an unknown way.
    fn of(record: Record, pointer: Value, offset: i64, slot: &Slot) -> Option<Resident> {
        let (_, operations) = record.address().filter(|&(address, _)| address == pointer)?;
        let (added, rest) = split_offset(operations);
        let start = added.checked_add_signed(offset)?.checked_mul(8)?;
        let computed = match (record.kind(), rest) {
            (RecordKind::Value, [DEREF]) | (RecordKind::Declare | RecordKind::Assignment, []) => {
                None
            }
            (RecordKind::Value, [DEREF, rest @ ..]) => Some(rest.into()),
            // The slot holds the variable's address.
            (RecordKind::Declare, [DEREF, rest @ ..]) => {
                Some(rest.iter().copied().chain([DEREF]).collect())
            }
            (RecordKind::Declare, [EXTRACT_SIGNED | EXTRACT_UNSIGNED, _, _]) => Some(rest.into()),
            _ => return None,
        };
        let whole = record.variable_bits().or(slot.size.map(|size| 8 * size)).unwrap_or(u64::MAX);
        Some(Resident { record, start, bits: record.fragment().unwrap_or(0..whole), computed })
    }

    /// Its bits in the slot. What is computed depends on the value that starts there.
    fn extent(&self) -> Range<u64> {
        let size = if self.computed.is_some() { 1 } else { self.bits.end - self.bits.start };
        self.start..self.start.saturating_add(size)
    }

    /// The bits of the slot that it shares with these bytes.
    fn overlap(&self, bytes: &Range<u64>) -> Option<Range<u64>> {
        let extent = self.extent();
        let shared = extent.start.max(8 * bytes.start)..extent.end.min(bytes.end.saturating_mul(8));
        (!shared.is_empty()).then_some(shared)
    }

    /// The operation that names these bits of the slot as a part of the variable.
    fn fragment(&self, shared: &Range<u64>) -> Expression {
        let (first, size) = match self.computed {
            Some(_) => (self.bits.start, self.bits.end - self.bits.start),
            None => (self.bits.start + (shared.start - self.start), shared.end - shared.start),
        };
        let is_whole = *shared == self.extent() && self.record.fragment().is_none();
        if is_whole { smallvec![] } else { smallvec![FRAGMENT, first, size] }
    }
}
