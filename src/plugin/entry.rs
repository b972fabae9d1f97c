//! A pass as a row of the table, without its type.

use std::ffi::CStr;

use super::{disable, params};
use crate::llvm::{Body, Context, Pass, Preserved};
use crate::pass::{Declared, FINISHED, FunctionPass, LoopPass};

pub struct Entry {
    pub name: &'static CStr,
    pub class: &'static str,
    /// Makes the pass from the text between `<` and `>`.
    pub build: fn(&str) -> Result<Pass, String>,
    /// The name and help text of each of its command-line options.
    pub options: fn() -> Vec<(&'static str, &'static str)>,
}

impl Entry {
    pub fn function<P: FunctionPass>() -> Self {
        Self::of::<P>(|text| {
            build(text, |pass: P| {
                Body::Function(Box::new(move |cx| unless_excluded::<P>(cx, || pass.run(cx))))
            })
        })
    }

    pub fn on_loops<P: LoopPass>() -> Self {
        Self::of::<P>(|text| {
            build(text, |pass: P| {
                Body::Loop(Box::new(move |cx, l| unless_excluded::<P>(cx, || pass.run(cx, l))))
            })
        })
    }

    pub fn of<P: Declared>(build: fn(&str) -> Result<Pass, String>) -> Self {
        let options = || {
            let mut pass = P::default();
            pass.params().iter().filter_map(|param| Some((param.name, param.option?))).collect()
        };
        Entry { name: P::NAME, class: P::CLASS, build, options }
    }

    pub fn name(&self) -> &'static str {
        self.name.to_str().expect("a pass's name is ASCII")
    }
}

fn unless_excluded<P: Declared>(cx: &Context, run: impl FnOnce() -> Preserved) -> Preserved {
    let is_excluded =
        || cx.function().has_attribute(FINISHED) || disable::by_annotation(cx, P::NAME);
    if !P::IS_REQUIRED && is_excluded() { Preserved::ALL } else { run() }
}

pub fn build<P: Declared>(text: &str, body: fn(P) -> Body) -> Result<Pass, String> {
    let name = P::NAME.to_string_lossy();
    let mut pass = P::default();
    let mut params = pass.params();
    params::parse(&mut params, text).map_err(|error| format!("{name}: {error}"))?;
    params::read_options(&mut params)?;
    let text = format!("{name}{}", params::print(&params, &P::default().params()));
    Ok(Pass { name: P::NAME, class: P::CLASS, text, is_required: P::IS_REQUIRED, body: body(pass) })
}
