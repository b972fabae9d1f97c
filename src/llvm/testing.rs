//! A host for unit tests, which runs passes on IR text.

use std::ffi::CStr;
use std::rc::Rc;

use super::{AnalysisEntry, Body, Context, Level, Pass, Plugin, Point, Preserved};

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("testing.h");
        type TestHost;
        type PassBuilderRef = crate::llvm::PassBuilder;

        fn test_host() -> UniquePtr<TestHost>;
        fn builder(self: Pin<&mut TestHost>) -> PassBuilderRef;
        fn run(self: Pin<&mut TestHost>, ir: &str, pipeline: &str) -> String;
    }
}

/// A plugin with one function pass, `probe`.
struct Probe {
    body: Rc<dyn Fn(&Context) -> Preserved>,
    analyses: fn() -> Vec<AnalysisEntry>,
}

impl Plugin for Probe {
    fn parse(&self, text: &str) -> Result<Option<Pass>, String> {
        let body = self.body.clone();
        let body = Body::Function(Box::new(move |cx| body(cx)));
        let pass =
            Pass { name: c"probe", class: "Probe", text: text.into(), is_required: false, body };
        Ok((text == "probe").then_some(pass))
    }

    fn pipeline(&self, _: Point, _: Level) -> Result<String, String> {
        Ok(String::new())
    }

    fn names(&self) -> Vec<(&'static str, &'static CStr)> {
        Vec::new()
    }

    fn analyses(&self) -> Vec<AnalysisEntry> {
        (self.analyses)()
    }
}

/// Runs a pipeline in which `probe` is `body`, verifies the module, and gives its text.
/// A panic in `body` ends the process, as it would end a compiler.
pub fn run_pipeline(
    ir: &str,
    pipeline: &str,
    analyses: fn() -> Vec<AnalysisEntry>,
    body: impl Fn(&Context) -> Preserved + 'static,
) -> String {
    let mut host = ffi::test_host();
    host.pin_mut().builder().register(Box::new(Probe { body: Rc::new(body), analyses }));
    host.pin_mut().run(ir, pipeline)
}

/// Runs `body` on each function of a module, and gives the module's text.
pub fn run(ir: &str, body: impl Fn(&Context) + 'static) -> String {
    run_pipeline(ir, "probe", Vec::new, move |cx| {
        body(cx);
        Preserved::NOTHING
    })
}
