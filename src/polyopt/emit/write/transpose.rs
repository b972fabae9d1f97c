//! Operands whose lanes lie in different rows, moved a few columns at a time.
//!
//! With 4 columns and 8 lanes, the pieces of rows `r` and `r + 4` are loaded into the halves of
//! one vector. Transposing each half of four such vectors gives the four columns. The loads do the
//! work across halves, so the shuffles stay within them.

use super::Writer;
use super::cells::{Cell, Held, Mask};
use crate::llvm::{Inst, Value};
use crate::polyopt::emit::code::Walk;

/// The cheapest shuffles stay within this many bytes.
const SHUFFLED_BYTES: i64 = 16;

impl Writer<'_> {
    /// Loads `first` and the columns after it, and holds those that memory is up to date on.
    pub(super) fn read_columns(
        &mut self,
        first: &Cell,
        count: u32,
        mask: Mask,
        source: Option<Inst>,
    ) {
        let ty = self.type_of(first).scalar().vector_of(count);
        let mut vectors = Vec::new();
        for row in 0..count {
            let pieces = (row..first.lanes).step_by(count as usize).map(|lane| {
                let on = self.has_lane(mask, lane);
                let access = self.load_at(first, lane, on, ty);
                self.like(access, first, source)
            });
            let pieces = pieces.collect();
            vectors.push(self.concatenate(pieces, count));
        }
        for (column, value) in (0..).zip(self.transpose(vectors, first)) {
            let cell = first.beside(column);
            if !self.is_stale(&cell) && self.look_up(&cell, mask).is_none() {
                self.hold(cell, mask, value);
            }
        }
    }

    /// Stores as rows each run of `count` neighbouring columns that is pending.
    pub(super) fn store_columns(&mut self, count: u32) {
        for at in 0..self.held.len() {
            let Held { cell: first, mask, source, .. } = self.held[at].clone();
            let array = &self.program.arrays[first.array];
            let has_rows = array.strides.last().and_then(|s| s.as_constant()) == Some(array.bytes);
            if !has_rows
                || !array.is_dense
                || first.pointer.is_some()
                || self.walk(&first) != Walk::Strided
            {
                continue;
            }
            let find = |column: u32| {
                let cell = first.beside(column.into());
                self.held.iter().position(|h| h.is_pending && h.mask == mask && h.cell == cell)
            };
            let Some(columns) = (0..count).map(find).collect::<Option<Vec<_>>>() else { continue };
            columns.iter().for_each(|&column| self.held[column].is_pending = false);
            let columns = columns.iter().map(|&column| self.held[column].value).collect();
            let vectors = self.transpose(columns, &first);
            for lane in 0..first.lanes {
                let (vector, from) = (vectors[(lane % count) as usize], lane - lane % count);
                let picks: Vec<_> = (from..from + count).map(|pick| pick as i32).collect();
                let (piece, on) =
                    (self.b.shuffle(vector, vector, &picks), self.has_lane(mask, lane));
                let access = self.store_at(&first, lane, on, piece);
                self.like(access, &first, source);
            }
        }
    }

    fn concatenate(&self, mut pieces: Vec<Value>, mut lanes: u32) -> Value {
        while pieces.len() > 1 {
            lanes *= 2;
            let all: Vec<_> = (0..lanes as i32).collect();
            pieces = pieces.chunks(2).map(|pair| self.b.shuffle(pair[0], pair[1], &all)).collect();
        }
        pieces[0]
    }

    /// Transposes each square that the vectors hold side by side.
    fn transpose(&self, mut vectors: Vec<Value>, cell: &Cell) -> Vec<Value> {
        let (count, lanes) = (vectors.len(), cell.lanes as usize);
        let near = (SHUFFLED_BYTES / self.program.arrays[cell.array].bytes).max(1) as usize;
        let near = count.min(1 << near.ilog2());
        // Each round of interleaving moves one bit of the row's number into the lane's.
        for _ in 0..near.ilog2() {
            vectors = (0..count)
                .map(|at| {
                    let (source, half) = (at - at % near + at % near / 2, at % 2 * near / 2);
                    let pick = |lane: usize| {
                        lane - lane % near + half + lane % near / 2 + lane % 2 * lanes
                    };
                    self.pick(vectors[source], vectors[source + near / 2], lanes, pick)
                })
                .collect();
        }
        // Larger squares swap their corners.
        for bit in (near.ilog2()..count.ilog2()).map(|bit| 1 << bit) {
            vectors = (0..count)
                .map(|at| {
                    let pick = |lane: usize| {
                        (lane & !bit) + (at & bit) + usize::from(lane & bit != 0) * lanes
                    };
                    self.pick(vectors[at & !bit], vectors[at | bit], lanes, pick)
                })
                .collect();
        }
        vectors
    }

    fn pick(
        &self,
        left: Value,
        right: Value,
        lanes: usize,
        pick: impl Fn(usize) -> usize,
    ) -> Value {
        self.b.shuffle(left, right, &(0..lanes).map(|lane| pick(lane) as i32).collect::<Vec<_>>())
    }
}
