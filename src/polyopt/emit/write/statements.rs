//! The copies of a statement. A value is a vector only if it differs between lanes.

use super::Writer;
use super::cells::{Cell, Mask};
use super::forms::Point;
use crate::llvm::{Inst, Opcode, Predicate, Type, Value};
use crate::polyopt::emit::code::{Run, Walk, mentions};
use crate::polyopt::neighbours::{anchor_of, prefers_shuffles};
use crate::scop::{Access, Affine, Expr, ExprId, Set, Var};

/// One of the iterations that an unrolled loop takes at once.
#[derive(Clone, Copy)]
pub struct Unrolled {
    pub counter: Var,
    pub nth: u32,
    pub count: u32,
}

impl Unrolled {
    pub fn point(this: Option<Self>) -> Point {
        let value = |this: Self| (this.counter, &Affine::from(this.counter) + i64::from(this.nth));
        Point { values: this.map(value).into_iter().collect(), lanes: None }
    }
}

/// One copy of a statement, or one side of a choice in it.
#[derive(Clone)]
struct Instance<'a> {
    run: &'a Run,
    point: &'a Point,
    unrolled: Option<Unrolled>,
    predicate: &'a [Affine],
    /// The conditions on data that lead here.
    chosen: Mask,
    values: Vec<Option<Value>>,
}

impl Instance<'_> {
    /// Whether a branch around all the copies has seen to a constraint.
    fn is_settled(&self, constraint: &Affine) -> bool {
        self.run.predicate.contains(constraint) && !self.predicate.contains(constraint)
    }
}

