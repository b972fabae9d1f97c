//! What a pass implements, and how it declares its parameters.

use std::ffi::CStr;

use crate::llvm::{Context, Loop, Preserved};

/// The attribute of a function that one of our passes has written, and that none need look at.
pub const FINISHED: &str = "geppasses-finished";

/// A pass, as the struct of its settings.
pub trait Declared: Default + 'static {
    /// Its name in pipelines and remarks.
    const NAME: &'static CStr;
    /// What timers and IR dumps call it.
    const CLASS: &'static str;
    /// Whether it runs despite `optnone` and `-opt-bisect-limit`, as a printer does.
    const IS_REQUIRED: bool = false;

    fn params(&mut self) -> Vec<Param<'_>> {
        Vec::new()
    }
}

pub trait FunctionPass: Declared {
    fn run(&self, cx: &Context) -> Preserved;
}

pub trait LoopPass: Declared {
    fn run(&self, cx: &Context, l: Loop) -> Preserved;
}

/// One setting: its name in `pass<...>`, and the field that it sets.
pub struct Param<'a> {
    pub name: &'static str,
    pub field: Field<'a>,
    /// The help text of `-geppasses-NAME`, if there is such an option.
    pub option: Option<&'static str>,
}

pub enum Field<'a> {
    /// `NAME` sets it. The word given here clears it, or else `no-NAME`.
    Flag(&'a mut bool, Option<&'static str>),
    /// `NAME=123`.
    Number(&'a mut u32),
    /// `NAME=text`.
    Text(&'a mut String),
}

impl<'a> Param<'a> {
    pub fn flag(name: &'static str, field: &'a mut bool) -> Self {
        Param { name, field: Field::Flag(field, None), option: None }
    }

    /// A flag with a word for each state, such as `modify-cfg` and `preserve-cfg`.
    pub fn either(on: &'static str, off: &'static str, field: &'a mut bool) -> Self {
        Param { name: on, field: Field::Flag(field, Some(off)), option: None }
    }

    pub fn number(name: &'static str, field: &'a mut u32) -> Self {
        Param { name, field: Field::Number(field), option: None }
    }

    pub fn text(name: &'static str, field: &'a mut String) -> Self {
        Param { name, field: Field::Text(field), option: None }
    }

    /// Also offers it as `-geppasses-NAME`, which overrides what a pipeline says.
    pub fn with_option(self, help: &'static str) -> Self {
        Param { option: Some(help), ..self }
    }
}
