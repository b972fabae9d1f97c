//! ScalarEvolution: values as expressions of loop iterations, and code for such expressions.

use std::fmt;

use cxx::UniquePtr;

use super::handle::handle;
use super::{Block, Bounds, Flags, Inst, Loop, Opcode, Predicate, Target, Type, Value};

handle! {
    Evolution = "gp::Evolution"
}

handle! {
    /// An expression. Equal ones are one object, which lives as long as the analysis.
    Scev = "gp::Scev", MaybeScev = "gp::MaybeScev"
}

#[cxx::bridge(namespace = "gp")]
mod ffi {
    #[repr(u16)]
    enum ScevKind {
        #[cxx_name = "scConstant"]
        Constant,
        #[cxx_name = "scTruncate"]
        Truncate = 2,
        #[cxx_name = "scZeroExtend"]
        ZeroExtend,
        #[cxx_name = "scSignExtend"]
        SignExtend,
        #[cxx_name = "scAddExpr"]
        Add,
        #[cxx_name = "scMulExpr"]
        Mul,
        #[cxx_name = "scUDivExpr"]
        UDiv,
        #[cxx_name = "scAddRecExpr"]
        Recurrence,
        #[cxx_name = "scUMaxExpr"]
        UMax,
        #[cxx_name = "scSMaxExpr"]
        SMax,
        #[cxx_name = "scUMinExpr"]
        UMin,
        #[cxx_name = "scSMinExpr"]
        SMin,
        #[cxx_name = "scSequentialUMinExpr"]
        SequentialUMin,
        #[cxx_name = "scPtrToInt"]
        PtrToInt,
        #[cxx_name = "scUnknown"]
        Unknown,
    }

    unsafe extern "C++" {
        include!("evolution.h");
        type ScevKind;
        type ScevExpander;
        type Evolution = super::Evolution;
        type Scev = super::Scev;
        type MaybeScev = super::MaybeScev;
        type Value = crate::llvm::Value;
        type Inst = crate::llvm::Inst;
        type Block = crate::llvm::Block;
        type Type = crate::llvm::Type;
        type Loop = crate::llvm::Loop;
        type Target = crate::llvm::Target;
        type Predicate = crate::llvm::Predicate;
        type Bounds = crate::llvm::Bounds;

        fn scev_kind(scev: Scev) -> ScevKind;
        fn scev_operands(scev: Scev) -> &'static [Scev];
        fn scev_value(scev: Scev) -> Value;
        fn scev_loop(scev: Scev) -> Loop;
        fn scev_type(scev: Scev) -> Type;
        fn scev_size(scev: Scev) -> u16;
        fn scev_flags(scev: Scev) -> u8;
        fn scev_printed(scev: Scev) -> String;

        fn se_of(se: Evolution, value: Value) -> MaybeScev;
        fn se_after(se: Evolution, scev: Scev, l: Loop) -> Scev;
        fn se_add(se: Evolution, left: Scev, right: Scev) -> Scev;
        fn se_sub(se: Evolution, left: Scev, right: Scev) -> MaybeScev;
        fn se_resize(se: Evolution, scev: Scev, to: Type, is_signed: bool) -> Scev;
        fn se_at_iteration(se: Evolution, recurrence: Scev, iteration: Scev) -> MaybeScev;
        fn se_is_invariant(se: Evolution, scev: Scev, l: Loop) -> bool;
        fn se_bounds(se: Evolution, scev: Scev) -> Bounds;
        fn se_holds_at(se: Evolution, test: Predicate, left: Scev, right: Scev, at: Inst) -> bool;
        fn se_holds_on_entry(se: Evolution, test: Predicate, a: Scev, b: Scev, l: Loop) -> bool;
        fn se_back_edges(se: Evolution, l: Loop, at_most: bool) -> MaybeScev;
        fn se_exit_count(se: Evolution, l: Loop, exiting: Block, at_most: bool) -> MaybeScev;
        fn se_forget_value(se: Evolution, value: Value);
        fn se_forget_loop(se: Evolution, l: Loop);
        fn se_forget_dispositions(se: Evolution);

        fn expander_new(se: Evolution) -> UniquePtr<ScevExpander>;
        fn expander_is_safe(expander: &ScevExpander, scev: Scev, place: Inst) -> bool;
        fn expander_is_costly(
            expander: Pin<&mut ScevExpander>,
            scev: Scev,
            l: Loop,
            budget: u32,
            target: Target,
            place: Inst,
        ) -> bool;
        fn expander_expand(expander: Pin<&mut ScevExpander>, scev: Scev, place: Inst) -> Value;
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ScevOp {
    Constant,
    /// A value that the analysis cannot see into.
    Unknown(Value),
    /// A minimum whose later operands do not spread poison once one is zero.
    SequentialUMin,
    /// The start, the step, and any higher differences.
    Recurrence(Loop, &'static [Scev]),
    /// A plain function of its operands.
    Other,
}

impl Scev {
    pub fn op(self) -> ScevOp {
        use ffi::ScevKind as Kind;
        match ffi::scev_kind(self) {
            Kind::Constant => ScevOp::Constant,
            Kind::Unknown => ScevOp::Unknown(ffi::scev_value(self)),
            Kind::SequentialUMin => ScevOp::SequentialUMin,
            Kind::Recurrence => ScevOp::Recurrence(ffi::scev_loop(self), self.operands()),
            _ => ScevOp::Other,
        }
    }

    pub fn operands(self) -> &'static [Scev] {
        ffi::scev_operands(self)
    }

    pub fn ty(self) -> Type {
        ffi::scev_type(self)
    }

    /// Its nodes, counted as a tree and capped at 65,535. Check it before walking by recursion.
    pub fn size(self) -> usize {
        ffi::scev_size(self).into()
    }

    /// `NUW` and `NSW`, as proved so far for a sum, a product or a recurrence.
    pub fn flags(self) -> Flags {
        Flags::from_bits_retain(ffi::scev_flags(self))
    }

    pub fn as_constant(self) -> Option<Value> {
        (ffi::scev_kind(self) == ffi::ScevKind::Constant).then(|| ffi::scev_value(self))
    }
}

impl fmt::Display for Scev {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&ffi::scev_printed(*self))
    }
}
super::debug_as_display!(Scev);