impl Writer<'_> {
    pub(super) fn run(&mut self, run: &Run, unrolled: Option<Unrolled>) {
        self.b.set_location(run.statement.location);
        let outer = Unrolled::point(unrolled);
        let points = outer.spread(&run.spreads);
        // A branch would cut an unrolled body in pieces.
        let is_shared = |c: &Affine| {
            unrolled.is_none()
                && run.spreads.iter().all(|s| s.width() == 1 || c.factor(s.position) == 0)
        };
        let (shared, own): (Vec<_>, Vec<_>) = run.predicate.iter().cloned().partition(is_shared);
        let condition = self.mask(&shared, &points[0]).whole;
        let settle = |w: &mut Self| condition.iter().for_each(|_| w.settle());
        settle(self);
        self.when(condition, |w| {
            for point in &points {
                let values = vec![None; run.statement.exprs.len()];
                let chosen = Mask::default();
                w.assign(Instance { run, point, unrolled, predicate: &own, chosen, values });
                // Results that wait would each take a register.
                if unrolled.is_none() && points.len() > 1 {
                    w.store_pending(|_| true);
                }
            }
            settle(w);
        });
    }

    fn assign(&mut self, mut at: Instance) {
        let (statement, usage) = (&at.run.statement, &at.run.uses[at.run.statement.reads.len()]);
        if let Some(guard) = statement.guard {
            let guard = self.value(&mut at, guard);
            at.chosen = self.narrow(at.chosen, guard);
        }
        let value = self.value(&mut at, statement.value);
        let cell = self.cell(&mut at, &statement.write);
        let value = self.widen(value, cell.lanes);
        let Some(id) = usage.kept else {
            let mask = self.active(&at);
            return self.write(cell, mask, value, statement.write.source);
        };
        let register = self.registers[&(id, cell)];
        let mask = if usage.is_partial { self.active(&at) } else { at.chosen };
        let value = if mask == Mask::default() {
            value
        } else {
            self.blend(mask, value, self.get(register))
        };
        self.set(register, value);
    }

    /// Where the instance exists and the data lead here.
    fn active(&mut self, at: &Instance) -> Mask {
        let exists = self.mask(at.predicate, at.point);
        // Where it does not exist, a condition on its data may be poison.
        let (whole, lanes) = (at.chosen.whole.map(|each| self.b.freeze(each)), at.chosen.lanes);
        let lanes = lanes.map(|each| self.b.freeze(each));
        Mask { whole: self.both(exists.whole, whole), lanes: self.both(exists.lanes, lanes) }
    }

    fn narrow(&mut self, mask: Mask, condition: Value) -> Mask {
        match condition.ty().is_vector() {
            true => Mask { lanes: self.both(mask.lanes, Some(condition)), ..mask },
            false => Mask { whole: self.both(mask.whole, Some(condition)), ..mask },
        }
    }

    fn cell(&mut self, at: &mut Instance, access: &Access) -> Cell {
        let pointer = access.indirect.map(|pointer| self.value(at, pointer));
        Cell::of(access, at.point, pointer)
    }

    fn value(&mut self, at: &mut Instance, id: ExprId) -> Value {
        if let Some(value) = at.values[id] {
            return value;
        }
        let run = at.run;
        let value = match &run.statement.exprs[id] {
            Expr::Read(read) => self.operand(at, *read),
            Expr::Invariant(id) => self.invariant(*id),
            Expr::Affine(form, ty) => self.counted(form, *ty, at.point),
            Expr::Within(set) => self.within(set, at.point),
            Expr::Copy(original, operands) => {
                let mut values: Vec<_> =
                    operands.iter().map(|&each| self.value(at, each)).collect();
                if let Some(factor) = scaling(run, *original, operands) {
                    values[factor] = self.fenced_splat(values[factor], at.point.lane_count());
                }
                self.operate(at, *original, values)
            }
            &Expr::Bitcast(from, ty) => {
                let from = self.value(at, from);
                let ty = if from.ty().is_vector() { ty.vector_of(from.ty().lanes()) } else { ty };
                self.b.cast(Opcode::BitCast, from, ty)
            }
            &Expr::Choice(condition, on_true, on_false) => {
                let condition = self.value(at, condition);
                let sides = [(condition, on_true), (self.b.not(condition), on_false)];
                let sides = sides.map(|(holds, side)| {
                    let chosen = self.narrow(at.chosen, holds);
                    self.value(&mut Instance { chosen, ..at.clone() }, side)
                });
                let varies = sides.iter().chain([&condition]).any(|each| each.ty().is_vector());
                let lanes = if varies { at.point.lane_count() } else { 1 };
                let [on_true, on_false] = sides.map(|side| self.widen(side, lanes));
                self.b.select(condition, on_true, on_false)
            }
        };
        at.values[id] = Some(value);
        value
    }

    fn operand(&mut self, at: &mut Instance, read: usize) -> Value {
        let (access, usage) = (&at.run.statement.reads[read], &at.run.uses[read]);
        let cell = self.cell(at, access);
        if let Some(id) = usage.kept {
            return self.get(self.registers[&(id, cell)]);
        }
        if !usage.is_certain || access.indirect.is_some() {
            let mask = self.active(at);
            return self.read(&cell, mask, access.source);
        }
        let is_real: Vec<_> = usage.is_real.iter().filter(|c| !at.is_settled(c)).cloned().collect();
        let mask = self.mask(&is_real, at.point);
        if is_real.is_empty() {
            self.hand_over(&cell, access.source);
        }
        if let Some(Unrolled { counter, nth, count }) = at.unrolled
            && let Walk::Dense(step) = self.program.arrays[access.array].walk_of(access, counter)
            && access.subscripts.last().is_some_and(|column| column.factor(counter) != 0)
            && self.walk(&cell) == Walk::Strided
            && !mentions(&is_real, counter)
            && self.look_up(&cell, mask).is_none()
        {
            let before = if step > 0 { nth } else { count - 1 - nth };
            self.read_columns(&cell.beside(-i64::from(before)), count, mask, access.source);
        }
        if let Some(value) = self.read_between(at, read, &cell) {
            return value;
        }
        self.read(&cell, mask, access.source)
    }

    /// Cuts a vector out of the two that another read of the same row loads on either side of it.
    fn read_between(&mut self, at: &Instance, read: usize, cell: &Cell) -> Option<Value> {
        let (reads, uses) = (&at.run.statement.reads, &at.run.uses);
        let is_whole = |read: usize| {
            uses[read].is_certain && uses[read].is_real.iter().all(|c| at.is_settled(c))
        };
        let bytes = self.program.arrays[cell.array].bytes as u32;
        let (spread, lanes) = (at.run.spreads.last()?, i64::from(cell.lanes));
        (self.walk(cell) == Walk::Dense(1) && prefers_shuffles(bytes, cell.lanes)).then_some(())?;
        let (anchor, shift) = anchor_of(reads, read).filter(|each| each.1.abs() < lanes)?;
        let lane = shift.rem_euclid(lanes);
        let first = at.point.at(&spread.position.into()).constant + shift - lane;
        let is_inside = first >= 0 && first + 2 * lanes <= spread.width();
        let is_forward = reads[read].subscripts.last()?.factor(spread.position) == 1;
        (is_inside && is_forward && is_whole(read) && is_whole(anchor)).then_some(())?;
        let [low, high] = [-lane, lanes - lane]
            .map(|by| self.read(&cell.beside(by), Mask::default(), reads[anchor].source));
        Some(self.b.shuffle(low, high, &(lane as i32..(lane + lanes) as i32).collect::<Vec<_>>()))
    }

    fn counted(&mut self, form: &Affine, ty: Type, point: &Point) -> Value {
        let (first, step) = (self.affine(&point.at(form)), point.step(form));
        let first = self.b.resize(Opcode::SExt, first, ty);
        if step == 0 {
            return first;
        }
        let lanes = point.lane_count();
        let steps: Vec<_> =
            (0..lanes).map(|lane| ty.int(i128::from(step) * i128::from(lane))).collect();
        self.b.add(self.b.splat(first, lanes), Value::constant_vector(&steps))
    }

    fn within(&mut self, set: &Set, point: &Point) -> Value {
        let varies = set.0.iter().flatten().any(|form| point.step(form) != 0);
        let lanes = if varies { point.lane_count() } else { 1 };
        let [no, yes] = [0, 1].map(|bit| self.widen(self.cx.types().bool().int(bit), lanes));
        set.0.iter().fold(no, |earlier, part| {
            let mask = self.mask(part, point);
            self.blend(mask, yes, earlier)
        })
    }

    fn operate(&mut self, at: &Instance, original: Inst, mut operands: Vec<Value>) -> Value {
        let varies = operands.iter().any(|each| each.ty().is_vector());
        let lanes = if varies { at.point.lane_count() } else { 1 };
        let divides =
            matches!(original.opcode(), Opcode::SDiv | Opcode::UDiv | Opcode::SRem | Opcode::URem);
        let is_safe = original.as_call().is_none_or(|call| call.has_attribute("speculatable"));
        let is_hidden_call = becomes_a_call(original);
        let mask =
            if divides || is_hidden_call || !is_safe { self.active(at) } else { Mask::default() };
        let is_hidden_call = is_hidden_call && mask != Mask::default();
        let mask = if varies { mask } else { Mask { whole: self.any(mask), lanes: None } };
        if divides && operands[1].as_i64().is_none_or(|divisor| divisor <= 0) {
            let divisor = self.widen(operands[1], lanes);
            operands[1] = self.blend(mask, divisor, divisor.ty().int(1));
        }
        for operand in
            operands.iter_mut().filter(|each| is_hidden_call && each.ty().scalar().is_float())
        {
            let (real, harmless) = (*operand, operand.ty().scalar().float(1.0));
            let [real, harmless] = [real, harmless].map(|each| self.widen(each, lanes));
            // The fence keeps LLVM from seeing that the other lanes' results are not used.
            let blended = self.blend(mask, real, harmless);
            *operand = self.fenced_splat(blended, lanes);
        }
        if original.may_read_memory() {
            let reads = &at.run.statement.reads;
            self.store_pending(|held| reads.iter().any(|read| read.array == held.cell.array));
        }
        let result = if varies && is_square_root(original) {
            self.set_errno_of_roots(original, operands[0], mask, lanes);
            *self.b.intrinsic("llvm.sqrt", operands[0].ty(), &operands)
        } else if !varies {
            return self.scalar(at, original, &operands, mask.whole.filter(|_| !is_safe));
        } else if let Some(vector) = self.vector(original, &operands, lanes) {
            vector
        } else {
            return self.gather(lanes, |w, lane| {
                let operands: Vec<_> = operands.iter().map(|&each| w.lane(each, lane)).collect();
                let on = w.has_lane(mask, lane).filter(|_| !is_safe);
                w.scalar(at, original, &operands, on)
            });
        };
        if let Some(result) = result.as_inst() {
            result.copy_flags(original);
            result.set_location(original.location());
            weaken(result, at.run);
        }
        result
    }

    fn scalar(
        &mut self,
        at: &Instance,
        original: Inst,
        operands: &[Value],
        on: Option<Value>,
    ) -> Value {
        let copy = |w: &Self| weaken(w.b.copy_as(original, operands, original.ty()), at.run);
        if on.is_none() {
            return copy(self);
        }
        let result = self.variable_from(original.ty().zero());
        self.when(on, |w| w.set(result, copy(w)));
        self.get(result)
    }

    /// The operation on whole vectors, if it has such a form.
    fn vector(&mut self, original: Inst, operands: &[Value], lanes: u32) -> Option<Value> {
        let ty = original.ty().vector_of(lanes);
        let Some(call) = original.as_call() else {
            let opcode = original.opcode();
            let is_plain = opcode.is_binary()
                || opcode.is_cast()
                || matches!(
                    opcode,
                    Opcode::FNeg | Opcode::ICmp | Opcode::FCmp | Opcode::Select | Opcode::Freeze
                );
            if !is_plain || operands.len() != original.operands().len() {
                return None;
            }
            let operands: Vec<_> = operands.iter().map(|&each| self.widen(each, lanes)).collect();
            return Some(*self.b.copy_as(original, &operands, ty));
        };
        let name = call.intrinsic().filter(|_| call.has_vector_form())?;
        let given = operands.iter().copied().chain(call.arguments().skip(operands.len()));
        let argument = |(index, value): (usize, Value)| match call.keeps_scalar(index) {
            true => (!value.ty().is_vector()).then_some(value),
            false => Some(self.widen(value, lanes)),
        };
        let arguments: Vec<_> = given.enumerate().map(argument).collect::<Option<_>>()?;
        Some(*self.b.intrinsic(name, ty, &arguments))
    }

    /// The library's square root differs from the instruction only in what a negative number
    /// does to `errno`, so one call stands for all lanes.
    fn set_errno_of_roots(&mut self, call: Inst, squares: Value, mask: Mask, lanes: u32) {
        let negative = self.b.compare(Predicate::FloatOlt, squares, squares.ty().zero());
        let negative = self.widen(self.b.freeze(negative), lanes);
        let mask = self.narrow(mask, negative);
        let on = self.any(mask);
        self.when(on, |w| {
            w.b.copy_as(call, &[call.ty().float(-1.0)], call.ty());
        });
    }
}

