//! The parts of a model as text that isl reads.

use itertools::Itertools;

use super::affine::{Affine, Conjunction, Polynomial, Set, Var};
use super::model::{Access, Check, Invariant, InvariantId, Node, Scop, StatementId};
use super::text::Names;

pub fn joined(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().collect::<Vec<_>>().join(separator)
}

impl Scop {
    /// The text of its remark.
    pub(super) fn summary(&self) -> String {
        let count =
            |number: usize, noun| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
        let arrays = self.arrays.iter().filter(|array| !array.dimensions.is_empty()).count();
        let (statements, checks) =
            (count(self.statements.len(), "statement"), count(self.checks.len(), "run-time check"));
        format!(
            "modelled a loop nest of depth {}: {statements}, {}, {checks}",
            self.depth(),
            count(arrays, "array")
        )
    }

    fn with_names(&self, text: impl FnOnce(&Names) -> String) -> String {
        let array = |id: usize| self.arrays[id].name.clone();
        text(&Names { scop: self, counter: &|depth| format!("i{depth}"), array: &array })
    }

    pub(super) fn polynomial_text(&self, polynomial: &Polynomial) -> String {
        self.with_names(|names| names.polynomial(polynomial))
    }

    pub(super) fn affine_text(&self, form: &Affine) -> String {
        self.with_names(|names| names.form(form))
    }

    /// Each constraint as a bound of its last unknown.
    fn rows_text(&self, rows: &Conjunction) -> String {
        let bound = |row: &Affine| {
            let last =
                row.terms.iter().max_by_key(|term| (matches!(term.0, Var::Counter(_)), term.0));
            let Some(&(var, factor)) = last else { return format!("{} >= 0", row.constant) };
            let (own, rest) =
                (&Affine::from(var) * factor.abs(), &row.without(var) * -factor.signum());
            format!(
                "{} {} {}",
                self.affine_text(&own),
                if factor > 0 { ">=" } else { "<=" },
                self.affine_text(&rest)
            )
        };
        if rows.is_empty() { "true".into() } else { joined(rows.iter().map(bound), " and ") }
    }

    fn set_text(&self, set: &Set) -> String {
        match &set.0[..] {
            [] => "false".into(),
            [only] => self.rows_text(only),
            parts => joined(parts.iter().map(|part| format!("({})", self.rows_text(part))), " or "),
        }
    }

    fn braced(&self, inside: &str) -> String {
        format!(
            "[{}] -> {{ {inside} }}",
            joined(self.params.iter().map(|param| param.name.clone()), ", ")
        )
    }

    fn instance_text(&self, id: StatementId) -> String {
        format!(
            "S{id}[{}]",
            joined((0..self.statements[id].depth).map(|depth| format!("i{depth}")), ", ")
        )
    }

    pub(super) fn context_text(&self) -> String {
        self.braced(&format!(": {}", self.rows_text(&self.context)))
    }

    pub(super) fn domain_text(&self, id: StatementId) -> String {
        self.braced(&format!(
            "{} : {}",
            self.instance_text(id),
            self.set_text(&self.statements[id].domain)
        ))
    }

    /// Where the subscripts are unknown, they are left free.
    fn cell_text(&self, access: &Access) -> String {
        let subscript = |(at, form)| {
            if access.indirect.is_some() { format!("o{at}") } else { self.affine_text(form) }
        };
        format!(
            "{}[{}]",
            self.arrays[access.array].name,
            joined(access.subscripts.iter().enumerate().map(subscript), ", ")
        )
    }

    pub(super) fn access_text(&self, id: StatementId, access: &Access) -> String {
        self.braced(&format!("{} -> {}", self.instance_text(id), self.cell_text(access)))
    }

    /// For each statement, a map to times: its place in each loop around it, and that loop's counter.
    pub(super) fn schedule_texts(&self) -> Vec<String> {
        let mut texts = vec![String::new(); self.statements.len()];
        let mut pending = vec![(&self.body, Vec::new())];
        while let Some((body, outer)) = pending.pop() {
            for (position, node) in body.iter().enumerate() {
                let mut time: Vec<String> = [&outer[..], &[position.to_string()]].concat();
                match node {
                    Node::Loop(band) => {
                        time.push(format!("i{}", outer.len() / 2));
                        pending.push((&band.body, time));
                    }
                    &Node::Statement(id) => {
                        time.resize(2 * self.depth() + 1, "0".into());
                        texts[id] = self.braced(&format!(
                            "{} -> [{}]",
                            self.instance_text(id),
                            time.join(", ")
                        ));
                    }
                }
            }
        }
        texts
    }

    pub(super) fn check_text(&self, check: &Check) -> String {
        match *check {
            Check::Range(param, low, high) => {
                format!("{low} <= {} <= {high}", self.params[param].name)
            }
            Check::NonNegative(ref any) => joined(
                any.iter().map(|each| format!("{} >= 0", self.polynomial_text(each))),
                " or ",
            ),
            Check::Evaluate(id) => format!("evaluate {}", self.invariant_text(id)),
            Check::Disjoint(a, b) if a == b => {
                format!("the rows of {} do not overlap", self.arrays[a].name)
            }
            Check::DisjointInOrder(rows, ref others) => {
                let others = others.iter().map(|&id| &self.arrays[id].name).join(", ");
                format!("row by row, {} does not overlap {others}", self.arrays[rows].name)
            }
            Check::Disjoint(a, b) => {
                format!("{} and {} do not overlap", self.arrays[a].name, self.arrays[b].name)
            }
        }
    }

    pub(super) fn invariant_text(&self, id: InvariantId) -> String {
        match &self.invariants[id] {
            Invariant::Value(value) => value.label(),
            Invariant::Copy(inst, _) => format!("{} ({})", inst.label(), inst.opcode().name()),
        }
    }

    pub(super) fn assignment_text(&self, id: StatementId) -> String {
        self.with_names(|names| names.statement(&self.statements[id]))
    }
}
