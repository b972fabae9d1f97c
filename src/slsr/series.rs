//! Finds operations on one value at several constant offsets: `x / w`, `(x + 1) / w`, and so on.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::order::{Order, Position};
use crate::llvm::{Flags, Inst, Op, Opcode, Value};

/// An integer as `base + offset`.
pub struct Sum {
    pub base: Value,
    pub offset: i128,
    /// Whether the offset is not negative, and the sum is poison if it wraps.
    pub is_exact: bool,
}

impl Sum {
    pub fn of(value: Value, is_signed: bool) -> Self {
        let flags = value.as_inst().map(Inst::flags).unwrap_or_default();
        let (base, offset) = match value.op() {
            Op::Binary(opcode, base, number)
                if opcode == Opcode::Add || flags.contains(Flags::DISJOINT) =>
            {
                number.as_i128().map_or((value, 0), |offset| (base, offset))
            }
            _ => (value, 0),
        };
        let no_wrap = Flags::DISJOINT | if is_signed { Flags::NSW } else { Flags::NUW };
        Self { base, offset, is_exact: offset == 0 || (offset > 0 && flags.intersects(no_wrap)) }
    }
}

/// Gathers the items that have the same key and are near each other. All are in program order.
pub fn group<Key: Copy + Eq + Hash, Item>(
    order: &Order,
    items: impl Iterator<Item = (Key, Position, Item)>,
) -> Vec<(Key, Vec<Item>)> {
    let mut groups: Vec<(Key, Vec<Item>)> = Vec::new();
    let mut latest = FxHashMap::default();
    for (key, position, item) in items {
        let index = match latest.get(&key) {
            Some(&(index, last)) if order.are_near(last, position) => index,
            _ => {
                groups.push((key, Vec::new()));
                groups.len() - 1
            }
        };
        latest.insert(key, (index, position));
        groups[index].1.push(item);
    }
    groups
}
