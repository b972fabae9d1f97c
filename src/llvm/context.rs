//! One run of a pass on one function or loop: its analyses, its remarks, and what it erased.

use std::{any::TypeId, cell::RefCell, ffi::CStr, rc::Rc};

use super::handle::handle;
use super::host::{Analysis, Shared};
use super::inst::MaybeLocation;
use super::{
    Aliases, Block, Dominators, Evolution, Function, Inst, Layout, Location, Loop, Loops, Target,
    Types, Value,
};

handle! {
    AnalysesRef = "gp::AnalysesRef"
}

#[cxx::bridge(namespace = "gp")]
mod ffi {
    enum RemarkKind {
        Done,
        Missed,
        Analysis,
    }

    unsafe extern "C++" {
        include!("context.h");
        type AnalysesRef = super::AnalysesRef;
        type Function = crate::llvm::Function;
        type Block = crate::llvm::Block;
        type Inst = crate::llvm::Inst;
        type MaybeLocation = crate::llvm::inst::MaybeLocation;
        type Dominators = crate::llvm::Dominators;
        type Loops = crate::llvm::Loops;
        type Evolution = crate::llvm::Evolution;
        type Target = crate::llvm::Target;
        type Aliases = crate::llvm::Aliases;

        fn context_function(a: AnalysesRef) -> Function;
        fn context_dominators(a: AnalysesRef) -> Dominators;
        fn context_loops(a: AnalysesRef) -> Loops;
        fn context_evolution(a: AnalysesRef) -> Evolution;
        fn context_target(a: AnalysesRef) -> Target;
        fn context_aliases(a: AnalysesRef) -> Aliases;
        fn context_open_remarks(a: AnalysesRef, pass: &[u8]) -> bool;
        fn context_remark(
            a: AnalysesRef,
            kind: RemarkKind,
            pass: &[u8],
            name: &str,
            location: MaybeLocation,
            block: Block,
            text: &str,
        );
        fn context_error(a: AnalysesRef, text: &str);
        fn context_unlink(a: AnalysesRef, inst: Inst);
        fn inst_salvage_debug_info(inst: Inst);
        fn inst_free(inst: Inst);
        fn context_split_block(a: AnalysesRef, place: Inst) -> Block;
    }
}

/// What a remark points at.
#[derive(Clone, Copy)]
pub struct Place {
    pub location: Option<Location>,
    pub block: Block,
}

impl From<Inst> for Place {
    fn from(inst: Inst) -> Self {
        Place { location: inst.location(), block: inst.block() }
    }
}

impl From<Loop> for Place {
    fn from(l: Loop) -> Self {
        Place { location: l.location(), block: l.header() }
    }
}

/// A pass's way to LLVM's analyses, and the only way to erase an instruction.
///
/// A function pass gets each analysis when it first asks, so one that it never asks for costs
/// nothing. An analysis that exists does not follow changes to the control flow by itself.
pub struct Context {
    pub(super) analyses: AnalysesRef,
    pass: &'static CStr,
    pub(super) shared: Rc<Shared>,
    wants_remarks: bool,
    erased: RefCell<Vec<Inst>>,
}

impl Context {
    pub(super) fn new(analyses: AnalysesRef, pass: &'static CStr, shared: Rc<Shared>) -> Self {
        let wants_remarks = ffi::context_open_remarks(analyses, pass.to_bytes());
        Context { analyses, pass, shared, wants_remarks, erased: RefCell::default() }
    }

    /// Frees what the pass erased.
    pub(super) fn finish(self) {
        for inst in self.erased.into_inner() {
            if let Some(user) = inst.users().next() {
                panic!("an erased {} is still used by `{user}`", inst.opcode().name());
            }
            ffi::inst_free(inst);
        }
    }

    pub fn function(&self) -> Function {
        ffi::context_function(self.analyses)
    }

    pub fn layout(&self) -> Layout {
        self.function().layout()
    }

    pub fn types(&self) -> Types {
        self.function().types()
    }

    pub fn dominators(&self) -> Dominators {
        ffi::context_dominators(self.analyses)
    }

    pub fn loops(&self) -> Loops {
        ffi::context_loops(self.analyses)
    }

