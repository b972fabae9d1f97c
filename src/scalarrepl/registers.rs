//! Reads and writes runs of cells in the variables that replace an object.
//!
//! A key that is out of range may give poison, or change any cell: the access was undefined.

use std::cell::RefCell;
use std::ops::Range;

use super::form::Form;
use super::grid::{Column, Run};
use super::object::Update;
use super::position::{advance, scale, shifted};
use crate::llvm::{Block, Builder, Opcode, Predicate, Type, Value};
use crate::ssa::{Ssa, Variable};

/// One column's variables.
pub struct Bank<'a> {
    pub column: &'a Column,
    pub form: Form,
    pub variables: Vec<Variable>,
    /// The latest writes, each with its register, for debug records.
    pub writes: RefCell<Vec<(u32, Value)>>,
    ty: Type,
    ssa: &'a RefCell<Ssa>,
    style: Style,
}

/// What the code depends on besides the form.
#[derive(Clone, Copy)]
pub struct Style {
    pub is_big_endian: bool,
    /// Whether the back end sets a lane at a run-time index without going through memory.
    pub inserts_lanes: bool,
    /// Whether a select of floats becomes a branch unless its condition compares their like.
    pub compares_floats: bool,
}

impl Style {
    pub fn compares_as_float(self, column: &Column) -> bool {
        self.compares_floats && column.ty.is_float() && matches!(column.bytes, 4 | 8)
    }
}

impl Update {
    fn apply_where(self, b: &Builder, hit: Value, old: Value, operand: Value) -> Value {
        if self.ignores_zero() {
            return b.binary(self.op.opcode(), old, choose(b, hit, operand, operand.ty().zero()));
        }
        let new = b.binary(self.op.opcode(), old, operand);
        if let Some(inst) = new.as_inst() {
            inst.copy_flags(self.op);
        }
        choose(b, hit, new, old)
    }
}

impl<'a> Bank<'a> {
    pub fn new(
        column: &'a Column,
        form: Form,
        ssa: &'a RefCell<Ssa>,
        writers: &[Block],
        style: Style,
    ) -> Self {
        let ty = form.run_type(column, form.cells_per_register(column));
        let declare = |_| ssa.borrow_mut().declare(ty, writers.iter().copied());
        let variables = (0..form.register_count(column)).map(declare).collect();
        Bank { column, form, variables, writes: RefCell::default(), ty, ssa, style }
    }

    pub fn run_type(&self, run: Run) -> Type {
        self.form.run_type(self.column, run.length)
    }

    /// The bytes that a register holds, if a debugger can find them in it.
    pub fn bytes(&self, register: u32) -> Option<Range<u64>> {
        let Column { first, period, rows, bytes, .. } = *self.column;
        let cells = self.form.cells_per_register(self.column);
        let (start, used) = (first + register * cells * period, cells.min(rows - register * cells));
        let is_plain =
            cells == 1 || period == bytes && (used == cells || !self.style.is_big_endian);
        is_plain.then(|| start.into()..(start + used * bytes).into())
    }

    /// Forgets the contents. Words start as zero: to mask an undefined one would not define it.
    pub fn reset(&self, b: &Builder) {
        let blank = if self.form.is_words() { self.ty.zero() } else { self.ty.undef() };
        (0..self.variables.len() as u32).for_each(|register| self.set(b, register, blank));
    }

    /// `key` is unused if the run does not vary.
    pub fn read(&self, b: &Builder, run: Run, key: Value) -> Value {
        match self.form {
            Form::Scalars => self.pick(b, self.registers(b, run, key)),
            Form::Words(_) => {
                let word = self.pick(b, self.registers(b, run, key));
                let low = shifted(b, Opcode::LShr, word, self.bit_position(b, run, key));
                b.cast(Opcode::Trunc, low, self.run_type(run))
            }
            Form::Vector if run.length == 1 => b.extract_element(self.get(b, 0), row(b, run, key)),
            Form::Vector if run.length == self.column.rows => self.get(b, 0),
            Form::Vector => {
                let lanes: Vec<_> = (0..run.length).map(|i| (run.rows.first + i) as i32).collect();
                b.shuffle(self.get(b, 0), self.ty.poison(), &lanes)
            }
        }
    }

    /// In a word, `value` must not be poison, which would spread to the other cells.
    pub fn write(&self, b: &Builder, run: Run, key: Value, value: Value) {
        match self.form {
            Form::Words(cells) if run.length < cells => {
                let position = self.bit_position(b, run, key);
                let place =
                    |bits| shifted(b, Opcode::Shl, b.cast(Opcode::ZExt, bits, self.ty), position);
                let (keep, bits) = (b.not(place(value.ty().int(-1))), place(value));
                let registers = self.registers(b, run, key);
                let old = self.pick(b, registers.clone());
                self.spread(b, registers, b.or(b.and(old, keep), bits));
            }
            Form::Scalars | Form::Words(_) => self.spread(b, self.registers(b, run, key), value),
            Form::Vector => self.set(b, 0, self.insert(b, run, key, value)),
        }
    }

    /// Changes one cell without first picking it out. See [`Form::can_update`].
    pub fn update(&self, b: &Builder, run: Run, key: Value, change: Update) {
        let operand = change.operand.value();
        if self.form == Form::Vector {
            let (hit, operand) = (self.lane_mask(b, run, key), b.splat(operand, self.column.rows));
            return self.set(b, 0, change.apply_where(b, hit, self.get(b, 0), operand));
        }
        for (register, hit) in self.registers(b, run, key) {
            let old = self.get(b, register);
            self.set(b, register, change.apply_where(b, hit, old, operand));
        }
    }

