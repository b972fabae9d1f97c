//! The new loops as C-like text. It shows the main version of each loop, and not its edges.

use std::fmt;

use itertools::Itertools;

use super::Program;
use super::code::{Home, Node, Range, Spread};
use crate::polyopt::plan::TILE;
use crate::scop::Names;
use crate::scop::{Affine, Var};

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let counter = |number| format!("{}{}", ["p", "P", "V"][number / TILE], number % TILE);
        let array = |id: usize| match (self.scop.arrays.get(id), self.arrays[id].home) {
            (Some(array), _) => array.name.clone(),
            (None, Home::Packed(_)) => format!("packed{id}"),
            (None, _) => format!("copies{id}"),
        };
        nodes(f, &Names { scop: &self.scop, counter: &counter, array: &array }, &self.body, 0)
    }
}

fn nodes(f: &mut fmt::Formatter, names: &Names, body: &[Node], depth: usize) -> fmt::Result {
    let indent = "  ".repeat(depth);
    for node in body {
        let inner = match node {
            Node::If(guard, inner) => {
                write!(f, "{indent}if ({})", names.conditions(guard))?;
                inner
            }
            Node::Loop(l) => {
                let [first, last] = [1, -1].map(|sign| end_of(names, &l.range, l.position, sign));
                let counter = names.var(l.counter);
                let step = l.main.step;
                write!(
                    f,
                    "{indent}for ({counter} = {first}; {counter} <= {last}; {counter} += {step})"
                )?;
                &l.main.body
            }
            Node::Run(run) => {
                if !run.spreads.is_empty() {
                    let spreads = run.spreads.iter().map(|each| spread(names, each));
                    writeln!(f, "{indent}// at once: {}", spreads.format("; "))?;
                }
                write!(f, "{indent}")?;
                if !run.predicate.is_empty() {
                    write!(f, "if ({}) ", names.conditions(&run.predicate))?;
                }
                writeln!(f, "{}", names.statement(&run.statement))?;
                continue;
            }
        };
        let has_braces = inner.len() != 1;
        writeln!(f, "{}", if has_braces { " {" } else { "" })?;
        nodes(f, names, inner, depth + 1)?;
        if has_braces {
            writeln!(f, "{indent}}}")?;
        }
    }
    Ok(())
}

fn spread(names: &Names, spread: &Spread) -> String {
    let (position, start) = (names.var(spread.position), names.var(spread.start));
    let how = match (spread.count, spread.lanes) {
        (_, 1) => String::new(),
        (count, lanes) => format!(" in {count} x {lanes} lanes"),
    };
    format!("{position} = {start} + 0..{}{how}", spread.width() - 1)
}

/// The first position for a `sign` of 1, and the last for -1.
fn end_of(names: &Names, range: &Range, var: Var, sign: i64) -> String {
    let extreme = |sign: i64, values: Vec<String>| match &values[..] {
        [] | [_] => values.into_iter().next(),
        _ => Some(format!("{}({})", if sign > 0 { "max" } else { "min" }, values.join(", "))),
    };
    let bounds = |constraints: &[Affine]| -> Vec<String> {
        let bound = |c: &Affine| match (names.form(&(&c.without(var) * -sign)), c.factor(var).abs())
        {
            (rest, 1) => rest,
            (rest, size) => {
                format!("{}(({rest}) / {size})", if sign > 0 { "ceil" } else { "floor" })
            }
        };
        constraints.iter().filter(|c| c.factor(var).signum() == sign).map(bound).collect()
    };
    let own: Option<Vec<_>> = range.any.iter().map(|each| extreme(sign, bounds(each))).collect();
    let mut all = bounds(&range.all);
    all.extend(own.and_then(|own| extreme(-sign, own.into_iter().unique().collect())));
    extreme(sign, all).unwrap_or_default()
}
