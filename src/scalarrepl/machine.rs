//! What each target's registers and stack cost, in simple instructions.

use super::form::Form;
use super::grid::{Column, Run};
use super::registers::Style;
use crate::llvm::Context;

/// The price of what must not be chosen, because the back end would go through memory.
const PROHIBITIVE: f64 = 1e6;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Processor,
    /// Registers cannot be indexed, so there are only selects and shifts.
    Gpu,
    /// The back end indexes registers, or expands to selects, whichever suits the index.
    AmdGpu,
}

pub struct Machine {
    family: Family,
    pub word_bytes: u32,
    /// 0 if there are no vector registers.
    pub vector_bytes: u32,
    vector_registers: u32,
    /// Whether a comparison gives a mask that any operation can take, as in AVX-512.
    has_masks: bool,
    /// Whether the back end turns every select into a branch.
    branches: bool,
    pub style: Style,
}

impl Machine {
    pub fn of(cx: &Context) -> Self {
        let (function, target, layout) = (cx.function(), cx.target(), cx.layout());
        let triple = function.triple();
        let family = match target.is_gpu() {
            true if triple.starts_with("amdgcn") => Family::AmdGpu,
            true => Family::Gpu,
            false => Family::Processor,
        };
        let word_bits = match layout.widest_legal_int() {
            _ if family != Family::Processor => 32,
            0 => 64,
            bits => 1 << bits.clamp(8, 64).ilog2(),
        };
        let has_vectors = target.vector_registers() > 0 && target.vector_bits() >= 64;
        let is_x86 = ["x86_64", "i386", "i586", "i686"].iter().any(|arch| triple.starts_with(arch));
        let has_masks = is_x86 && target.vector_registers() >= 32;
        let style = Style {
            is_big_endian: layout.is_big_endian(),
            inserts_lanes: family == Family::AmdGpu,
            compares_floats: is_x86 && !has_masks && !function.has_attribute("strictfp"),
        };
        Machine {
            family,
            word_bytes: word_bits / 8,
            vector_bytes: if has_vectors { target.vector_bits() / 8 } else { 0 },
            vector_registers: target.vector_registers(),
            has_masks,
            branches: triple.starts_with("riscv")
                && !function.attribute("target-features").contains("+zicond"),
            style,
        }
    }

    pub fn is_gpu(&self) -> bool {
        self.family != Family::Processor
    }

    /// A store to the stack. A GPU's stack is off the chip.
    pub fn store(&self) -> f64 {
        if self.is_gpu() { 24.0 } else { 1.0 }
    }

    /// A load also makes its users wait.
    pub fn load(&self) -> f64 {
        2.0 * self.store()
    }

    /// A load that must wait for a narrower store to reach the cache.
    pub fn stall(&self) -> f64 {
        if self.is_gpu() { 0.0 } else { 24.0 }
    }

    pub fn read(&self, form: Form, column: &Column, run: Run) -> f64 {
        let (varies, choices) = (run.rows.varies(), choices(form, column, run));
        let pick = (choices - 1.0) * (1.0 + self.select(form, column));
        match form {
            Form::Scalars => pick,
            Form::Words(cells) if run.length == cells => pick,
            Form::Words(_) => pick + if varies { 2.0 } else { 1.0 } + crossing(column),
            Form::Vector => match self.family {
                Family::Processor if run.length == column.rows => self.vector(column) - 1.0,
                Family::Processor if varies => self.vector(column) + self.load() + 1.0,
                Family::Processor => self.vector(column) + 1.0,
                _ => self.gpu_lane(column, run),
            },
        }
    }

    pub fn write(&self, form: Form, column: &Column, run: Run) -> f64 {
        let (varies, choices) = (run.rows.varies(), choices(form, column, run));
        let spread = if choices > 1.0 { choices * (1.0 + self.select(form, column)) } else { 0.0 };
        match form {
            Form::Scalars => spread,
            Form::Words(cells) if run.length == cells => spread,
            Form::Words(_) => 1.5 * spread + if varies { 7.0 } else { 3.0 } + crossing(column),
            Form::Vector => match self.family {
                Family::Processor if run.length == column.rows => self.vector(column) - 1.0,
                Family::Processor if varies => 2.0 + 2.0 * self.vector(column),
                Family::Processor => self.vector(column) + 1.0,
                _ => self.gpu_lane(column, run),
            },
        }
    }

    /// A change of one cell in place, with its operation.
    pub fn update(&self, form: Form, column: &Column, run: Run) -> f64 {
        let write = self.write(form, column, run);
        match form {
            Form::Vector if self.is_gpu() => write + f64::from(run.rows.count),
            Form::Vector => write + 2.0 + self.vector(column),
            _ => write + f64::from(run.rows.count),
        }
    }

    /// The delay when what is read goes back into the object. In registers it then waits for the
    /// last write, even if that hit another cell, and selects of floats are slow.
    pub fn feedback(&self, column: &Column) -> f64 {
        if column.ty.is_float() && !self.is_gpu() { 4.0 } else { 0.0 }
    }

    /// How much faster selects among a column's scalars get when their loop is vectorised.
    pub fn vector_speed_up(&self, column: &Column) -> f64 {
        if column.rows > self.vector_registers / 2 {
            return 1.0;
        }
        // Narrow registers take several shuffles to widen the result of a comparison.
        let efficiency = match self.vector_bytes {
            _ if self.has_masks => 1.5,
            ..32 => 0.7,
            _ => 1.0,
        };
        (efficiency * f64::from(self.vector_bytes / column.bytes)).max(1.0)
    }

    fn select(&self, form: Form, column: &Column) -> f64 {
        if self.branches {
            return 8.0;
        } else if form == Form::Scalars && self.style.compares_as_float(column) {
            return 1.5;
        }
        let bytes = form.cells_per_register(column) * column.bytes;
        bytes.div_ceil(self.word_bytes).into()
    }

    /// An operation on each register of a processor's vector.
    fn vector(&self, column: &Column) -> f64 {
        match self.vector_bytes {
            0 => PROHIBITIVE,
            bytes => (column.rows.next_power_of_two() * column.bytes).div_ceil(bytes).into(),
        }
    }

    fn gpu_lane(&self, column: &Column, run: Run) -> f64 {
        let registers = column.rows * column.bytes / 4;
        match self.family {
            _ if column.bytes < 4 || registers > 32 => PROHIBITIVE,
            Family::AmdGpu if run.rows.varies() => 1.75 * f64::from(registers),
            Family::AmdGpu => 0.0,
            _ => PROHIBITIVE,
        }
    }
}

/// How many scalars or words may hold a run.
fn choices(form: Form, column: &Column, run: Run) -> f64 {
    let cells = form.cells_per_register(column);
    (run.rows.last() / cells - run.rows.first / cells + 1).min(run.rows.count).into()
}

/// The move of a float to or from the integer registers.
fn crossing(column: &Column) -> f64 {
    if column.ty.is_float() { 1.0 } else { 0.0 }
}
