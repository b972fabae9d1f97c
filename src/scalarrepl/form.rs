//! The three ways to hold a column in registers, and how much of it each can move in one go.

use super::grid::{Column, Run};
use crate::llvm::Type;

/// A lane of one byte can still hold its own number.
const MAX_LANES: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A value for each cell. Selects pick among them.
    Scalars,
    /// Integers of this many cells each, a power of two. A shift picks within one.
    Words(u32),
    /// One vector, with a lane for each cell.
    Vector,
}

impl Form {
    /// The form with integers of at most `word_bytes`, if two cells fit in one.
    pub fn words(column: &Column, word_bytes: u32) -> Option<Form> {
        let cells = (word_bytes / column.bytes).min(column.rows.next_power_of_two());
        let suits = cells > 1 && column.bytes.is_power_of_two() && !column.ty.is_pointer();
        suits.then_some(Form::Words(cells))
    }

    /// The vector form, if lanes would be packed as the cells are.
    pub fn vector(column: &Column) -> Option<Form> {
        ((2..=MAX_LANES).contains(&column.rows) && column.bytes.is_power_of_two())
            .then_some(Form::Vector)
    }

    pub fn cells_per_register(self, column: &Column) -> u32 {
        match self {
            Form::Scalars => 1,
            Form::Words(cells) => cells,
            Form::Vector => column.rows,
        }
    }

    pub fn register_count(self, column: &Column) -> u32 {
        column.rows.div_ceil(self.cells_per_register(column))
    }

    /// The type in which `cells` neighbouring cells are read and written.
    pub fn run_type(self, column: &Column, cells: u32) -> Type {
        match self {
            Form::Words(_) => column.ty.types().int(8 * column.bytes * cells),
            Form::Vector if cells > 1 => column.ty.vector_of(cells),
            _ => column.ty,
        }
    }

    pub fn is_words(self) -> bool {
        matches!(self, Form::Words(_))
    }

    /// Whether a run of this form can be changed in place: in a word, a sum would carry.
    pub fn can_update(self, column: &Column, runs: &[Run], ty: Type) -> bool {
        !self.is_words() && column.ty == ty && matches!(runs, [Run { length: 1, .. }])
    }

    /// Joins those of an access's cells that are in one register, whatever the key.
    pub fn join(cells: Vec<Run>, form_of: impl Fn(usize) -> Form) -> Vec<Run> {
        let mut runs = Vec::new();
        for mut rest in cells.chunk_by(|one, next| one.column == next.column) {
            while let Some(&run) = rest.first() {
                let length = form_of(run.column).room(run).min(rest.len() as u32);
                runs.push(Run { length, ..run });
                rest = &rest[length as usize..];
            }
        }
        runs
    }

    /// How many cells from the start of `run` can move together.
    fn room(self, run: Run) -> u32 {
        match self {
            Form::Words(cells) if run.rows.first / cells == run.rows.last() / cells => {
                cells - run.rows.last() % cells
            }
            Form::Words(cells) => {
                let block = 1 << (run.rows.step | cells).trailing_zeros();
                block - run.rows.first % block
            }
            Form::Vector if !run.rows.varies() => u32::MAX,
            _ => 1,
        }
    }
}
