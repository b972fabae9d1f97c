//! The finer points of stack objects, and of the accesses and calls that reach memory.

use super::inst::MaybeInst;
use super::{
    Access, Alloca, Builder, Call, Context, Dominators, Function, Inst, Layout, Op, Opcode, Type,
    TypeKind, Use, Value,
};

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("memory.h");
        type BuilderRef = crate::llvm::builder::BuilderRef;
        type Function = crate::llvm::Function;
        type Inst = crate::llvm::Inst;
        type AnalysesRef = crate::llvm::context::AnalysesRef;
        type MaybeInst = crate::llvm::inst::MaybeInst;
        type Dominators = crate::llvm::Dominators;
        type Layout = crate::llvm::Layout;
        type Value = crate::llvm::Value;
        type Type = crate::llvm::Type;

        fn type_least_lanes(scalable: Type) -> u32;
        fn function_vscale(function: Function) -> u32;
        fn alloca_is_swift_error(alloca: Inst) -> bool;
        fn build_alloca_in(b: BuilderRef, ty: Type, space: u32, alignment: u64) -> Inst;
        fn access_set_alignment(access: Inst, alignment: u64);
        fn call_only_reads_through(call: Inst, index: u32) -> bool;
        fn call_argument_alignment(call: Inst, index: u32) -> u64;
        fn call_reset_argument(call: Inst, index: u32, alignment: u64);
        fn assume_drop_operand(assume: Inst, index: u32);
        fn access_inherit(access: Inst, from: Inst, offset: u64);
        fn load_promises_non_null(load: Inst) -> bool;
        fn pointer_is_never_null(pointer: Value, layout: Layout) -> bool;
        fn context_assume(a: AnalysesRef, b: BuilderRef, condition: Value);
        fn build_extract_leaf(b: BuilderRef, aggregate: Value, path: &[u32]) -> Value;
        fn build_insert_leaf(b: BuilderRef, aggregate: Value, leaf: Value, path: &[u32]) -> Value;
        fn insertion_path(insertion: Inst) -> &'static [u32];
        fn layout_field_at(layout: Layout, structure: Type, offset: u64) -> u32;
        fn alloca_is_promotable(alloca: Inst) -> bool;
        fn allocas_promote(dominators: Dominators, allocas: &[Inst]);
        fn block_fork(condition: Value, place: Inst, weighed: MaybeInst) -> Inst;
    }
}

impl Type {
    /// The fixed vector with the lanes that a scalable one has at this `vscale`.
    pub fn fixed_at(self, vscale: u32) -> Option<Type> {
        let TypeKind::ScalableVector(lane) = self.kind() else { return None };
        Some(lane.vector_of(ffi::type_least_lanes(self).checked_mul(vscale)?))
    }
}

impl Function {
    /// The only value that its `vscale_range` allows.
    pub fn vscale(self) -> Option<u32> {
        Some(ffi::function_vscale(self)).filter(|&vscale| vscale != 0)
    }
}

impl Alloca {
    pub fn is_swift_error(self) -> bool {
        ffi::alloca_is_swift_error(*self)
    }
}

impl Builder {
    /// An object in the same address space as `like`.
    pub fn alloca_like(&self, like: Alloca, ty: Type, alignment: u64) -> Alloca {
        let TypeKind::Pointer(space) = like.ty().kind() else { unreachable!("it is an address") };
        assert!(alignment.is_power_of_two());
        Alloca(ffi::build_alloca_in(self.handle(), ty, space, alignment))
    }

    /// An `extractvalue` with several indices.
    pub fn extract_leaf(&self, aggregate: Value, path: &[u32]) -> Value {
        assert!(aggregate.ty().is_aggregate() && !path.is_empty());
        ffi::build_extract_leaf(self.handle(), aggregate, path)
    }

    pub fn insert_leaf(&self, aggregate: Value, leaf: Value, path: &[u32]) -> Value {
        assert!(aggregate.ty().is_aggregate() && !path.is_empty());
        ffi::build_insert_leaf(self.handle(), aggregate, leaf, path)
    }
}

