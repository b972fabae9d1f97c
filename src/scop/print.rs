//! The printers. Both show the same description; `docs/scops.md` explains its fields.

use std::ffi::CStr;
use std::io::Write;

use serde_json::{Value as Json, json};

use super::Scops;
use super::model::{Access, Array, LiveOut, Scop, StatementId, Storage};
use super::notation::joined;
use crate::llvm::{Context, Location, Preserved};
use crate::pass::{Declared, FunctionPass};

/// Goes up when a field of the JSON changes its meaning or goes away.
const VERSION: u32 = 1;

#[derive(Default)]
pub struct PrintText;

#[derive(Default)]
pub struct PrintJson;

impl Declared for PrintText {
    const NAME: &CStr = c"print<rust-scops>";
    const CLASS: &str = "RustScopsPrinterPass";
    const IS_REQUIRED: bool = true;
}

impl Declared for PrintJson {
    const NAME: &CStr = c"print<rust-scops-json>";
    const CLASS: &str = "RustScopsJsonPrinterPass";
    const IS_REQUIRED: bool = true;
}

/// Builds the models for their remarks alone.
#[derive(Default)]
pub struct Require;

impl Declared for Require {
    const NAME: &CStr = c"require<rust-scops>";
    const CLASS: &str = "RustScopsRequirePass";
    const IS_REQUIRED: bool = true;
}

impl FunctionPass for Require {
    fn run(&self, cx: &Context) -> Preserved {
        cx.analysis::<Scops>();
        Preserved::ALL
    }
}

impl FunctionPass for PrintText {
    fn run(&self, cx: &Context) -> Preserved {
        let mut lines = vec![format!("Models of function '{}':", cx.function().name())];
        cx.analysis::<Scops>().0.iter().for_each(|scop| text(&describe(scop), &mut lines));
        print(&lines.join("\n"))
    }
}

impl FunctionPass for PrintJson {
    fn run(&self, cx: &Context) -> Preserved {
        let scops: Vec<Json> = cx.analysis::<Scops>().0.iter().map(describe).collect();
        print(
            &json!({"version": VERSION, "function": cx.function().name(), "scops": scops})
                .to_string(),
        )
    }
}

/// To the standard error, as LLVM's printers do. It is no fault of ours if nobody reads that.
fn print(text: &str) -> Preserved {
    let _ = writeln!(std::io::stderr().lock(), "{text}");
    Preserved::ALL
}

fn line(location: Option<Location>) -> Option<u32> {
    location.map(|at| at.outside_library().line()).filter(|&line| line != 0)
}

fn describe(scop: &Scop) -> Json {
    let params = scop
        .params
        .iter()
        .map(|param| json!({"name": param.name, "value": scop.invariant_text(param.value)}));
    let statements = scop
        .schedule_texts()
        .into_iter()
        .enumerate()
        .map(|(id, schedule)| statement(scop, id, schedule));
    let results = scop.region.live_outs.iter().map(|&(inst, result)| match result {
        LiveOut::Invariant(id) => json!({"value": inst.label(), "from": scop.invariant_text(id)}),
        LiveOut::Scalar(array) => json!({"value": inst.label(), "from": scop.arrays[array].name}),
    });
    let first = scop.region.loops[0];
    json!({
        "header": first.header().value().label(),
        "line": line(first.location()),
        "depth": scop.depth(),
        "parameters": params.collect::<Json>(),
        "context": scop.context_text(),
        "assumptions": scop.checks.iter().map(|check| scop.check_text(check)).collect::<Json>(),
        "arrays": scop.arrays.iter().map(|each| array(scop, each)).collect::<Json>(),
        "statements": statements.collect::<Json>(),
        "results": results.collect::<Json>(),
    })
}

