//! What LLVM can tell about a value at a place, without ScalarEvolution, and about memory.
//!
//! Each answer holds unless the value is poison. `false` means that it is unknown.

use super::handle::handle;
use super::{Context, Inst, Type, Value};

/// The least and greatest values of an integer of up to 64 bits, read both ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Bounds {
    pub signed_min: i64,
    pub signed_max: i64,
    pub unsigned_min: u64,
    pub unsigned_max: u64,
}

// SAFETY: `cpp/bounds.h` has the same fields.
unsafe impl cxx::ExternType for Bounds {
    type Id = cxx::type_id!("gp::Bounds");
    type Kind = cxx::kind::Trivial;
}

/// Masks of the bits, among the low 64, that are known to be clear and to be set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KnownBits {
    pub zeros: u64,
    pub ones: u64,
}

handle! {
    /// Alias analysis.
    Aliases = "gp::Aliases"
}

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("facts.h");
        type AnalysesRef = crate::llvm::context::AnalysesRef;
        type Aliases = super::Aliases;
        type Bounds = super::Bounds;
        type Value = crate::llvm::Value;
        type MaybeValue = crate::llvm::value::MaybeValue;
        type Inst = crate::llvm::Inst;
        type MaybeInst = crate::llvm::inst::MaybeInst;
        type Type = crate::llvm::Type;
        type Predicate = crate::llvm::Predicate;

        fn known_bits(a: AnalysesRef, value: Value, place: Inst, zeros: &mut u64, ones: &mut u64);
        fn known_bounds(a: AnalysesRef, value: Value, place: Inst) -> Bounds;
        fn known_non_negative(a: AnalysesRef, value: Value, place: Inst) -> bool;
        fn known_defined(a: AnalysesRef, value: Value, place: Inst) -> bool;
        fn known_not_poison(a: AnalysesRef, value: Value, place: Inst) -> bool;
        fn known_simpler(a: AnalysesRef, inst: Inst) -> MaybeValue;
        fn known_loadable(a: AnalysesRef, at: Value, ty: Type, alignment: u64, place: Inst)
        -> bool;
        fn assumption_count(a: AnalysesRef, value: Value) -> usize;
        fn assumption_at(a: AnalysesRef, value: Value, index: usize) -> MaybeInst;
        fn poison_is_ub(inst: Inst) -> bool;
        fn underlying_object(pointer: Value) -> Value;
        fn objects_may_overlap(aliases: Aliases, one: Value, other: Value) -> bool;
    }
}

impl Context {
    /// For an integer or a pointer.
    pub fn known_bits(&self, value: Value, place: Inst) -> KnownBits {
        assert!(value.ty().is_int() || value.ty().is_pointer());
        let mut known = KnownBits::default();
        ffi::known_bits(self.analyses, value, place, &mut known.zeros, &mut known.ones);
        known
    }

    /// From its operation and its known bits. `None` for all but integers of up to 64 bits.
    pub fn bounds(&self, value: Value, place: Inst) -> Option<Bounds> {
        (value.ty().int_bits()? <= 64).then(|| ffi::known_bounds(self.analyses, value, place))
    }

    pub fn is_non_negative(&self, value: Value, place: Inst) -> bool {
        value.ty().is_int() && ffi::known_non_negative(self.analyses, value, place)
    }

    /// The calls of `llvm.assume` that speak of the value, anywhere in the function.
    pub fn assumptions_about(&self, value: Value) -> impl Iterator<Item = Inst> {
        let all = 0..ffi::assumption_count(self.analyses, value);
        all.filter_map(move |index| ffi::assumption_at(self.analyses, value, index).0)
            .filter(|assume| !assume.is_erased())
    }

    /// Whether it is neither undef nor poison, so that a `freeze` would change nothing.
    pub fn is_defined(&self, value: Value, place: Inst) -> bool {
        ffi::known_defined(self.analyses, value, place)
    }

    /// The value, frozen before `place` if it may be undef or poison.
    pub fn frozen(&self, value: Value, place: Inst) -> Value {
        if self.is_defined(value, place) {
            value
        } else {
            super::Builder::before(place).freeze(value)
        }
    }

    pub fn is_never_poison(&self, value: Value, place: Inst) -> bool {
        ffi::known_not_poison(self.analyses, value, place)
    }

    /// An existing value that can replace the instruction.
    pub fn simplify(&self, inst: Inst) -> Option<Value> {
        ffi::known_simpler(self.analyses, inst).0
    }

    /// Whether a load before `place` could not trap.
    pub fn can_load(&self, pointer: Value, ty: Type, alignment: u64, place: Inst) -> bool {
        assert!(pointer.ty().is_pointer() && alignment.is_power_of_two());
        ffi::known_loadable(self.analyses, pointer, ty, alignment, place)
    }
}

impl Inst {
    /// Whether a poison result would always go on to cause UB.
    pub fn poison_is_ub(self) -> bool {
        ffi::poison_is_ub(self)
    }
}

impl Value {
    /// The pointer that this one is derived from by GEPs and casts, as far as LLVM looks.
    pub fn underlying_object(self) -> Value {
        ffi::underlying_object(self)
    }
}

impl Aliases {
    /// Whether accesses at any offsets from two pointers may touch the same byte.
    pub fn may_overlap(self, one: Value, other: Value) -> bool {
        assert!(one.ty().is_pointer() && other.ty().is_pointer());
        ffi::objects_may_overlap(self, one, other)
    }
}
