//! Cells as straight-line code sees them.
//!
//! A loaded value is used again until something may have overwritten it. A store waits until the
//! code branches or may read its cell another way, so that a later one can take its place, and so
//! that neighbouring columns can leave together as rows.

use super::Writer;
use super::forms::Point;
use crate::llvm::{Inst, Value};
use crate::scop::{Access, Affine, ArrayId};

/// One cell, or one in each lane.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cell {
    pub array: ArrayId,
    /// Those of the first lane.
    pub subscripts: Vec<Affine>,
    /// What each further lane adds to them.
    pub steps: Vec<i64>,
    pub lanes: u32,
    /// Its address instead, for all lanes or for each.
    pub pointer: Option<Value>,
}

/// Where an operation takes place. A condition that is absent is true.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Mask {
    pub whole: Option<Value>,
    pub lanes: Option<Value>,
}

/// The value that a cell has within a mask.
#[derive(Clone)]
pub struct Held {
    pub cell: Cell,
    pub mask: Mask,
    pub value: Value,
    /// Whether memory has yet to get it.
    pub is_pending: bool,
    pub source: Option<Inst>,
}

impl Cell {
    pub fn of(access: &Access, point: &Point, pointer: Option<Value>) -> Cell {
        let steps: Vec<_> = access.subscripts.iter().map(|each| point.step(each)).collect();
        let varies = steps.iter().any(|&step| step != 0)
            || pointer.is_some_and(|each| each.ty().is_vector());
        Cell {
            array: access.array,
            subscripts: access.subscripts.iter().map(|each| point.at(each)).collect(),
            steps,
            lanes: if varies { point.lane_count() } else { 1 },
            pointer,
        }
    }

    /// The cells that lie `count` further along the rows.
    pub fn beside(&self, count: i64) -> Cell {
        let mut cell = self.clone();
        if let Some(column) = cell.subscripts.last_mut() {
            column.constant += count;
        }
        cell
    }

    /// The cells that lie `count` lanes further on.
    pub fn lanes_on(&self, count: i64) -> Cell {
        let moved = self.subscripts.iter().zip(&self.steps).map(|(form, step)| form + step * count);
        Cell { subscripts: moved.collect(), ..self.clone() }
    }

    /// Whether its lanes lie on a diagonal.
    pub fn crosses_rows(&self) -> bool {
        self.pointer.is_none() && self.steps.iter().filter(|&&step| step != 0).count() > 1
    }

    fn may_overlap(&self, other: &Cell) -> bool {
        if self.array != other.array || self.pointer.is_some() || other.pointer.is_some() {
            return self.array == other.array;
        }
        let gap = |at: usize| {
            let (mine, theirs) = (&self.subscripts[at], &other.subscripts[at]);
            (mine.terms == theirs.terms).then(|| mine.constant - theirs.constant)
        };
        let meet = |mine: u32, theirs: u32| {
            let shift =
                |at: usize| i64::from(theirs) * other.steps[at] - i64::from(mine) * self.steps[at];
            (0..self.steps.len()).all(|at| gap(at).is_none_or(|gap| gap == shift(at)))
        };
        if self.steps == other.steps {
            return (0..self.lanes).any(|lane| meet(lane, 0) || meet(0, lane));
        }
        (0..self.lanes).any(|mine| (0..other.lanes).any(|theirs| meet(mine, theirs)))
    }
}

impl Writer<'_> {
    pub(super) fn look_up(&self, cell: &Cell, mask: Mask) -> Option<Value> {
        let covers = |held: &&Held| held.mask == mask || held.mask == Mask::default();
        self.held.iter().filter(covers).find(|held| held.cell == *cell).map(|held| held.value)
    }

    /// Notes what a cell holds in memory.
    pub(super) fn hold(&mut self, cell: Cell, mask: Mask, value: Value) {
        self.held.push(Held { cell, mask, value, is_pending: false, source: None });
    }

    pub(super) fn is_stale(&self, cell: &Cell) -> bool {
        self.held.iter().any(|held| held.is_pending && held.cell.may_overlap(cell))
    }

    pub(super) fn read(&mut self, cell: &Cell, mask: Mask, source: Option<Inst>) -> Value {
        if let Some(value) = self.look_up(cell, mask) {
            return value;
        }
        self.store_pending(|held| held.cell.may_overlap(cell));
        let value = self.load(cell, mask, source);
        self.hold(cell.clone(), mask, value);
        value
    }

    /// On a wavefront each lane reads what the lane before it has just written. This passes those
    /// values on in registers.
    pub(super) fn hand_over(&mut self, cell: &Cell, source: Option<Inst>) {
        let all = Mask::default();
        if cell.crosses_rows()
            && self.look_up(cell, all).is_none()
            && let Some(later) = self.look_up(&cell.lanes_on(1), all)
        {
            let value = self.shift_in(cell, later, source);
            self.hold(cell.clone(), all, value);
        }
    }

    /// The value of a cell, given that of the cells one lane on.
    pub(super) fn shift_in(&mut self, cell: &Cell, later: Value, source: Option<Inst>) -> Value {
        let (all, lanes) = (Mask::default(), cell.lanes as i32);
        let before = self.look_up(&cell.lanes_on((1 - lanes).into()), all).unwrap_or_else(|| {
            let first = Cell { lanes: 1, steps: vec![0; cell.steps.len()], ..cell.clone() };
            let first = self.read(&first, all, source);
            self.widen(first, cell.lanes)
        });
        self.b.shuffle(before, later, &(lanes - 1..2 * lanes - 1).collect::<Vec<_>>())
    }

    pub(super) fn write(&mut self, cell: Cell, mask: Mask, value: Value, source: Option<Inst>) {
        self.held.retain(|held| held.cell != cell || held.mask != mask);
        self.store_pending(|held| held.cell.may_overlap(&cell));
        self.held.retain(|held| !held.cell.may_overlap(&cell));
        self.held.push(Held { cell, mask, value, is_pending: true, source });
    }

    /// Brings memory up to date and forgets the rest, as is needed before a branch or a join.
    pub(super) fn settle(&mut self) {
        self.store_pending(|_| true);
        self.held.clear();
    }

    pub(super) fn store_pending(&mut self, is_due: impl Fn(&Held) -> bool) {
        for at in 0..self.held.len() {
            if self.held[at].is_pending && is_due(&self.held[at]) {
                self.held[at].is_pending = false;
                let Held { cell, mask, value, source, .. } = self.held[at].clone();
                self.store(&cell, mask, value, source);
            }
        }
    }
}
