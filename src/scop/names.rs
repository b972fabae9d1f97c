//! Names for parameters and arrays: the source's where debug records tell, or else the IR's.

use rustc_hash::FxHashSet;

use super::model::{Scop, Storage};
use crate::llvm::{Op, Value};

/// isl's parser keeps these for itself.
const KEYWORDS: &str = "and ceil ceild exists false floor floord implies infinity infty max min mod nan not or rat true";

/// The variable that holds the value, or `variable_field` for a load from a struct.
pub fn source_name(value: Value) -> Option<String> {
    let variable = |value: Value| value.records().into_iter().find(|record| record.is_plain());
    let of_field = || {
        let Op::Load(load) = value.op() else { return None };
        let (base, offset) = load.pointer().without_offset(load.block().function());
        let record = variable(base)?;
        Some(format!("{}_{}", record.name(), record.field_name(offset.try_into().ok()?)?))
    };
    variable(value).map(|record| record.name()).or_else(of_field)
}

/// What something that stands for the value would like to be called. It may be empty.
pub fn wish(value: Value) -> String {
    source_name(value).unwrap_or_else(|| value.name())
}

impl Scop {
    pub(super) fn give_names(&mut self) {
        let mut taken = FxHashSet::default();
        let mut unique = |name: &str, otherwise: &str| {
            let stem: String = name
                .split('.')
                .next()
                .unwrap_or("")
                .chars()
                .filter(|&c| c.is_ascii_alphanumeric() || c == '_')
                .collect();
            // Counters are `i0`, `i1`, ..., subscripts `o0`, ..., and statements `S0`, ...
            let is_numbered = stem.len() > 1
                && stem.starts_with(['i', 'o', 'S'])
                && stem[1..].parse::<u32>().is_ok();
            let is_reserved =
                is_numbered || KEYWORDS.split(' ').any(|word| stem.eq_ignore_ascii_case(word));
            let stem = if is_reserved || !stem.starts_with(|c: char| !c.is_ascii_digit()) {
                otherwise
            } else {
                &stem
            };
            let mut names =
                [stem.to_owned()].into_iter().chain((1..).map(|number| format!("{stem}_{number}")));
            names.find(|name| taken.insert(name.clone())).expect("there is no last name")
        };
        for array in &mut self.arrays {
            array.name = match array.storage {
                Storage::Memory { base: id, .. } | Storage::Rows { table: id, .. } => {
                    unique(&wish(self.invariants[id].value()), "A")
                }
                Storage::Scalar { .. } | Storage::Buffer { .. } => unique(&array.name, "s"),
                Storage::Errno => unique("errno", ""),
            };
        }
        for param in &mut self.params {
            param.name = unique(&wish(self.invariants[param.value].value()), "p");
        }
    }
}
