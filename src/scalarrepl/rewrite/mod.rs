//! Replaces the accesses of objects with reads and writes of their registers.

mod transfer;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::Plan;
use super::form::Form;
use super::grid::{self, Run};
use super::object::{Access, Action, Update};
use super::position::{Key, Keys, Position, Span};
use super::registers::{Bank, Style};
use crate::llvm::{Builder, Context, Inst, Op, Phi, Type, Use, Value};
use crate::slots::{Splicer, Variables};
use crate::ssa::{Ssa, Variable};

/// No instruction may be an access of two of the objects.
pub fn apply(cx: &Context, plans: &[Plan], style: Style) {
    let ssa = RefCell::new(Ssa::new(cx));
    let mut rewriters: Vec<_> =
        plans.iter().map(|plan| Rewriter::new(cx, plan, &ssa, style)).collect();
    let mut accesses = Vec::new();
    for (number, Plan { object, .. }) in plans.iter().enumerate() {
        let own = object.accesses.iter().map(|each| (each.inst, Some(each)));
        let all = own.chain([(*object.slot.alloca, None)]);
        accesses.extend(all.map(|(inst, access)| (inst, inst.block(), (number, access))));
    }
    // In this order a load is replaced before anything reads it as an index or stores it.
    let ordered = ssa.borrow().in_order(&accesses);
    for (inst, _, (number, access)) in ordered {
        match access {
            None => rewriters[number].reset(&Builder::before(inst)),
            Some(access) => rewriters[number].replace(access),
        }
        rewriters[number].describe_writes(inst);
    }
    rewriters.iter().for_each(Rewriter::complete_phis);
    let phis = ssa.borrow_mut().finish(cx);
    describe_phis(&rewriters, &phis);
    let leftovers: Vec<_> = rewriters.into_iter().flat_map(Rewriter::erase).collect();
    cx.erase_if_dead(leftovers);
}

fn describe_phis(rewriters: &[Rewriter], phis: &[(Variable, Phi)]) {
    let mut homes = FxHashMap::default();
    for Rewriter { banks, debug, .. } in rewriters.iter().filter(|each| !each.debug.is_empty()) {
        for bank in banks {
            let home = |(register, &variable)| Some((variable, (debug, bank.bytes(register)?)));
            homes.extend((0..).zip(&bank.variables).filter_map(home));
        }
    }
    for (variable, phi) in phis {
        if let Some((debug, bytes)) = homes.get(variable) {
            debug.merge(bytes, *phi);
        }
    }
}

struct Rewriter<'a> {
    cx: &'a Context,
    plan: &'a Plan,
    ssa: &'a RefCell<Ssa>,
    banks: Vec<Bank<'a>>,
    keys: Keys,
    debug: Variables,
    shows_single_bytes: bool,
    /// What may have lost its last use.
    leftovers: Vec<Value>,
}

impl<'a> Rewriter<'a> {
    fn new(cx: &'a Context, plan: &'a Plan, ssa: &'a RefCell<Ssa>, style: Style) -> Self {
        let object = &plan.object;
        let writes =
            |each: &&Access| each.written().is_some() || matches!(each.action, Action::Reset);
        let writers = object.accesses.iter().filter(writes).map(|access| access.inst.block());
        let writers: Vec<_> = writers.chain([object.slot.alloca.block()]).collect();
        let bank = |(column, &form)| Bank::new(column, form, ssa, &writers, style);
        let banks = plan.grid.columns.iter().zip(&plan.forms).map(bank).collect();
        let keys = Keys { ty: object.key_type, merged: FxHashMap::default() };
        let shows_single_bytes = grid::shows_single_bytes(object, cx.layout());
        let debug = Variables::of(&object.slot);
        Rewriter { cx, plan, ssa, banks, keys, debug, shows_single_bytes, leftovers: Vec::new() }
    }