fn array(scop: &Scop, array: &Array) -> Json {
    let forms = |forms: &[_]| forms.iter().map(|form| scop.affine_text(form)).collect::<Json>();
    let dimensions = array.dimensions.iter().map(|each| {
        json!({"stride": scop.polynomial_text(&each.stride), "lowest": forms(&each.lowest), "highest": forms(&each.highest)})
    });
    let mut json = match array.storage {
        Storage::Memory { base, offset } => {
            json!({"kind": "memory", "base": scop.invariant_text(base), "offset": offset})
        }
        Storage::Rows { table, offset } => {
            json!({"kind": "rows", "base": scop.invariant_text(table), "offset": offset})
        }
        Storage::Buffer { bytes } => json!({"kind": "buffer", "bytes": bytes}),
        Storage::Scalar { private_depth } => {
            json!({"kind": "scalar", "private_depth": private_depth})
        }
        Storage::Errno => json!({"kind": "errno"}),
    };
    json["name"] = array.name.as_str().into();
    json["element"] = array.element.to_string().into();
    json["dimensions"] = dimensions.collect();
    json
}

fn statement(scop: &Scop, id: StatementId, schedule: String) -> Json {
    let statement = &scop.statements[id];
    let access = |kind: &str, access: &Access| json!({"kind": kind, "relation": scop.access_text(id, access)});
    let reads = statement
        .reads
        .iter()
        .map(|each| access(if each.indirect.is_some() { "may-read" } else { "read" }, each));
    let clobbers = statement.clobbers.iter().map(|each| access("may-write", each));
    let is_sure = statement.guard.is_none() && statement.write.indirect.is_none();
    let write = access(if is_sure { "write" } else { "may-write" }, &statement.write);
    json!({
        "name": format!("S{id}"),
        "line": line(statement.location),
        "assignment": scop.assignment_text(id),
        "domain": scop.domain_text(id),
        "schedule": schedule,
        "accesses": reads.chain(clobbers).chain([write]).collect::<Json>(),
        "reduction": statement.reduction.map(|each| if each.may_reorder { "in any order" } else { "in order" }),
    })
}

fn text(scop: &Json, lines: &mut Vec<String>) {
    let plain = |json: &Json| json.as_str().map_or_else(|| json.to_string(), str::to_owned);
    let list = |json: &Json| json.as_array().cloned().unwrap_or_default();
    let at_line =
        |json: &Json| json["line"].as_u64().map_or(String::new(), |line| format!(", line {line}"));
    lines.push(format!(
        "  Model of depth {} at {}{}",
        scop["depth"],
        plain(&scop["header"]),
        at_line(scop)
    ));
    for param in list(&scop["parameters"]) {
        lines.push(format!("    parameter {} = {}", plain(&param["name"]), plain(&param["value"])));
    }
    lines.push(format!("    context {}", plain(&scop["context"])));
    lines.extend(
        list(&scop["assumptions"]).iter().map(|each| format!("    assume {}", plain(each))),
    );
    for array in list(&scop["arrays"]) {
        let end = |name, forms: &Json| match &list(forms)[..] {
            [] => "?".into(),
            [only] => plain(only),
            all => format!("{name}({})", joined(all.iter().map(plain), ", ")),
        };
        let dimensions = list(&array["dimensions"]).into_iter().map(|each| {
            format!(
                "[{} .. {} by {}]",
                end("min", &each["lowest"]),
                end("max", &each["highest"]),
                plain(&each["stride"])
            )
        });
        let place = match (
            array["base"].as_str(),
            array["offset"].as_i64(),
            array["private_depth"].as_u64(),
        ) {
            (Some(base), Some(0), _) => format!(" at {base}"),
            (Some(base), Some(offset), _) => format!(" at {base} + {offset}"),
            (.., Some(depth)) => format!(", private to {depth} loops"),
            _ => String::new(),
        };
        let [kind, element, name] = ["kind", "element", "name"].map(|key| plain(&array[key]));
        lines.push(format!("    {kind} {element} {name}{}{place}", joined(dimensions, "")));
    }
    for statement in list(&scop["statements"]) {
        lines.push(format!(
            "    {}{}: {}",
            plain(&statement["name"]),
            at_line(&statement),
            plain(&statement["assignment"])
        ));
        for key in
            ["domain", "schedule", "reduction"].into_iter().filter(|&key| !statement[key].is_null())
        {
            lines.push(format!("      {key} {}", plain(&statement[key])));
        }
        lines.extend(
            list(&statement["accesses"])
                .iter()
                .map(|each| format!("      {} {}", plain(&each["kind"]), plain(&each["relation"]))),
        );
    }
    lines.extend(
        list(&scop["results"])
            .iter()
            .map(|each| format!("    result {} = {}", plain(&each["value"]), plain(&each["from"]))),
    );
}
