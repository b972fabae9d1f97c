//! The parts of a model as text that isl reads.

use super::affine::{Affine, Conjunction, Polynomial, Set, Var};
use super::model::{Access, Check, Expr, ExprId, Invariant, InvariantId, Node, Scop, StatementId};
use crate::llvm::Op;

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

    fn var_text(&self, var: Var) -> String {
        match var {
            Var::Param(param) => self.params[param].name.clone(),
            Var::Counter(depth) => format!("i{depth}"),
            Var::Quotient(index) => {
                let quotient = &self.quotients[index];
                format!("floor(({})/{})", self.affine_text(&quotient.dividend), quotient.divisor)
            }
        }
    }

    pub(super) fn polynomial_text(&self, polynomial: &Polynomial) -> String {
        let mut terms: Vec<_> = polynomial.terms.iter().collect();
        terms.sort_by_key(|(monomial, factor)| {
            (monomial.is_empty(), *factor < 0, std::cmp::Reverse(monomial.len()))
        });
        let mut text = String::new();
        for (monomial, factor) in terms {
            text += [["", "-"], [" + ", " - "]][usize::from(!text.is_empty())]
                [usize::from(*factor < 0)];
            let number =
                (factor.abs() != 1 || monomial.is_empty()).then(|| factor.abs().to_string());
            text += &joined(
                number.into_iter().chain(monomial.iter().map(|&var| self.var_text(var))),
                "*",
            );
        }
        if text.is_empty() { "0".into() } else { text }
    }

    pub(super) fn affine_text(&self, form: &Affine) -> String {
        self.polynomial_text(&form.into())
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
    pub(super) fn cell_text(&self, access: &Access) -> String {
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

    /// The statement as an assignment. An operation that is used twice is named ahead of it.
    pub(super) fn assignment_text(&self, id: StatementId) -> String {
        let statement = &self.statements[id];
        let mut uses = vec![0; statement.exprs.len()];
        statement.exprs.iter().flat_map(Expr::operands).for_each(|operand| uses[operand] += 1);
        let (mut texts, mut named): (Vec<String>, _) = (Vec::new(), String::new());
        for (id, expr) in statement.exprs.iter().enumerate() {
            let of = |ids: &[ExprId]| joined(ids.iter().map(|&id| texts[id].clone()), ", ");
            let mut text = match expr {
                Expr::Read(read) => self.cell_text(&statement.reads[*read]),
                Expr::Invariant(id) => self.invariants[*id].value().label(),
                Expr::Affine(form, _) => self.affine_text(form),
                Expr::Within(set) => format!("({})", self.set_text(set)),
                Expr::Copy(inst, operands) => match inst.op() {
                    Op::Call(call) => {
                        let name = call
                            .intrinsic()
                            .map(str::to_owned)
                            .or(call.callee().map(|callee| callee.name()));
                        format!(
                            "{}({})",
                            name.unwrap_or_default().trim_start_matches("llvm."),
                            of(operands)
                        )
                    }
                    _ => format!("{}({})", inst.opcode().name(), of(operands)),
                },
                &Expr::Choice(test, a, b) => {
                    format!("({} ? {} : {})", texts[test], texts[a], texts[b])
                }
                &Expr::Bitcast(from, _) => format!("bitcast({})", texts[from]),
            };
            if uses[id] > 1 && !expr.operands().is_empty() {
                named += &format!("${id} = {text}; ");
                text = format!("${id}");
            }
            texts.push(text);
        }
        let guard = statement.guard.map_or(String::new(), |guard| format!("if {}: ", texts[guard]));
        format!("{named}{guard}{} = {}", self.cell_text(&statement.write), texts[statement.value])
    }
}
