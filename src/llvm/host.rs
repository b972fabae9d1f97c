//! Joining the host's pass managers: parsing, default pipelines, running, and failing.

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use bitflags::bitflags;

use super::context::AnalysesRef;
use super::handle::handle;
use super::loops::MaybeLoop;
use super::verify::{self, Check};
use super::{Context, Loop};

pub use ffi::{Level, Point};

handle! {
    /// The host's `llvm::PassBuilder`.
    PassBuilder = "gp::PassBuilderRef"
}

#[cxx::bridge(namespace = "gp")]
mod ffi {
    /// An extension point of the default pipelines.
    #[derive(Debug)]
    enum Point {
        /// After each `instcombine`, and so before `reassociate`.
        Peephole,
        ScalarOptimizerLate,
        VectorizerStart,
        /// The end of a pipeline whose output goes on to an LTO link.
        LastBeforeLink,
        /// The end of any other pipeline, those in the linker included.
        Last,
    }

    /// `-O2` is speed 2 and size 0; `-Os` is 2 and 1; `-Oz` is 2 and 2.
    #[derive(Clone, Copy, Debug)]
    struct Level {
        speed: u32,
        size: u32,
    }

    struct Names {
        class_name: &'static str,
        name: String,
    }

    extern "Rust" {
        type Registration;
        /// Adds the pass that `text` names to `out`, if it is one of ours.
        fn parse(self: &Registration, text: &str, out: &mut Vec<RustPass>);
        fn pipeline(self: &Registration, point: Point, level: Level) -> String;
        fn names(self: &Registration) -> Vec<Names>;
        fn set_walks_call_graph(self: &Registration, is_walking: bool);
        fn analysis_class(self: &Registration, slot: usize) -> &str;
        fn analyse(self: &Registration, slot: usize, analyses: AnalysesRef) -> Box<RustResult>;

        type RustPass;
        fn class_of(self: &RustPass) -> &str;
        fn text(self: &RustPass) -> &str;
        fn is_required(self: &RustPass) -> bool;
        fn is_loop_pass(self: &RustPass) -> bool;
        fn clean_up_pipeline(self: &RustPass) -> &str;
        fn takes_clean_up_request(self: &RustPass) -> bool;
        fn run(self: &RustPass, analyses: AnalysesRef, l: MaybeLoop) -> u8;

        type RustResult;
    }

    unsafe extern "C++" {
        include!("host.h");
        type PassBuilderRef = super::PassBuilder;
        type AnalysesRef = crate::llvm::context::AnalysesRef;
        type MaybeLoop = crate::llvm::loops::MaybeLoop;

        fn host_register(builder: PassBuilderRef, registration: Box<Registration>);
        fn host_result(analyses: AnalysesRef, slot: usize) -> &'static RustResult;
        fn host_fail(message: &str);
    }
}

bitflags! {
    /// The analyses that are still true after a pass.
    ///
    /// A loop pass must keep dominators, loops, ScalarEvolution, LCSSA form and any MemorySSA
    /// true, so for it only `ALL` and `CONTROL_FLOW` make a difference.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Preserved: u8 {
        const NOTHING = 0;
        /// No block or edge changed.
        const CONTROL_FLOW = 1;
        const DOMINATORS = 2;
        const LOOPS = 4;
        const EVOLUTION = 8;
        /// The IR is exactly as it was.
        const ALL = 255;
    }
}

/// A function analysis, as the type of its result.
pub trait Analysis: Any {
    const NAME: &'static CStr;
    /// What timers and `-debug-pass-manager` call it.
    const CLASS: &'static str;

    fn run(cx: &Context) -> Self;
}

/// An [`Analysis`] without its type.
pub struct AnalysisEntry {
    id: TypeId,
    name: &'static CStr,
    class: &'static str,
    run: fn(&Context) -> Rc<dyn Any>,
}

impl AnalysisEntry {
    pub fn of<A: Analysis>() -> Self {
        let run = |cx: &Context| Rc::new(A::run(cx)) as Rc<dyn Any>;
        AnalysisEntry { id: TypeId::of::<A>(), name: A::NAME, class: A::CLASS, run }
    }
}

/// A pass with its parameters set.
pub struct Pass {
    pub name: &'static CStr,
    /// What timers and IR dumps call it.
    pub class: &'static str,
    /// Pipeline text that gives this pass again.
    pub text: String,
    /// Whether it runs despite `optnone` and `-opt-bisect-limit`.
    pub is_required: bool,
    pub body: Body,
}

type OnFunction = dyn Fn(&Context) -> Preserved;
type OnLoop = dyn Fn(&Context, Loop) -> Preserved;

pub enum Body {
    Function(Box<OnFunction>),
    Loop(Box<OnLoop>),
    /// Runs this function pipeline if a pass has called [`Context::request_clean_up`].
    CleanUp(&'static str),
}

/// What a plugin offers to a host.
pub trait Plugin {
    /// The pass that one element of a pipeline names, or `None` if it is not ours.
    fn parse(&self, text: &str) -> Result<Option<Pass>, String>;

    /// The function pipeline to add at a point of a default pipeline. It may be empty.
    fn pipeline(&self, point: Point, level: Level) -> Result<String, String>;

    /// Each pass's class and name.
    fn names(&self) -> Vec<(&'static str, &'static CStr)>;

    fn analyses(&self) -> Vec<AnalysisEntry>;
}

/// `llvm::PassPluginLibraryInfo`.
#[repr(C)]
pub struct PluginInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: extern "C" fn(PassBuilder),
    pre_codegen: *const c_void,
}

