//! Forms and statements as C-like text.

use itertools::Itertools;

use super::affine::{Affine, Polynomial, Var};
use super::model::{Access, ArrayId, Expr, ExprId, Scop, Statement};
use super::names::source_name;
use crate::llvm::{Inst, Op, Opcode};

/// An expression with more operations than this is cut short, since shared ones are repeated.
const MAX_LENGTH: usize = 400;

/// What the counters and the arrays are called.
pub struct Names<'a> {
    pub scop: &'a Scop,
    pub counter: &'a dyn Fn(usize) -> String,
    pub array: &'a dyn Fn(ArrayId) -> String,
}

impl Names<'_> {
    pub fn var(&self, var: Var) -> String {
        match var {
            Var::Counter(number) => (self.counter)(number),
            Var::Param(index) => self.scop.params[index].name.clone(),
            Var::Quotient(index) => {
                let quotient = &self.scop.quotients[index];
                format!("floor(({})/{})", self.form(&quotient.dividend), quotient.divisor)
            }
        }
    }

    pub fn form(&self, form: &Affine) -> String {
        self.polynomial(&form.into())
    }

    pub fn polynomial(&self, polynomial: &Polynomial) -> String {
        let terms = polynomial.terms.iter().sorted_by_key(|(monomial, factor)| {
            (monomial.is_empty(), *factor < 0, std::cmp::Reverse(monomial.len()))
        });
        let mut text = String::new();
        for (monomial, factor) in terms {
            text += [["", "-"], [" + ", " - "]][usize::from(!text.is_empty())]
                [usize::from(*factor < 0)];
            let number =
                (factor.abs() != 1 || monomial.is_empty()).then(|| factor.abs().to_string());
            text += &number.into_iter().chain(monomial.iter().map(|&var| self.var(var))).join("*");
        }
        if text.is_empty() { "0".into() } else { text }
    }

    /// Constraints, each with its negative terms on the left.
    pub fn conditions(&self, constraints: &[Affine]) -> String {
        let condition = |form: &Affine| {
            let terms = form.terms.iter().copied().filter(|term| term.1 > 0).collect();
            let high = Affine { terms, constant: form.constant.max(0) };
            format!("{} <= {}", self.form(&(&high - form)), self.form(&high))
        };
        constraints.iter().map(condition).join(" && ")
    }

    pub fn access(&self, access: &Access) -> String {
        let subscripts = access.subscripts.iter().map(|each| match access.indirect {
            None => format!("[{}]", self.form(each)),
            Some(_) => "[?]".into(),
        });
        format!("{}{}", (self.array)(access.array), subscripts.format(""))
    }

    pub fn statement(&self, statement: &Statement) -> String {
        let mut texts: Vec<String> = Vec::new();
        for expr in &statement.exprs {
            let text = self.expr(statement, expr, &texts);
            texts.push(if text.len() > MAX_LENGTH { "...".into() } else { text });
        }
        let bare = |id: ExprId| {
            let inner = texts[id].strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
            inner.unwrap_or(&texts[id])
        };
        let guard = statement.guard.map(|guard| format!("if ({}) ", bare(guard)));
        let target = self.access(&statement.write);
        format!("{}{target} = {};", guard.unwrap_or_default(), bare(statement.value))
    }

    /// It starts with a parenthesis only if that encloses all of it.
    fn expr(&self, statement: &Statement, expr: &Expr, earlier: &[String]) -> String {
        match expr {
            Expr::Read(read) => self.access(&statement.reads[*read]),
            Expr::Invariant(id) => {
                let value = self.scop.invariants[*id].value();
                match (value.as_f64(), value.as_i64()) {
                    (Some(number), _) => format!("{number:?}"),
                    (_, Some(number)) => number.to_string(),
                    _ => source_name(value).unwrap_or_else(|| value.label()),
                }
            }
            Expr::Affine(form, _) => format!("({})", self.form(form)),
            Expr::Within(set) => {
                format!("({})", set.0.iter().map(|part| self.conditions(part)).format(" || "))
            }
            Expr::Copy(inst, operands) => {
                operation(*inst, operands.iter().map(|&each| &earlier[each][..]).collect())
            }
            Expr::Bitcast(from, _) => earlier[*from].clone(),
            Expr::Choice(condition, yes, no) => {
                format!("({} ? {} : {})", earlier[*condition], earlier[*yes], earlier[*no])
            }
        }
    }
}

fn operation(inst: Inst, operands: Vec<&str>) -> String {
    let sign = match inst.opcode() {
        Opcode::Add | Opcode::FAdd => "+",
        Opcode::Sub | Opcode::FSub => "-",
        Opcode::Mul | Opcode::FMul => "*",
        Opcode::SDiv | Opcode::UDiv | Opcode::FDiv => "/",
        Opcode::SRem | Opcode::URem => "%",
        Opcode::And => "&",
        Opcode::Or => "|",
        Opcode::Xor => "^",
        Opcode::Shl => "<<",
        Opcode::LShr | Opcode::AShr => ">>",
        _ => "",
    };
    let name = match (inst.op(), &operands[..]) {
        (_, [left, right]) if !sign.is_empty() => return format!("({left} {sign} {right})"),
        (Op::Select(..), [on, yes, no]) => return format!("({on} ? {yes} : {no})"),
        (Op::ICmp(predicate, ..) | Op::FCmp(predicate, ..), _) => {
            format!("{predicate:?}").to_lowercase()
        }
        _ => match inst.as_call().and_then(|call| Some((call.intrinsic(), call.callee()?))) {
            Some((Some(intrinsic), _)) => intrinsic.trim_start_matches("llvm.").into(),
            Some((None, callee)) => callee.name(),
            None => inst.opcode().name().into(),
        },
    };
    format!("{name}({})", operands.join(", "))
}