/// Making expressions. Two operands have one type, but that a sum may hold one pointer.
impl Evolution {
    /// `None` for all but integers and pointers.
    pub fn of(self, value: Value) -> Option<Scev> {
        ffi::se_of(self, value).0
    }

    pub fn constant(self, ty: Type, number: impl Into<i128>) -> Scev {
        self.of(ty.int(number)).expect("the type is a scalar integer")
    }

    /// The expression as seen just outside the loop: its exit value, where that is known.
    pub fn after(self, scev: Scev, l: Loop) -> Scev {
        ffi::se_after(self, scev, l)
    }

    pub fn add(self, left: Scev, right: Scev) -> Scev {
        assert!(left.ty() == right.ty() || left.ty().is_pointer() != right.ty().is_pointer());
        ffi::se_add(self, left, right)
    }

    /// `None` for pointers with different bases.
    pub fn sub(self, left: Scev, right: Scev) -> Option<Scev> {
        assert!(left.ty() == right.ty() || left.ty().is_pointer());
        ffi::se_sub(self, left, right).0
    }

    /// Truncates an integer, or extends it by `extension`, which is `SExt` or `ZExt`.
    pub fn resize(self, extension: Opcode, scev: Scev, to: Type) -> Scev {
        assert!(scev.ty().is_int() && to.is_int());
        ffi::se_resize(self, scev, to, extension == Opcode::SExt)
    }

    pub fn at_iteration(self, recurrence: Scev, iteration: Scev) -> Option<Scev> {
        assert!(matches!(recurrence.op(), ScevOp::Recurrence(..)) && iteration.ty().is_int());
        ffi::se_at_iteration(self, recurrence, iteration).0
    }
}

/// Questions. `false` and `None` mean that the answer is unknown.
impl Evolution {
    pub fn is_invariant(self, scev: Scev, l: Loop) -> bool {
        ffi::se_is_invariant(self, scev, l)
    }

    /// `None` for all but integers of up to 64 bits.
    pub fn bounds(self, scev: Scev) -> Option<Bounds> {
        (scev.ty().int_bits()? <= 64).then(|| ffi::se_bounds(self, scev))
    }

    /// Also uses the branches that lead to `place`, which can take long.
    pub fn holds_at(self, test: Predicate, left: Scev, right: Scev, place: Inst) -> bool {
        left.ty() == right.ty() && ffi::se_holds_at(self, test, left, right, place)
    }

    /// For operands that are available before the loop.
    pub fn holds_on_entry(self, test: Predicate, left: Scev, right: Scev, l: Loop) -> bool {
        left.ty() == right.ty() && ffi::se_holds_on_entry(self, test, left, right, l)
    }

    /// How often the back edge is taken: one less than the header runs.
    pub fn back_edges(self, l: Loop) -> Option<Scev> {
        ffi::se_back_edges(self, l, false).0
    }

    pub fn most_back_edges(self, l: Loop) -> Option<Scev> {
        ffi::se_back_edges(self, l, true).0
    }

    /// How often the back edge is taken before this block leaves, if no other leaves first.
    pub fn exit_count(self, l: Loop, exiting: Block) -> Option<Scev> {
        ffi::se_exit_count(self, l, exiting, false).0
    }

    pub fn most_exit_count(self, l: Loop, exiting: Block) -> Option<Scev> {
        ffi::se_exit_count(self, l, exiting, true).0
    }
}

/// Keeping the cache true. Erasing a value, or replacing all its uses, does that by itself.
impl Evolution {
    /// After its operands or flags have changed.
    pub fn forget_value(self, value: Value) {
        ffi::se_forget_value(self, value);
    }

    /// After its exits or its recurrences have changed. Covers the loops inside it.
    pub fn forget_loop(self, l: Loop) {
        ffi::se_forget_loop(self, l);
    }

    /// After instructions have moved, or blocks have changed loops.
    pub fn forget_places(self) {
        ffi::se_forget_dispositions(self);
    }
}

/// Emits code for expressions, reusing what exists and keeping LCSSA form.
pub struct Expander(UniquePtr<ffi::ScevExpander>);

impl Expander {
    pub fn new(evolution: Evolution) -> Self {
        Expander(ffi::expander_new(evolution))
    }

    /// Whether its inputs are available there, and no divisor can be zero.
    pub fn is_safe(&self, scev: Scev, place: Inst) -> bool {
        ffi::expander_is_safe(&self.0, scev, place)
    }

    /// Whether it would take more than about `budget` simple instructions.
    pub fn is_costly(
        &mut self,
        scev: Scev,
        l: Loop,
        budget: u32,
        target: Target,
        place: Inst,
    ) -> bool {
        ffi::expander_is_costly(self.0.pin_mut(), scev, l, budget, target, place)
    }

    /// The value of an expression that [`is_safe`](Self::is_safe) before `place`.
    pub fn expand(&mut self, scev: Scev, place: Inst) -> Value {
        ffi::expander_expand(self.0.pin_mut(), scev, place)
    }
}