impl PluginInfo {
    pub fn new(
        name: &'static CStr,
        version: &'static CStr,
        register: extern "C" fn(PassBuilder),
    ) -> Self {
        let (name, version) = (name.as_ptr(), version.as_ptr());
        PluginInfo { api_version: 2, name, version, register, pre_codegen: std::ptr::null() }
    }
}

impl PassBuilder {
    pub fn register(self, plugin: Box<dyn Plugin>) {
        let (analyses, checks) = (plugin.analyses(), verify::requested());
        let shared = Shared { analyses, checks, ..Shared::default() };
        ffi::host_register(self, Box::new(Registration { plugin, shared: Rc::new(shared) }));
    }
}

/// What the passes of one `PassBuilder` share. A host uses each builder on one thread.
#[derive(Default)]
pub(super) struct Shared {
    pub has_failed: Cell<bool>,
    pub needs_clean_up: Cell<bool>,
    /// Whether a `cgscc(...)` pipeline is running.
    pub walks_call_graph: Cell<bool>,
    analyses: Vec<AnalysisEntry>,
    checks: Vec<&'static Check>,
}

impl Shared {
    pub fn result(&self, analyses: AnalysesRef, id: TypeId) -> Rc<dyn Any> {
        let slot = self.analyses.iter().position(|each| each.id == id);
        ffi::host_result(analyses, slot.expect("the plugin lists the analysis")).0.clone()
    }

    /// Runs a pass or an analysis. A panic ends the compilation, whose IR may be half rewritten.
    fn guard<T>(
        self: &Rc<Self>,
        analyses: AnalysesRef,
        name: &'static CStr,
        body: impl FnOnce(&Context) -> T,
    ) -> T {
        let cx = Context::new(analyses, name, self.clone());
        let function = cx.function();
        let run = AssertUnwindSafe(|| {
            let result = body(&cx);
            cx.finish();
            result
        });
        panic::catch_unwind(run).unwrap_or_else(|_| {
            let (pass, function) = (name.to_string_lossy(), function.name());
            fail(&format!(
                "{pass} met an internal error in function '{function}'. This is a bug in \
                 geppasses: please report it with the lines above and the input \
                 (docs/troubleshooting.md says how). To go on without this pass, add \
                 -mllvm -geppasses-disable={pass}"
            ))
        })
    }
}

/// Ends the compilation through the host's handler for fatal errors.
fn fail(message: &str) -> ! {
    ffi::host_fail(&format!("geppasses: {message}"));
    unreachable!("LLVM's fatal errors do not return")
}

struct Registration {
    plugin: Box<dyn Plugin>,
    shared: Rc<Shared>,
}

impl Registration {
    fn parse(&self, text: &str, out: &mut Vec<RustPass>) {
        let pass = self.plugin.parse(text).unwrap_or_else(|message| fail(&message));
        out.extend(pass.map(|pass| RustPass { pass, shared: self.shared.clone() }));
    }

    fn pipeline(&self, point: Point, level: Level) -> String {
        self.plugin.pipeline(point, level).unwrap_or_else(|message| fail(&message))
    }

    fn names(&self) -> Vec<ffi::Names> {
        let analyses = self.shared.analyses.iter().map(|each| (each.class, each.name));
        let all = self.plugin.names().into_iter().chain(analyses);
        all.map(|(class_name, name)| ffi::Names { class_name, name: name.to_string_lossy().into() })
            .collect()
    }

    fn set_walks_call_graph(&self, is_walking: bool) {
        self.shared.walks_call_graph.set(is_walking);
    }

    /// Empty for a slot that is not in use.
    fn analysis_class(&self, slot: usize) -> &str {
        self.shared.analyses.get(slot).map_or("", |entry| entry.class)
    }

    fn analyse(&self, slot: usize, analyses: AnalysesRef) -> Box<RustResult> {
        let entry = &self.shared.analyses[slot];
        Box::new(RustResult(self.shared.guard(analyses, entry.name, entry.run)))
    }
}

struct RustResult(Rc<dyn Any>);

struct RustPass {
    pass: Pass,
    shared: Rc<Shared>,
}

impl RustPass {
    fn class_of(&self) -> &str {
        self.pass.class
    }

    fn text(&self) -> &str {
        &self.pass.text
    }

    fn is_required(&self) -> bool {
        self.pass.is_required
    }

    fn is_loop_pass(&self) -> bool {
        matches!(self.pass.body, Body::Loop(_))
    }

    fn clean_up_pipeline(&self) -> &str {
        if let Body::CleanUp(pipeline) = self.pass.body { pipeline } else { "" }
    }

    fn takes_clean_up_request(&self) -> bool {
        matches!(self.pass.body, Body::CleanUp(_)) && self.shared.needs_clean_up.take()
    }

    fn run(&self, analyses: AnalysesRef, l: MaybeLoop) -> u8 {
        let run = |cx: &Context| {
            let kept = match &self.pass.body {
                Body::Function(run) => run(cx),
                Body::Loop(run) => run(cx, l.0.expect("a loop pass is in a loop pass manager")),
                Body::CleanUp(_) => Preserved::ALL,
            };
            for check in &self.shared.checks {
                check.enforce(cx, kept, self.is_loop_pass());
            }
            kept
        };
        self.shared.guard(analyses, self.pass.name, run).bits()
    }
}