/// The invariant operand of an operation on a cell that all lanes share. Done in all lanes, it
/// takes one instruction and a load, where a scalar result would need a shuffle as well.
fn scaling(run: &Run, original: Inst, operands: &[ExprId]) -> Option<usize> {
    let lanes = run.spreads.last().filter(|spread| spread.lanes > 1)?;
    let (exprs, &[left, right]) = (&run.statement.exprs, operands) else { return None };
    let (factor, read) = match (&exprs[left], &exprs[right]) {
        (Expr::Invariant(_), &Expr::Read(read)) => (0, read),
        (&Expr::Read(read), Expr::Invariant(_)) => (1, read),
        _ => return None,
    };
    let access = &run.statement.reads[read];
    let is_shared = access.indirect.is_none() && !mentions(&access.subscripts, lanes.position);
    (original.opcode() == Opcode::FMul && is_shared && run.uses[read].kept.is_none())
        .then_some(factor)
}

fn is_square_root(inst: Inst) -> bool {
    inst.as_call().is_some_and(|call| {
        matches!(call.library_name().as_deref(), Some("sqrt" | "sqrtf"))
            && inst.ty().is_float()
            && call.arguments().map(|each| each.ty()).eq([inst.ty()])
    })
}

/// LLVM turns a call that cannot fail where it stands into an operation that may run anywhere. The
/// back end turns that into the call again, which sets `errno` if it is given other numbers.
fn becomes_a_call(inst: Inst) -> bool {
    let name = inst.as_call().and_then(|call| call.intrinsic()).unwrap_or_default();
    inst.opcode() == Opcode::FRem
        || ["llvm.log", "llvm.exp", "llvm.pow"].iter().any(|start| name.starts_with(start))
}

/// A copy may run on the values of instances that do not exist, and the partial results of a
/// reordered reduction may overflow where the source's did not.
fn weaken(copy: Inst, run: &Run) -> Value {
    copy.drop_ub_annotations();
    if run.statement.reduction.is_some_and(|reduction| reduction.may_reorder) {
        copy.drop_poison_annotations();
    }
    *copy
}
