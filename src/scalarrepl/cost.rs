//! Picks the cheapest form for each column, and weighs it against leaving the object in memory.
//!
//! Each access counts as often as its block runs.

use rustc_hash::FxHashSet;

use super::form::Form;
use super::grid::{Column, Grid, Run};
use super::machine::Machine;
use super::object::{Access, Action, Object};
use super::position::Span;
use super::transfer::Side;
use super::vectorise;
use crate::llvm::{Block, Context, Inst, Op};

/// The bytes that one instruction of an expanded `memcpy` moves.
const BULK_BYTES: u32 = 16;
/// A `memcpy` that stays a call, in stores.
const CALL: f64 = 16.0;
/// Cutting a run out of a wider value, or putting it into one.
const SPLICE: f64 = 1.5;
/// Moving a scalar to or from a vector register.
const CROSSING: f64 = 3.0;
/// An update of memory often waits for the one before it.
const CHAIN: f64 = 1.0;
/// How far a load's value is followed.
const MAX_USERS: usize = 24;

/// One kind of form, for the columns that it suits.
type FormOf<'a> = &'a dyn Fn(&Column) -> Option<Form>;

pub struct Model<'a> {
    machine: &'a Machine,
    object: &'a Object,
    grid: &'a Grid,
    /// For each access, how often it runs for each call of the function.
    weights: Vec<f64>,
    /// The loops that will vectorise once the object is a few scalars.
    vectorised: FxHashSet<Block>,
}

impl<'a> Model<'a> {
    pub fn new(cx: &Context, machine: &'a Machine, object: &'a Object, grid: &'a Grid) -> Self {
        let weight = |access: &Access| {
            cx.frequency(access.inst.block()) as f64 / cx.frequency(cx.function().entry()) as f64
        };
        let weights = object.accesses.iter().map(weight).collect();
        let mut vectorised = FxHashSet::default();
        if !machine.is_gpu() && machine.vector_bytes > 0 {
            vectorised = vectorise::loops(cx, object);
        }
        Model { machine, object, grid, weights, vectorised }
    }

    fn accesses(&self) -> impl Iterator<Item = (&Access, f64)> {
        self.object.accesses.iter().zip(self.weights.iter().copied())
    }

    /// The cheapest of the forms that these give for each column, or else scalars, and their cost.
    pub fn best(&self, kinds: &[FormOf]) -> (Vec<Form>, f64) {
        let mut best = vec![(Form::Scalars, f64::INFINITY); self.grid.columns.len()];
        for kind in kinds {
            let form = |column| kind(column).unwrap_or(Form::Scalars);
            let forms: Vec<_> = self.grid.columns.iter().map(form).collect();
            for ((best, cost), form) in best.iter_mut().zip(self.in_registers(&forms)).zip(forms) {
                if cost < best.1 {
                    *best = (form, cost);
                }
            }
        }
        (best.iter().map(|each| each.0).collect(), best.iter().map(|each| each.1).sum())
    }

