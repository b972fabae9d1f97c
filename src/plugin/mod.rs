//! The plugin as a host sees it: its passes, their options, and their places in the pipelines.

mod disable;
mod entry;
mod params;
mod passes;
mod pipeline;

use std::collections::BTreeMap;

use std::ffi::CStr;

use crate::llvm::{self, AnalysisEntry, Level, Pass, Plugin, Point};
use entry::Entry;

/// Sets up logging and the command-line options, once, as the library loads.
pub fn on_load() {
    env_logger::init_from_env(env_logger::Env::new().filter("GEPPASSES_LOG"));
    let of_passes = passes::passes().into_iter().flat_map(|entry| (entry.options)());
    // Two passes may share an option.
    for (name, help) in of_passes.chain([disable::OPTION]).collect::<BTreeMap<_, _>>() {
        llvm::register_option(params::option_name(name), help);
    }
}

pub struct Geppasses;

impl Plugin for Geppasses {
    fn parse(&self, text: &str) -> Result<Option<Pass>, String> {
        parse(&passes::passes(), text)
    }

    fn pipeline(&self, point: Point, level: Level) -> Result<String, String> {
        let disabled = disable::by_option()?;
        let is_on = |text: &&str| {
            let name = text.split_once('<').map_or(*text, |(name, _)| name);
            !disabled.iter().any(|each| name.starts_with(each))
        };
        let passes = pipeline::at(point, level).iter().copied().filter(is_on);
        Ok(passes.collect::<Vec<_>>().join(","))
    }

    fn names(&self) -> Vec<(&'static str, &'static CStr)> {
        passes::passes().iter().map(|entry| (entry.class, entry.name)).collect()
    }

    fn analyses(&self) -> Vec<AnalysisEntry> {
        passes::analyses()
    }
}

fn parse(entries: &[Entry], text: &str) -> Result<Option<Pass>, String> {
    for entry in entries {
        let params = match text.strip_prefix(entry.name()) {
            Some("") => "",
            Some(rest) if rest.starts_with('<') => rest[1..]
                .strip_suffix('>')
                .ok_or_else(|| format!("'{text}' lacks a closing '>'; ';' separates parameters"))?,
            _ => continue,
        };
        return (entry.build)(params).map(Some);
    }
    Ok(None)
}
