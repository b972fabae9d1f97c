//! Debug records: `#dbg_value`, `#dbg_declare` and `#dbg_assign`.
//!
//! An expression is a slice of DWARF operations and their arguments, as `!DIExpression` prints it.

use std::ops::Range;

use super::handle::handle;
use super::{Alloca, Function, Inst, Value};

handle! {
    /// Unlike an instruction, it dangles once it is erased.
    Record = "gp::Record"
}

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("records.h");
        type Record = super::Record;
        type Function = crate::llvm::Function;
        type Inst = crate::llvm::Inst;
        type Value = crate::llvm::Value;
        type MaybeValue = crate::llvm::value::MaybeValue;

        fn function_has_debug_info(function: Function) -> bool;
        fn value_has_records(value: Value) -> bool;
        fn value_records(value: Value, out: &mut Vec<Record>);
        fn inst_assignments(inst: Inst, out: &mut Vec<Record>);
        fn record_is_value(record: Record) -> bool;
        fn record_is_assignment(record: Record) -> bool;
        fn record_address(record: Record) -> MaybeValue;
        fn record_address_expression(record: Record) -> &'static [u64];
        fn record_fragment(record: Record, offset: &mut u64, size: &mut u64) -> bool;
        fn record_variable_bits(record: Record) -> u64;
        fn record_name(record: Record) -> String;
        fn record_field_name(record: Record, offset: u64) -> String;
        fn record_variable(record: Record) -> usize;
        fn record_inlined_at(record: Record) -> usize;
        fn record_place(record: Record) -> Inst;
        fn record_erase(record: Record);
        fn record_add_value(like: Record, value: Value, expression: &[u64], place: Inst);
        fn record_add_declare(like: Record, address: Value, expression: &[u64]);
        fn record_add_assignment(like: Record, object: Inst, expression: &[u64], address: &[u64]);
    }

    impl Vec<Record> {}
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RecordKind {
    Value,
    Declare,
    Assignment,
}

impl Function {
    pub fn has_debug_info(self) -> bool {
        ffi::function_has_debug_info(self)
    }
}

impl Value {
    /// The records that name it, as a value or as an address. Constants have none.
    pub fn records(self) -> Vec<Record> {
        let mut records = Vec::new();
        if !self.is_constant() && ffi::value_has_records(self) {
            ffi::value_records(self, &mut records);
        }
        records
    }
}

impl Inst {
    /// The `#dbg_assign` records that share its `!DIAssignID`.
    pub fn assignments(self) -> Vec<Record> {
        let mut records = Vec::new();
        ffi::inst_assignments(self, &mut records);
        records
    }
}

impl Record {
    pub fn kind(self) -> RecordKind {
        if ffi::record_is_value(self) {
            RecordKind::Value
        } else if ffi::record_is_assignment(self) {
            RecordKind::Assignment
        } else {
            RecordKind::Declare
        }
    }

    /// An assignment's address, or the only operand of another record, and the operations on it.
    pub fn address(self) -> Option<(Value, &'static [u64])> {
        let all = ffi::record_address_expression(self);
        let ends_in_fragment = self.kind() != RecordKind::Assignment && self.fragment().is_some();
        Some((ffi::record_address(self).0?, &all[..all.len() - 3 * usize::from(ends_in_fragment)]))
    }

    /// The bits of the variable that it describes, if not all.
    pub fn fragment(self) -> Option<Range<u64>> {
        let (mut offset, mut size) = (0, 0);
        ffi::record_fragment(self, &mut offset, &mut size).then(|| offset..offset + size)
    }

    /// Whether its operand is the whole variable, or that variable's address.
    pub fn is_plain(self) -> bool {
        self.fragment().is_none() && self.address().is_some_and(|address| address.1.is_empty())
    }

    /// Its variable's.
    pub fn name(self) -> String {
        ffi::record_name(self)
    }

    /// Of the field at this offset in bytes, in the struct that its variable is or points to.
    pub fn field_name(self, offset: u32) -> Option<String> {
        Some(ffi::record_field_name(self, offset.into())).filter(|name| !name.is_empty())
    }

    pub fn variable_bits(self) -> Option<u64> {
        Some(ffi::record_variable_bits(self)).filter(|&bits| bits != 0)
    }

    /// Equal for the records of one variable in one inlined call. It is no order.
    pub fn variable(self) -> (usize, usize) {
        (ffi::record_variable(self), ffi::record_inlined_at(self))
    }

    /// The instruction that it stands before.
    pub fn place(self) -> Inst {
        ffi::record_place(self)
    }

    pub fn erase(self) {
        ffi::record_erase(self);
    }

    /// Adds a `#dbg_value` of the same variable before `place`.
    pub fn add_value(self, value: Value, expression: &[u64], place: Inst) {
        assert!(!place.is_erased() && place.as_phi().is_none());
        ffi::record_add_value(self, value, expression, place);
    }

    /// Adds a `#dbg_declare` of the same variable beside this record.
    pub fn add_declare(self, object: Alloca, expression: &[u64]) {
        ffi::record_add_declare(self, object.value(), expression);
    }

    /// Adds the `#dbg_assign` which says that the same variable lives in `object`.
    pub fn add_assignment(self, object: Alloca, expression: &[u64], address: &[u64]) {
        ffi::record_add_assignment(self, *object, expression, address);
    }
}