    pub fn evolution(&self) -> Evolution {
        ffi::context_evolution(self.analyses)
    }

    pub fn target(&self) -> Target {
        ffi::context_target(self.analyses)
    }

    pub fn aliases(&self) -> Aliases {
        ffi::context_aliases(self.analyses)
    }

    /// The result of one of our own analyses, cached until the function changes. Not for loop
    /// passes.
    pub fn analysis<A: Analysis>(&self) -> Rc<A> {
        let result = self.shared.result(self.analyses, TypeId::of::<A>());
        result.downcast().expect("each slot holds the analysis that was registered in it")
    }

    /// Asks the next `rust-clean-up` to run, because the new code needs simplifying.
    pub fn request_clean_up(&self) {
        self.shared.needs_clean_up.set(true);
    }
}

/// Remarks. `name` is the kind, in UpperCamelCase; `text` runs only if someone is listening.
impl Context {
    pub fn wants_remarks(&self) -> bool {
        self.wants_remarks
    }

    /// For `-Rpass`: what was done.
    pub fn remark(&self, name: &str, at: impl Into<Place>, text: impl FnOnce() -> String) {
        self.emit(ffi::RemarkKind::Done, name, at, text);
    }

    /// For `-Rpass-missed`: why something was not.
    pub fn missed(&self, name: &str, at: impl Into<Place>, text: impl FnOnce() -> String) {
        self.emit(ffi::RemarkKind::Missed, name, at, text);
    }

    /// For `-Rpass-analysis`: the details.
    pub fn note(&self, name: &str, at: impl Into<Place>, text: impl FnOnce() -> String) {
        self.emit(ffi::RemarkKind::Analysis, name, at, text);
    }

    fn emit(
        &self,
        kind: ffi::RemarkKind,
        name: &str,
        at: impl Into<Place>,
        text: impl FnOnce() -> String,
    ) {
        if self.wants_remarks {
            let Place { location, block } = at.into();
            let location = location.map(Location::outside_library);
            let (pass, location) = (self.pass.to_bytes_with_nul(), MaybeLocation(location));
            ffi::context_remark(self.analyses, kind, pass, name, location, block, &text());
        }
    }

    /// Fails the compilation with an error that is the user's to fix. Only the first is shown,
    /// because each later pass would find it again.
    pub fn error(&self, text: &str) {
        if !self.shared.has_failed.replace(true) {
            ffi::context_error(self.analyses, &format!("geppasses: {text}"));
        }
    }
}

/// Erasing.
///
/// An erased instruction leaves its block and drops its operands at once, but is freed only when
/// the pass ends. So a stale handle is never a dangling pointer and never equals a new
/// instruction: [`Inst::is_erased`] tells, and reading its place or operands panics.
impl Context {
    /// Erases an instruction, unless that has happened. Its users must be gone when the pass ends.
    pub fn erase(&self, inst: Inst) {
        if !inst.is_erased() {
            ffi::inst_salvage_debug_info(inst);
            ffi::context_unlink(self.analyses, inst);
            self.erased.borrow_mut().push(inst);
        }
    }

    /// Redirects the uses of `old` to `new`, and erases it.
    #[track_caller]
    pub fn replace(&self, old: Inst, new: Value) {
        old.replace_all_uses_with(new);
        self.erase(old);
    }

    /// Erases each of these that is unused and has no effect, and then its operands likewise.
    /// Says whether it erased any.
    pub fn erase_if_dead(&self, values: impl IntoIterator<Item = Value>) -> bool {
        let mut pending: Vec<Inst> = values.into_iter().filter_map(Value::as_inst).collect();
        let mut changed = false;
        while let Some(inst) = pending.pop() {
            if !inst.is_erased() && inst.is_unused() && inst.is_removable() {
                pending.extend(inst.operands().filter_map(Value::as_inst));
                self.erase(inst);
                changed = true;
            }
        }
        changed
    }
}

/// Changes to the control flow that keep dominators, loops and MemorySSA true.
impl Context {
    /// Moves `place` and all after it to a new block, which the old one jumps to.
    pub fn split_block(&self, place: Inst) -> Block {
        assert!(place.as_phi().is_none() && !place.is_eh_pad() && !place.is_erased());
        ffi::context_split_block(self.analyses, place)
    }
}