    /// The cost of each column.
    fn in_registers(&self, forms: &[Form]) -> Vec<f64> {
        let (machine, columns) = (self.machine, &self.grid.columns);
        let runs = |span| Form::join(self.grid.cells(span), |column| forms[column]);
        let read = |run: Run| machine.read(forms[run.column], &columns[run.column], run);
        let write = |run: Run| machine.write(forms[run.column], &columns[run.column], run);
        let mut costs = vec![0.0; columns.len()];
        for (access, weight) in self.accesses() {
            let mut charge = |span: Span, cost: &dyn Fn(Run) -> f64, split: f64| {
                let runs = runs(span);
                let extra = if runs.len() > 1 { split } else { 0.0 };
                let is_scalar = access.typed().is_some_and(|(_, ty)| !ty.is_vector());
                for run in runs {
                    let (form, column) = (forms[run.column], &columns[run.column]);
                    let crosses = is_scalar && form == Form::Vector && run.length > 1;
                    let cost = cost(run) + extra + if crosses { CROSSING } else { 0.0 };
                    costs[run.column] += weight * cost / self.speed_up(access, form, column);
                }
            };
            match &access.action {
                Action::Load(at) if at.span.reach.varies() && self.feeds_back(access.inst) => {
                    let cost = |run: Run| read(run) + machine.feedback(&columns[run.column]);
                    charge(at.span, &cost, SPLICE);
                }
                Action::Load(at) => charge(at.span, &read, SPLICE),
                Action::Store(at, Some(update)) if at.span.reach.varies() => {
                    let runs = runs(at.span);
                    let cost = |run: Run| {
                        let (form, column) = (forms[run.column], &columns[run.column]);
                        if !form.can_update(column, &runs, update.op.ty()) {
                            return write(run) + 1.0;
                        }
                        // The load has been charged, but goes away.
                        machine.update(form, column, run) - read(run)
                    };
                    charge(at.span, &cost, SPLICE);
                }
                Action::Store(at, _) => charge(at.span, &write, SPLICE),
                Action::Transfer(transfer) => {
                    let is_outside = |side: &Side| matches!(side, Side::Outside(_));
                    let outside = is_outside(&transfer.to) || is_outside(&transfer.from);
                    let guard = if transfer.start.is_some() { 3.0 } else { 0.0 };
                    let extra = guard + if outside { 1.0 + guard } else { 0.0 };
                    for piece in transfer.pieces() {
                        piece.to.span().inspect(|&to| charge(to, &|run| write(run) + extra, 0.0));
                        piece
                            .from
                            .span()
                            .inspect(|&from| charge(from, &|run| read(run) + extra, 0.0));
                    }
                }
                _ => {}
            }
        }
        costs
    }

    /// Whether a load's value soon goes into a store to the object.
    fn feeds_back(&self, load: Inst) -> bool {
        let mut reached = vec![load];
        for next in 0..MAX_USERS {
            let Some(&inst) = reached.get(next) else { break };
            reached.extend(inst.users().take(MAX_USERS - reached.len()));
        }
        let alloca = self.object.slot.alloca.value();
        let is_ours = |inst: &Inst| matches!(inst.op(), Op::Store(store) if store.pointer().underlying_object() == alloca);
        reached.iter().any(is_ours)
    }

    /// The gain from vectorising the loop around an access.
    fn speed_up(&self, access: &Access, form: Form, column: &Column) -> f64 {
        if form == Form::Scalars && self.vectorised.contains(&access.inst.block()) {
            return self.machine.vector_speed_up(column);
        }
        1.0
    }

    pub fn in_memory(&self) -> f64 {
        let (load, store) = (self.machine.load(), self.machine.store());
        let cost = |access: &Access| match &access.action {
            Action::Load(_) => load,
            Action::Store(at, Some(_)) if at.span.reach.varies() => store + 1.0 + CHAIN,
            Action::Store(..) => store,
            Action::Transfer(transfer) if transfer.start.is_some() => CALL * store,
            Action::Transfer(transfer) => {
                let each = if transfer.is_copy() { 2.0 * store } else { store };
                each * f64::from(transfer.span().bytes.div_ceil(BULK_BYTES))
            }
            _ => 0.0,
        };
        let traffic: f64 = self.accesses().map(|(access, weight)| weight * cost(access)).sum();
        traffic + self.machine.stall() * self.stalls()
    }

    /// How often a load follows a narrower store to some of its bytes: at most as often as either.
    fn stalls(&self) -> f64 {
        const WIDTHS: usize = BULK_BYTES.ilog2() as usize + 1;
        let width = |span: Span| span.bytes.min(BULK_BYTES).ilog2() as usize;
        let bytes = |span: Span| span.reach.first as usize..span.end() as usize;
        let mut stores = vec![[0.0f64; WIDTHS]; self.object.size as usize];
        for (access, weight) in self.accesses() {
            let Some(span) = access.written() else { continue };
            for byte in &mut stores[bytes(span)] {
                byte[width(span)] = byte[width(span)].max(weight);
            }
        }
        let stalls = self.accesses().filter_map(|(access, weight)| {
            let span = access.read()?;
            let narrower = stores[bytes(span)].iter().flat_map(|byte| &byte[..width(span)]);
            Some(narrower.copied().fold(0.0, f64::max).min(weight))
        });
        stalls.sum()
    }
}
