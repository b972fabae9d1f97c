//! Marks new constant offsets `inbounds`, without which AMDGPU folds none into a flat access.
//!
//! That the old address was in bounds says nothing of its basis, so each mark needs a reason.

use rustc_hash::FxHashMap;

use super::order::{Order, Position};
use crate::address::Address;
use crate::llvm::{Flags, Inst, Use, Value};

/// The base of a GEP that adds only a constant, and that constant.
fn constant_offset(order: &Order, value: Value) -> Option<(Value, i64)> {
    let address = Address::of(value.as_gep()?, order.cx.layout())?;
    address.terms.is_empty().then_some((address.base, address.constant))
}

/// Marks each replacement that adds the same constant as all that it is about to replace, if they
/// are marked. The results are equal, so the bases are too.
pub fn inherit(order: &Order, replacements: &[(Inst, Value)]) {
    let offset = |value| constant_offset(order, value).map(|pair| pair.1);
    let mut verdicts = FxHashMap::default();
    for &(old, new) in replacements {
        let is_alike = offset(new).is_some_and(|it| offset(*old) == Some(it));
        *verdicts.entry(new).or_insert(new.is_unused()) &=
            is_alike && old.flags().contains(Flags::IN_BOUNDS);
    }
    let heirs = replacements.iter().filter(|pair| verdicts[&pair.1]);
    heirs.filter_map(|pair| pair.1.as_inst()).for_each(|new| new.set_flags(Flags::IN_BOUNDS));
}

/// The position of the load or store that needs this pointer to be within its object.
fn access(order: &Order, pointer: Use) -> Option<Position> {
    let access = pointer.user().as_access()?;
    let is_address = access.stored() != Some(pointer.value());
    let touches_memory = order.cx.layout().store_size(access.accessed_type())? > 0;
    order.position(*access).filter(|_| is_address && touches_memory && !access.is_volatile())
}

/// Marks those of `offsets` that are used only where both they and their bases are accessed.
pub fn mark_accessed(order: &Order, offsets: impl IntoIterator<Item = Inst>) {
    let mut first_accesses = FxHashMap::default();
    for gep in offsets.into_iter().filter(|gep| !gep.is_erased()) {
        let Some((base, _)) = constant_offset(order, *gep) else { continue };
        let first_access = || base.as_inst()?.uses().filter_map(|each| access(order, each)).min();
        let Some(witness) = *first_accesses.entry(base).or_insert_with(first_access) else {
            continue;
        };
        let is_vouched_for =
            |own| order.dominates(witness, own) || (own < witness && order.leads_to(own, witness));
        if gep.uses().all(|each| access(order, each).is_some_and(is_vouched_for)) {
            gep.set_flags(Flags::IN_BOUNDS);
        }
    }
}
