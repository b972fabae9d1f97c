//! Straight-line strength reduction: computes a value from a similar one, its *basis*.
//!
//! ```text
//! B + j*S              =  (B + i*S)             + (j - i)*S
//! (B + j) * S          =  (B + i) * S           + (j - i)*S
//! &A[((z+1)*Y + y)*X]  =  &A[(z*Y + y)*X]       + Y*X
//! ```
//!
//! All are one rule. Each integer and address is a polynomial over *atoms*, the values that are not
//! arithmetic (`import`), and any two differ by a polynomial. Instructions with the same atoms are
//! a family (`family`). Its members are linked so that their differences are few (`bases`), code
//! for that is proposed in several ways (`synthesis`), and the cheapest replaces the old code if it
//! is cheaper still on this target (`plan`, `profit`). `divide` does the like for quotients, and
//! `guards` for comparisons with a limit.
//!
//! # Why it is sound
//!
//! - Polynomials are modulo 2 to the width of the integer, or of the address space's index. An
//!   extension is looked through only where a flag or a range rules out wrapping. So an instruction
//!   equals its polynomial unless it is poison.
//! - New code has no flags, and the old code that it reuses loses its own. So it equals its
//!   polynomial unless an atom is poison. Only a basis that is never poison may stay as it is.
//! - A basis has no atom that the member lacks. So the new code is poison only if the old was, and
//!   its operands dominate wherever it is needed.
//!
//! As elsewhere in LLVM, an atom is taken to have one value in all its uses, unless it is the
//! constant `undef`.
//!
//! # What is left alone
//!
//! Vectors, integers over 128 bits, what addressing modes already fold, members of different loops,
//! and those that move steadily in an inner loop, which the back end's loop strength reduction has.

mod bases;
mod cone;
mod divide;
mod family;
mod graph;
mod guards;
mod import;
mod in_bounds;
mod ledger;
mod machine;
mod order;
mod plan;
mod polynomial;
mod profit;
mod rewrite;
mod rows;
mod screen;
mod series;
mod synthesis;
mod widen;

use std::ffi::CStr;

use self::graph::Graph;
use self::order::Order;
use self::plan::Planner;
use self::rewrite::Rewrite;
pub use self::widen::WidenIndices;
use crate::llvm::{Context, Inst, Opcode, Preserved, Value};
use crate::pass::{Declared, FunctionPass, Param};

/// Rewriting addresses can expose the indices under them, and those the products under them.
const MAX_ROUNDS: usize = 3;

pub struct Slsr {
    divides: bool,
    max_chain: u32,
    min_saving: u32,
}

impl Default for Slsr {
    fn default() -> Self {
        Self { divides: true, max_chain: 8, min_saving: 1 }
    }
}

impl Declared for Slsr {
    const NAME: &CStr = c"rust-slsr";
    const CLASS: &str = "RustSlsrPass";

    fn params(&mut self) -> Vec<Param<'_>> {
        vec![
            Param::flag("divides", &mut self.divides),
            Param::number("max-chain", &mut self.max_chain),
            Param::number("min-saving", &mut self.min_saving),
        ]
    }
}

impl FunctionPass for Slsr {
    fn run(&self, cx: &Context) -> Preserved {
        if !cx.function().instructions().any(is_promising) {
            return Preserved::ALL;
        }
        let mut order = Order::new(cx);
        let mut changed = false;
        if self.divides && !cx.function().optimises_for_size() && self.reduce_divisions(&order) {
            (order, changed) = (Order::new(cx), true);
        }
        for round in 0..MAX_ROUNDS {
            if !self.reduce(&order, round == 0) {
                break;
            }
            (order, changed) = (Order::new(cx), true);
        }
        changed |= self.reduce_guards(&order);
        if changed { Preserved::CONTROL_FLOW } else { Preserved::ALL }
    }
}

impl Slsr {
    fn reduce(&self, order: &Order, explains: bool) -> bool {
        let (mut graph, candidates) = import::import(order);
        let families = family::families(&graph, order, &candidates);
        let batches = family::batches(&graph, &families);
        let mut planner = Planner::new(&mut graph, order, self);
        let (mut rewrites, mut refusals) = (Vec::new(), Vec::new());
        for batch in &batches {
            match planner.plan(batch) {
                Ok(found) => rewrites.extend(found),
                Err(reason) => refusals.push((batch[0][0], reason)),
            }
        }
        for (member, reason) in refusals.into_iter().filter(|_| explains) {
            reason.report(order.cx, order.inst(graph.position(member)));
        }
        rewrites.iter().for_each(|rewrite| report(&graph, order, rewrite));
        rewrite::apply(&graph, order, &rewrites);
        !rewrites.is_empty()
    }

    fn reduce_divisions(&self, order: &Order) -> bool {
        let runs = divide::find_runs(order, self.max_chain as usize);
        for run in &runs {
            order.cx.remark("SharedDivide", run.head(), || {
                format!("divided {} consecutive numbers with one divide", run.dividends())
            });
        }
        let mut spare = Vec::new();
        let pairs: Vec<_> = runs.iter().flat_map(|run| run.emit(&mut spare)).collect();
        rewrite::replace(order.cx, &pairs);
        order.cx.erase_if_dead(spare);
        !runs.is_empty()
    }

    /// Comes last, because the addresses that a guard protects use its sum until they are reduced.
    fn reduce_guards(&self, order: &Order) -> bool {
        let found = guards::find(order, self.min_saving as usize);
        found.iter().for_each(|series| series.report(order));
        let pairs: Vec<_> = found.iter().flat_map(|series| series.emit(order)).collect();
        rewrite::replace(order.cx, &pairs);
        !found.is_empty()
    }
}

/// A function with no multiply, divide or guard of a run-time value has nothing to gain.
fn is_promising(inst: Inst) -> bool {
    match inst.opcode() {
        Opcode::Mul | Opcode::Shl => true,
        Opcode::Gep => !inst.operands().skip(1).all(Value::is_constant),
        Opcode::ICmp => guards::is_guard(inst),
        opcode => divide::is_division(opcode),
    }
}

fn report(graph: &Graph, order: &Order, rewrite: &Rewrite) {
    for plan in &rewrite.plans {
        let first = plan.replacements[0].0;
        let (name, what) = match graph[first].ty.is_pointer() {
            true => ("ReducedAddresses", "addresses"),
            false => ("ReducedIntegers", "integers"),
        };
        order.cx.remark(name, order.inst(graph.position(first)), || {
            format!("computed {} related {what} from each other", plan.members)
        });
    }
    if let Some(place) = rewrite.hoisted_place(order) {
        order.cx.remark("HoistedBasis", order.inst(place), || {
            "computed a basis ahead of the branches that share it".into()
        });
    }
}

/// Why related values stay as they are.
#[derive(Clone, Copy, Debug)]
enum Declined {
    AlreadyCheapest,
    SmallSaving,
    RegisterPressure,
    HotterPlace,
    NoPlace,
}

impl Declined {
    fn report(self, cx: &Context, at: Inst) {
        let why = match self {
            Self::AlreadyCheapest => "it would save no instruction on this target",
            Self::SmallSaving => "it would save too little to risk a worse use of registers",
            Self::RegisterPressure => "keeping a basis in a register would cost more than it saves",
            Self::HotterPlace => "a shared basis would run more often than the code that it saves",
            Self::NoPlace => "no code can go before the asm goto or the catch that separates them",
        };
        cx.missed(&format!("{self:?}"), at, || {
            format!("related values are not computed from each other: {why}")
        });
    }
}