impl Value {
    /// By its definition alone, which takes no analysis.
    pub fn is_never_null(self, layout: Layout) -> bool {
        ffi::pointer_is_never_null(self, layout)
    }

    /// The aggregate, the member and the indices of an `insertvalue`.
    pub fn as_insertion(self) -> Option<(Value, Value, &'static [u32])> {
        let inst = self.as_inst().filter(|inst| inst.opcode() == Opcode::InsertValue)?;
        Some((inst.operand(0), inst.operand(1), ffi::insertion_path(inst)))
    }
}

impl Layout {
    /// The last field that starts at or before an offset within the struct.
    pub fn field_at(self, structure: Type, offset: u64) -> usize {
        assert!(structure.kind() == TypeKind::Struct && Some(offset) < self.alloc_size(structure));
        ffi::layout_field_at(self, structure, offset) as usize
    }
}

impl Context {
    /// Adds an `llvm.assume`, and tells LLVM's cache of them.
    pub fn assume(&self, b: &Builder, condition: Value) {
        assert!(condition.ty().int_bits() == Some(1));
        ffi::context_assume(self.analyses, b.handle(), condition);
    }

    /// Branches before `place` to two new blocks that rejoin there, with the weights of the select
    /// `weighed`. Gives their terminators, for true and for false. Dominators and loops go stale.
    pub fn fork(&self, condition: Value, place: Inst, weighed: Option<Inst>) -> [Inst; 2] {
        assert!(condition.ty().int_bits() == Some(1) && place.as_phi().is_none());
        if place.block() == self.function().entry() {
            // An object is static only while it is in the entry block.
            let rest = std::iter::successors(place.next(), |inst| inst.next());
            let objects = rest.filter(|inst| inst.as_alloca().is_some_and(Alloca::is_static));
            objects.for_each(|object| object.move_before(place));
        }
        let branch = ffi::block_fork(condition, place, MaybeInst(weighed));
        let Op::Branch(_, on_true, on_false) = branch.op() else { unreachable!("it branches") };
        [on_true.terminator(), on_false.terminator()]
    }
}

impl Access {
    pub fn set_alignment(self, alignment: u64) {
        assert!(alignment.is_power_of_two());
        ffi::access_set_alignment(*self, alignment);
    }

    /// Whether it is a load for which a null result is UB.
    pub fn promises_non_null(self) -> bool {
        ffi::load_promises_non_null(*self)
    }
}

impl Inst {
    /// Takes the alias and loop metadata of `whole`, of which this accesses the part at `offset`.
    pub fn inherit_access_metadata(self, whole: Inst, offset: u64) {
        ffi::access_inherit(self, whole, offset);
    }
}

impl Call {
    /// Whether nothing is written through this operand, during the call or after it.
    pub fn only_reads_through(self, index: usize) -> bool {
        ffi::call_only_reads_through(*self, index as u32)
    }

    pub fn argument_alignment(self, index: usize) -> u64 {
        assert!(index < self.arguments().len());
        ffi::call_argument_alignment(*self, index as u32)
    }

    /// Makes `align` the only attribute of a pointer argument.
    pub fn reset_argument(self, index: usize, alignment: u64) {
        assert!(index < self.arguments().len() && alignment.is_power_of_two());
        ffi::call_reset_argument(*self, index as u32, alignment);
    }
}

impl Use {
    /// Makes an `llvm.assume` forget what it says about this operand.
    pub fn drop_from_assume(self) {
        assert!(self.user().as_call().and_then(Call::intrinsic) == Some("llvm.assume"));
        ffi::assume_drop_operand(self.user(), self.index() as u32);
    }
}

impl Dominators {
    /// Turns into registers those of these stack objects that are only loaded and stored whole.
    /// Handles to them and to their accesses are void afterwards. Gives the others.
    pub fn promote(self, allocas: &[Inst]) -> Vec<Inst> {
        let is_promotable =
            |each: &Inst| each.as_alloca().is_some() && ffi::alloca_is_promotable(*each);
        let (whole, others): (Vec<_>, _) = allocas.iter().copied().partition(is_promotable);
        ffi::allocas_promote(self, &whole);
        others
    }
}
