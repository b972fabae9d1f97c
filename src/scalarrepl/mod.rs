//! `rust-scalarrepl`: holds a small stack object in registers, even under run-time indices.
//!
//! ```text
//! long two[2] = {l, r};  two[k]            k == 0 ? l : r
//! memcpy(bytes, &w, 8);  bytes[k]          w >> 8 * k
//! u.one[k] = x;  u.all *= y                (lanes == k ? x : all) * y
//! counts[k]++                              c0 += k == 0, c1 += k == 1, ...
//! ```
//!
//! Each access gets a *position*: the evenly spaced places where it may be, and a *key* that picks
//! one. The positions cut the object into a *grid* of columns of cells, and each column takes the
//! *form* that costs least on the target: scalars, words or a vector.
//!
//! # Why it is sound
//!
//! - The address never escapes, so the accesses are all that see the bytes.
//! - An access outside the object is undefined. That alone bounds a key, never an array's type.
//! - Each access covers whole cells at each of its places, so a cell may be poison as a whole.
//!   Whatever shares a word, or a cell whose bytes can be told apart, is frozen first.
//! - A pointer stays a pointer, in a cell of its own.
//!
//! # What is left alone
//!
//! Objects that are large, volatile, or accessed as aggregates or as types that are not whole
//! bytes, and on processors those for which the stack is as fast.

mod cost;
mod declined;
mod form;
mod grid;
mod machine;
mod object;
mod pointers;
mod position;
mod registers;
mod rewrite;
mod transfer;
mod vectorise;

use std::cell::LazyCell;
use std::ffi::CStr;

use rustc_hash::FxHashSet;

use self::cost::Model;
use self::declined::Declined;
use self::form::Form;
use self::grid::{Column, Grid};
use self::machine::Machine;
use self::object::{Action, Object};
use crate::llvm::{Alloca, Context, Inst, Preserved};
use crate::pass::{Declared, FunctionPass, Param};
use crate::slots;

/// Of two objects that one copy joins, the second waits a round, until the copy is loads or stores.
const MAX_ROUNDS: usize = 4;
/// What `max-bytes` cannot raise: offsets must fit an index of 16 bits.
const SIZE_LIMIT: u32 = 1024;
/// Up to this size an object never stays in a GPU's memory.
const GPU_BYTES: u32 = 64;
/// Before inlining, registers must cost at most this share of memory: a caller can change a close
/// call, and nothing puts an object back.
const EARLY_SHARE: f64 = 0.75;
/// Bounds the new code for one object, in cells that its accesses may reach.
const MAX_WORK: u32 = 1 << 16;

pub struct ScalarRepl {
    force: bool,
    /// Whether the function may yet be inlined, and the pass will run again after that.
    early: bool,
    exact_copies: bool,
    form: String,
    max_bytes: u32,
}

impl Default for ScalarRepl {
    fn default() -> Self {
        Self {
            force: false,
            early: false,
            exact_copies: false,
            form: String::new(),
            max_bytes: 128,
        }
    }
}

impl Declared for ScalarRepl {
    const NAME: &CStr = c"rust-scalarrepl";
    const CLASS: &str = "RustScalarReplPass";

    fn params(&mut self) -> Vec<Param<'_>> {
        vec![
            Param::flag("force", &mut self.force),
            Param::flag("early", &mut self.early),
            slots::exact_copies(&mut self.exact_copies),
            Param::text("form", &mut self.form),
            Param::number("max-bytes", &mut self.max_bytes)
                .with_option("The largest object that rust-scalarrepl holds in registers"),
        ]
    }
}

struct Plan {
    object: Object,
    grid: Grid,
    /// One for each column.
    forms: Vec<Form>,
}

impl FunctionPass for ScalarRepl {
    fn run(&self, cx: &Context) -> Preserved {
        if !["", "scalars", "words", "vector"].contains(&self.form.as_str()) {
            cx.error(&format!(
                "rust-scalarrepl: form is scalars, words or vector, not '{}'",
                self.form
            ));
            return Preserved::ALL;
        }
        let machine = LazyCell::new(|| Machine::of(cx));
        let mut pending: Vec<Alloca> = slots::allocas(cx.function()).collect();
        let mut preserved = Preserved::ALL;
        for _ in 0..MAX_ROUNDS {
            let (mut plans, mut taken) = (Vec::new(), FxHashSet::default());
            for alloca in std::mem::take(&mut pending) {
                match self.plan(cx, alloca, &|| &machine) {
                    Ok(plan) if plan.instructions().any(|inst| taken.contains(&inst)) => {
                        pending.push(alloca)
                    }
                    Ok(plan) => {
                        taken.extend(plan.instructions());
                        plan.report(cx);
                        plans.push(plan);
                    }
                    Err(_) if self.early => {}
                    Err(declined) => declined.report(cx, alloca),
                }
            }
            if plans.is_empty() {
                break;
            }
            rewrite::apply(cx, &plans, machine.style);
            preserved = Preserved::CONTROL_FLOW;
            if !self.early {
                cx.request_clean_up();
            }
        }
        preserved
    }
}

