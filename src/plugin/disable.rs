//! Turning passes off: everywhere by an option, or in one function by an annotation. The name of a
//! pass also stands for those that prepare for it, whose names start with it.

use std::ffi::CStr;

use super::{Entry, params, passes};
use crate::llvm::{self, Context};

pub const OPTION: (&str, &str) =
    ("disable", "Leave these passes, separated by commas, out of the default pipelines");

/// The passes that `-geppasses-disable` names.
pub fn by_option() -> Result<Vec<&'static str>, String> {
    let option = params::option_name(OPTION.0);
    let lists = llvm::option_values(&option);
    let names = lists.iter().flat_map(|list| list.split(',')).map(find);
    names.collect::<Result<_, _>>().map_err(|error| format!("-{option}: {error}"))
}

/// Whether the function is annotated with `geppasses-disable`, bare or with a list that has `pass`.
pub fn by_annotation(cx: &Context, pass: &CStr) -> bool {
    cx.function().annotations().iter().any(|text| {
        let (key, list) = text.split_once('=').map_or((&text[..], None), |(k, v)| (k, Some(v)));
        if key != params::option_name(OPTION.0) {
            return false;
        }
        list.is_none_or(|list| match list.split(',').map(find).collect::<Result<Vec<_>, _>>() {
            Ok(names) => names.iter().any(|name| pass.to_bytes().starts_with(name.as_bytes())),
            Err(error) => {
                let function = cx.function().name();
                cx.error(&format!("the annotation '{text}' on '{function}': {error}"));
                true
            }
        })
    })
}

fn find(word: &str) -> Result<&'static str, String> {
    let mut names: Vec<_> = passes::passes().iter().map(Entry::name).collect();
    names.retain(|name| name.starts_with("rust-"));
    // The model is built only for rust-polyopt, and an internal error may name either.
    let word = if word == "rust-scops" { "rust-polyopt" } else { word };
    let found = names.iter().copied().find(|&name| name == word);
    found.ok_or_else(|| format!("no pass is called '{word}'; there are: {}", names.join(", ")))
}