    fn splicer<'b>(&self, b: &'b Builder) -> Splicer<'b> {
        Splicer { b, layout: self.cx.layout() }
    }

    fn runs(&self, span: Span) -> Vec<Run> {
        Form::join(self.plan.grid.cells(span), |column| self.plan.forms[column])
    }

    fn reset(&self, b: &Builder) {
        self.banks.iter().for_each(|bank| bank.reset(b));
    }

    fn describe_writes(&self, place: Inst) {
        for bank in &self.banks {
            for (register, value) in bank.writes.take() {
                if let Some(bytes) = bank.bytes(register).filter(|_| place.as_alloca().is_none()) {
                    self.debug.assign(&bytes, value, place);
                }
            }
        }
    }

    fn replace(&mut self, access: &Access) {
        let (inst, b) = (access.inst, &Builder::before(access.inst));
        let is_reachable = self.ssa.borrow().is_reachable(inst.block());
        let mut result = None;
        match &access.action {
            _ if !is_reachable => {}
            Action::Load(at) => result = Some(self.load(b, at, inst.ty())),
            Action::Store(at, update) => self.store(b, at, inst.operand(0), *update),
            Action::Transfer(transfer) => self.transfer(b, inst, transfer),
            Action::Reset => self.reset(b),
            Action::Merge(inputs) => return self.merge(b, inst, inputs),
            Action::Compare(sides) => {
                let Op::ICmp(test, ..) = inst.op() else { unreachable!("it compares addresses") };
                let [left, right] =
                    [0, 1].map(|side| self.key_of(b, inst.operand_use(side), sides));
                result = Some(b.compare(test.signed(), left, right));
            }
            Action::Nothing => {}
        }
        if !inst.ty().is_void() {
            let result = result.unwrap_or(inst.ty().poison());
            inst.replace_all_uses_with(result);
            self.leftovers.push(result);
        }
    }

    /// An operand without a key is undefined, so any offset will do.
    fn key_of(&self, b: &Builder, operand: Use, keys: &[(Use, Key)]) -> Value {
        let found = keys.iter().find(|(each, _)| *each == operand);
        found.map_or(self.keys.ty.zero(), |(_, key)| self.keys.emit(b, key))
    }

    fn merge(&mut self, b: &Builder, inst: Inst, inputs: &[(Use, Key)]) {
        let merged = if let Some(phi) = inst.as_phi() {
            inst.block().add_phi(self.keys.ty, phi.incoming().len()).value()
        } else {
            let [one, other] = [1, 2].map(|side| self.key_of(b, inst.operand_use(side), inputs));
            b.select(inst.operand(0), one, other)
        };
        self.keys.merged.insert(inst, merged);
    }

    fn complete_phis(&self) {
        for access in &self.plan.object.accesses {
            let new = self.keys.merged.get(&access.inst).and_then(|merged| merged.as_phi());
            if let (Action::Merge(inputs), Some(old), Some(new)) =
                (&access.action, access.inst.as_phi(), new)
            {
                self.complete_phi(old, new, inputs);
            }
        }
    }

    /// A key is computed where its pointer is, since an edge may have no room for code.
    fn complete_phi(&self, old: Phi, new: Phi, inputs: &[(Use, Key)]) {
        let mut values = FxHashMap::default();
        for (operand, key) in inputs {
            if self.ssa.borrow().is_reachable(operand.block()) {
                let pointer = operand.value().as_inst().expect("it points into a stack object");
                let emit = || self.keys.emit(&Builder::before(pointer), key);
                values.entry(operand.block()).or_insert_with(emit);
            }
        }
        for (_, from) in old.incoming() {
            new.add_incoming(values.get(&from).copied().unwrap_or(self.keys.ty.zero()), from);
        }
    }

    fn load(&self, b: &Builder, at: &Position, ty: Type) -> Value {
        let key = self.keys.emit(b, &at.key);
        let read = |run: Run| (run.at.into(), self.banks[run.column].read(b, run, key));
        match &self.runs(at.span).into_iter().map(read).collect::<Vec<_>>()[..] {
            &[(_, whole)] => self.splicer(b).convert(whole, ty),
            parts => self.splicer(b).join(parts, ty),
        }
    }

    fn store(&self, b: &Builder, at: &Position, mut value: Value, update: Option<Update>) {
        let (key, runs, splicer) =
            (self.keys.emit(b, &at.key), self.runs(at.span), self.splicer(b));
        let (first, bank) = (runs[0], &self.banks[runs[0].column]);
        if let Some(update) = update
            && first.rows.varies()
            && bank.form.can_update(bank.column, &runs, value.ty())
        {
            return bank.update(b, first, key, update);
        }
        let merges_lanes = grid::has_narrow_lanes(value.ty(), self.cx.layout())
            && runs.iter().any(|run| self.banks[run.column].column.ty != value.ty().scalar());
        if merges_lanes || runs.iter().any(|run| self.banks[run.column].form.is_words()) {
            value = splicer.freeze(value);
        }
        for run in runs {
            let bank = &self.banks[run.column];
            bank.write(b, run, key, splicer.extract(value, run.at.into(), bank.run_type(run)));
        }
    }

    /// Erases the object and its accesses, and gives what they alone may have used.
    fn erase(mut self) -> Vec<Value> {
        self.debug.erase();
        let object = &self.plan.object;
        let accesses = object.accesses.iter().map(|access| access.inst);
        for inst in accesses.clone().chain(object.slot.pointers.iter().copied()) {
            self.leftovers.extend(inst.operands());
        }
        accesses.for_each(|inst| self.cx.erase(inst));
        object.slot.erase(self.cx);
        self.leftovers
    }
}