impl ScalarRepl {
    fn plan<'a>(
        &self,
        cx: &Context,
        alloca: Alloca,
        machine: &dyn Fn() -> &'a Machine,
    ) -> Result<Plan, Declined> {
        let object = Object::of(cx, alloca, self.size_of(cx, alloca)?)?;
        // Without an index, a copy is better left whole.
        if !self.force && !object.is_indexed() && object.transfers().any(|each| each.is_copy()) {
            return Err(Declined::NotIndexed);
        }
        if self.exact_copies && object.relays_bytes() {
            return Err(Declined::Relays);
        }
        let grid = Grid::of(&object, cx.layout())?;
        if work(&object, &grid) > MAX_WORK {
            return Err(Declined::TooComplex);
        }
        let machine = machine();
        let model = Model::new(cx, machine, &object, &grid);
        let words = |column: &Column| Form::words(column, machine.word_bytes);
        let (forms, cost) = match self.form.as_str() {
            "scalars" => model.best(&[&|_| None]),
            "words" => model.best(&[&words]),
            "vector" => model.best(&[&Form::vector]),
            _ => model.best(&[&|_| None, &words, &Form::vector]),
        };
        let is_forced = self.force || machine.is_gpu() && object.size <= GPU_BYTES;
        let share = if self.early { EARLY_SHARE } else { 1.0 };
        if !is_forced && cost > share * model.in_memory() {
            return Err(Declined::Slower(cost, model.in_memory()));
        }
        Ok(Plan { object, grid, forms })
    }

    fn size_of(&self, cx: &Context, alloca: Alloca) -> Result<u32, Declined> {
        let limit = self.max_bytes.min(SIZE_LIMIT);
        let each = cx.layout().alloc_size(alloca.allocated_type());
        match each.zip(alloca.count().as_u64()).map(|(each, count)| each.saturating_mul(count)) {
            None | Some(0) => Err(Declined::NotIndexed),
            Some(size) if size > limit.into() => Err(Declined::TooLarge(size, limit)),
            Some(size) => Ok(size as u32),
        }
    }
}

fn work(object: &Object, grid: &Grid) -> u32 {
    let spans = object.accesses.iter().flat_map(|access| access.spans());
    spans.map(|span| span.reach.count * grid.cells(span).len() as u32).fold(0, u32::saturating_add)
}

impl Plan {
    fn instructions(&self) -> impl Iterator<Item = Inst> {
        self.object.accesses.iter().map(|access| access.inst)
    }

    /// One remark for each kind of rewrite that the object gets.
    fn report(&self, cx: &Context) {
        if !cx.wants_remarks() {
            return;
        }
        let mut reported = Vec::new();
        for access in &self.object.accesses {
            let span = access.spans().into_iter().find(|span| span.reach.varies());
            let form = span.map(|span| self.forms[self.grid.cells(span)[0].column]);
            let (name, how) = match (&access.action, form) {
                (Action::Merge(_), _) => ("PointerToIndex", "a pointer into it becomes an index"),
                (Action::Transfer(transfer), _) if transfer.start.is_some() => {
                    ("GuardedCopy", "a copy or fill of run-time length tests each element")
                }
                (Action::Store(_, Some(_)), Some(Form::Scalars | Form::Vector)) => {
                    ("UpdateInPlace", "an update at a run-time index tests each element")
                }
                (_, Some(Form::Scalars)) => ("Selects", "a run-time index becomes selects"),
                (_, Some(Form::Words(_))) => ("Shifts", "a run-time index becomes a shift"),
                (_, Some(Form::Vector)) => ("Lanes", "a run-time index picks a vector's lane"),
                _ => continue,
            };
            if !reported.contains(&name) {
                reported.push(name);
                self.remark(cx, name, access.inst, how);
            }
        }
        if reported.is_empty() {
            let place = self.instructions().next().unwrap_or(*self.object.slot.alloca);
            self.remark(cx, "FixedPlaces", place, "each access has only one possible place");
        }
    }

    fn remark(&self, cx: &Context, name: &str, place: Inst, how: &str) {
        let size = self.object.size;
        cx.remark(name, place, || format!("kept a local of {size} bytes in registers: {how}"));
    }
}
