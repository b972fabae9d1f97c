//! The HTML report: a page for each source file, with a section for each loop nest.
//!
//! A compiler gives no sign that a file is finished, so the page is valid after each section.

mod picture;
mod sample;

use std::cell::OnceCell;
use std::fs::{self, File};
use std::hash::BuildHasher;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::conflict::effects;
use super::emit::Program;
use super::verdict::Accepted;
use crate::llvm::{Context, Loop};
use crate::scop::Names;
use crate::scop::{Scop, Storage};

/// The most lines of source that a section shows.
const MAX_LINES: u32 = 80;

/// What became of a nest.
pub enum Outcome<'a> {
    Unmodelled(Loop, &'a str),
    Declined(&'a Scop, &'a str),
    Rewritten(&'a Accepted, &'a Program),
}

/// The page of the module that is being compiled.
#[derive(Default)]
pub struct Report {
    pub folder: String,
    page: OnceCell<Option<File>>,
}

impl Report {
    /// Starts the page if one is wanted, and says whether it can be written.
    pub fn open(&self, cx: &Context) -> bool {
        let create = || self.create(cx).map_err(|error| self.fail(cx, &error)).ok();
        !self.folder.is_empty() && self.page.get_or_init(create).is_some()
    }

    pub fn add(&self, cx: &Context, outcome: &Outcome) {
        if let Some(mut page) = self.page.get().and_then(Option::as_ref)
            && let Err(error) = page.write_all(section(cx, outcome).0.as_bytes())
        {
            self.fail(cx, &error);
        }
    }

    fn fail(&self, cx: &Context, error: &io::Error) {
        cx.error(&format!("cannot write a report in '{}': {error}", self.folder));
    }

    /// The name tells apart files of the same name, and builds of one file for other processors or
    /// under other function names. Each compile writes to a new file, so two never interleave.
    fn create(&self, cx: &Context) -> io::Result<File> {
        let (function, source) = (cx.function(), cx.function().source_file());
        let path = std::env::current_dir()?.join(&source);
        let variant = (&path, function.attribute("target-features"), function.name());
        let stem: String =
            path.file_name().unwrap_or_default().to_string_lossy().chars().take(48).collect();
        let name =
            format!("{stem}-{:08x}.html", rustc_hash::FxBuildHasher.hash_one(variant) as u32);
        fs::create_dir_all(&self.folder)?;
        let create = |path: &Path| File::create_new(path);
        let mut page = tempfile::Builder::new().make_in(&self.folder, create)?;
        let head = html! {
            (DOCTYPE)
            meta charset="utf-8";
            meta name="viewport" content="width=device-width";
            title { "Loop nests in " (source) }
            style { (PreEscaped(include_str!("style.css"))) }
            h1 { "Loop nests in " code { (source) } }
            p.empty { "This file has no nest of two or more loops." }
        };
        page.write_all(head.0.as_bytes())?;
        Ok(page.persist(Path::new(&self.folder).join(name))?)
    }
}

fn section(cx: &Context, outcome: &Outcome) -> Markup {
    let (loops, scop, plan) = match outcome {
        Outcome::Unmodelled(l, _) => (std::slice::from_ref(l), None, None),
        Outcome::Declined(scop, _) => (&scop.region.loops[..], Some(*scop), None),
        Outcome::Rewritten(done, _) => {
            (&done.scop.region.loops[..], Some(&done.scop), Some(&done.plan))
        }
    };
    html! {
        section {
            h2 {
                code { (cx.function().name()) }
                @if let Some(at) = loops[0].location() { ", line " (at.line()) }
            }
            @match outcome {
                Outcome::Unmodelled(_, reason) => p.left { b { "Not modelled: " } (reason) },
                Outcome::Declined(_, reason) => p.left { b { "Left as it is: " } (reason) },
                Outcome::Rewritten(done, _) => {
                    p.done {
                        b { "Rewritten: " }
                        (format!("the cost model expects it to run {:.1} times as fast.", done.gain))
                    }
                    ul { @for (_, change) in done.changes() { li { (change) } } }
                },
            }
            .columns {
                div {
                    h3 { "Source" }
                    (source(loops).unwrap_or_else(|| html! {
                        p { "The source is not at hand. Compile with " code { "-gline-tables-only" } " to see it." }
                    }))
                    @if let Some(scop) = scop { (model(scop)) }
                }
                @if let Some(picture) = scop.and_then(|scop| picture::draw(scop, plan)) {
                    div { h3 { "Iteration space" } (picture) }
                }
            }
            @if let Outcome::Rewritten(_, program) = outcome {
                h3 { "New loops, without their edges" }
                pre { (program) }
            }
        }
    }
}

/// The lines of the loops, in the function that the first of them is written in.
fn source(loops: &[Loop]) -> Option<Markup> {
    let start = loops[0].location()?;
    let (folder, file) = start.directory_and_file()?;
    let code = loops.iter().flat_map(|l| l.blocks()).flat_map(|block| block.instructions());
    let own = code.filter_map(|inst| inst.location());
    let own = own.filter(|at| at.directory_and_file().is_some_and(|other| other.1 == file));
    let lines = start.line()..start.line().saturating_add(MAX_LINES);
    let last = own.map(|at| at.line()).filter(|line| lines.contains(line)).max()?;
    let bytes = fs::read(PathBuf::from(folder).join(&file)).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let shown = (1..).zip(text.lines()).filter(|(number, _)| (lines.start..=last).contains(number));
    Some(html! { pre title=(file) { @for (number, line) in shown { i { (number) } (line) "\n" } } })
}

fn model(scop: &Scop) -> Markup {
    let array = |id: usize| scop.arrays[id].name.clone();
    let names = Names { scop, counter: &|depth| format!("i{depth}"), array: &array };
    let used = |id: usize, is_write: bool| {
        let live = scop.statements.iter().filter(|each| !each.domain.0.is_empty());
        let own = live.flat_map(effects).filter(|each| each.0.array == id && each.1 == is_write);
        own.map(|each| names.access(each.0)).unique().join(", ")
    };
    let arrays = scop.arrays.iter().enumerate();
    html! {
        h3 { "Arrays and accesses" }
        table {
            tr { th { "Array" } th { "Element" } th { "Reads" } th { "Writes" } }
            @for (id, array) in arrays.filter(|each| !matches!(each.1.storage, Storage::Scalar { .. })) {
                tr {
                    @for cell in [array.name.clone(), array.element.to_string(), used(id, false), used(id, true)] {
                        td { code { (cell) } }
                    }
                }
            }
        }
    }
}