    fn get(&self, b: &Builder, register: u32) -> Value {
        self.ssa.borrow_mut().read(self.variables[register as usize], b.block())
    }

    fn set(&self, b: &Builder, register: u32, value: Value) {
        self.writes.borrow_mut().push((register, value));
        self.ssa.borrow_mut().write(self.variables[register as usize], b.block(), value);
    }

    /// The scalars or words that may hold a run, each with the condition under which it does.
    fn registers(&self, b: &Builder, run: Run, key: Value) -> Vec<(u32, Value)> {
        let (rows, cells) = (run.rows, self.form.cells_per_register(self.column));
        let (first, last) = (rows.first / cells, rows.last() / cells);
        let is =
            |value: Value, number: u32| b.compare(Predicate::Eq, value, value.ty().int(number));
        if first == last {
            vec![(first, b.types().bool().int(1))]
        } else if self.form == Form::Scalars && self.style.compares_as_float(self.column) {
            let is = float_test(b, key, self.ty, self.column.bytes);
            (0..rows.count).map(|k| (rows.first + k * rows.step, is(k))).collect()
        } else if rows.step >= cells {
            (0..rows.count).map(|k| ((rows.first + k * rows.step) / cells, is(key, k))).collect()
        } else {
            let word = b.binary(Opcode::LShr, row(b, run, key), key.ty().int(cells.ilog2()));
            (first..=last).map(|register| (register, is(word, register))).collect()
        }
    }

    /// The last register needs no test, since the key picks one of them.
    fn pick(&self, b: &Builder, mut registers: Vec<(u32, Value)>) -> Value {
        let (last, _) = registers.pop().expect("a run is in some register");
        let others = registers.into_iter().rev();
        others.fold(self.get(b, last), |rest, (register, hit)| {
            choose(b, hit, self.get(b, register), rest)
        })
    }

    fn spread(&self, b: &Builder, registers: Vec<(u32, Value)>, value: Value) {
        if let [(only, _)] = registers[..] {
            return self.set(b, only, value);
        }
        for (register, hit) in registers {
            self.set(b, register, choose(b, hit, value, self.get(b, register)));
        }
    }

    /// How far above the low end of its word a run lies.
    fn bit_position(&self, b: &Builder, run: Run, key: Value) -> Value {
        let (ty, cells) = (key.ty(), self.form.cells_per_register(self.column));
        let mut lane = match run.rows.step % cells {
            0 => ty.int(run.rows.first % cells),
            _ if self.variables.len() == 1 => row(b, run, key),
            _ => b.and(row(b, run, key), ty.int(cells - 1)),
        };
        if self.style.is_big_endian {
            lane = b.sub(ty.int(cells - run.length), lane);
        }
        b.resize(Opcode::ZExt, scale(b, lane, (8 * self.column.bytes).into()), self.ty)
    }

    fn insert(&self, b: &Builder, run: Run, key: Value, value: Value) -> Value {
        let lanes = self.column.rows;
        if run.length == lanes {
            return value;
        }
        let old = self.get(b, 0);
        if run.rows.varies() && !self.style.inserts_lanes {
            // Back ends for processors would store the vector to insert a lane, and then stall.
            return b.select(self.lane_mask(b, run, key), b.splat(value, lanes), old);
        }
        if run.length == 1 {
            return b.insert_element(old, value, row(b, run, key));
        }
        let part = |lane: u32| lane.checked_sub(run.rows.first).filter(|&part| part < run.length);
        let spread: Vec<_> =
            (0..lanes).map(|lane| part(lane).map_or(-1, |part| part as i32)).collect();
        let blend: Vec<_> =
            (0..lanes).map(|lane| part(lane).map_or(lane, |_| lanes + lane) as i32).collect();
        b.shuffle(old, b.shuffle(value, value.ty().poison(), &spread), &blend)
    }

    /// True in the run's lane. It compares integers as wide as the lanes, to give a ready mask.
    fn lane_mask(&self, b: &Builder, run: Run, key: Value) -> Value {
        let ty = b.types().int(8 * self.column.bytes);
        let numbers: Vec<_> = (0..self.column.rows).map(|lane| ty.int(lane)).collect();
        let lane = b.splat(b.resize(Opcode::ZExt, row(b, run, key), ty), self.column.rows);
        b.compare(Predicate::Eq, lane, Value::constant_vector(&numbers))
    }
}

fn row(b: &Builder, run: Run, key: Value) -> Value {
    if !run.rows.varies() {
        return key.ty().int(run.rows.first);
    }
    advance(b, scale(b, key, run.rows.step.into()), run.rows.first.into())
}

/// Tests a key as the low bits of a float, of the size at which floats are one apart.
fn float_test(b: &Builder, key: Value, ty: Type, bytes: u32) -> impl Fn(u32) -> Value {
    let base = if bytes == 4 { 0x4b00_0000 } else { 0x4330_0000_0000_0000u64 };
    let int = b.types().int(8 * bytes);
    let float = move |low| b.cast(Opcode::BitCast, b.or(low, int.int(base)), ty);
    let key = float(b.resize(Opcode::ZExt, key, int));
    move |number| b.compare(Predicate::FloatOeq, key, float(int.int(number)))
}

/// A select that the back end should not turn into a branch: the source had none to mispredict.
pub fn choose(b: &Builder, condition: Value, on_true: Value, on_false: Value) -> Value {
    if let Some(known) = condition.as_u64() {
        return if known == 0 { on_false } else { on_true };
    }
    let select = b.select(condition, on_true, on_false);
    if let Some(inst) = select.as_inst().filter(|_| condition.ty().is_int()) {
        inst.mark("unpredictable");
    }
    select
}
