//! Which cell holds a value at a place. This undoes what GVN and LICM have done to loads.
//!
//! A value is in the cell that it was loaded from or stored to, until a write may touch that cell.
//! A phi is in a cell if each of its inputs is there on its edge; then it is a load again.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::affine::{Affine, Conjunction, Polynomial, Var};
use super::model::ArrayId;
use super::numbers::Numbers;
use super::reach::Place;
use super::walk::Walk;
use crate::llvm::{Inst, Phi, Value};

/// Counters from here on belong to the second of two instances.
const OTHER: usize = 32;
const MOST_CANDIDATES: usize = 4;
/// How many phis are followed one behind the other.
const LONGEST_CHAIN: usize = 16;

#[derive(Clone, Debug)]
pub struct Cell {
    pub array: ArrayId,
    pub subscripts: Vec<Affine>,
    /// The pointer, where the subscripts are unknown.
    pub pointer: Option<Value>,
    pub source: Option<Inst>,
}

#[derive(Clone)]
pub struct Write {
    pub place: Place,
    pub cell: Cell,
    /// `None` for a fill.
    pub value: Option<Value>,
    /// The instruction that it stands for.
    pub inst: Inst,
}

pub struct Memory<'a, 'b> {
    pub numbers: &'a mut Numbers<'b>,
    pub walk: &'a Walk,
    /// In order.
    pub writes: Vec<Write>,
    /// Where each load and phi is as it is defined.
    pub homes: FxHashMap<Value, Option<Cell>>,
    /// The phis in `homes`, in order, so that what follows from a wrong guess can be taken back.
    journal: Vec<Value>,
    depth: usize,
}

impl Cell {
    pub fn scalar(array: ArrayId) -> Cell {
        Cell { array, subscripts: Vec::new(), pointer: None, source: None }
    }
}

impl<'a, 'b> Memory<'a, 'b> {
    pub fn new(numbers: &'a mut Numbers<'b>, walk: &'a Walk) -> Self {
        Memory {
            numbers,
            walk,
            writes: Vec::new(),
            homes: FxHashMap::default(),
            journal: Vec::new(),
            depth: 0,
        }
    }

    /// A cell that holds the value at the place: `wanted`, if that is given.
    pub fn find(&mut self, value: Value, place: &Place, wanted: Option<&Cell>) -> Option<Cell> {
        let value = self.numbers.flow.resolve(value);
        let home = self.home(value);
        let copies = self.copies(value, home.into_iter().collect(), place);
        let mut copies = copies.into_iter();
        let found = copies.find(|(cell, since)| {
            wanted.is_none_or(|wanted| self.is_same(cell, wanted, place))
                && self.is_undisturbed(cell, since, place)
        });
        found.map(|copy| copy.0)
    }

    /// The cell of which the value is a load.
    pub fn home(&mut self, value: Value) -> Option<Cell> {
        if let Some(known) = self.homes.get(&value) {
            return known.clone();
        }
        let phi = value
            .as_phi()
            .filter(|phi| self.walk.places.contains_key(phi) && self.depth < LONGEST_CHAIN)?;
        let mark = self.journal.len();
        self.depth += 1;
        let home = self.candidates(phi, &mut Vec::new()).into_iter().find(|cell| {
            self.homes.insert(value, Some(cell.clone()));
            let holds = self.arrives_in(phi, cell);
            if !holds {
                self.journal.drain(mark..).for_each(|each| drop(self.homes.remove(&each)));
            }
            holds
        });
        self.depth -= 1;
        self.homes.insert(value, home.clone());
        self.journal.push(value);
        home
    }

    /// Each live input of a phi, the place of its edge, and whether that is a back edge.
    pub fn inputs(&self, phi: Phi) -> Vec<(Value, Place, bool)> {
        let (numbers, time) = (&*self.numbers, self.walk.places[&phi].time);
        let mut inputs: Vec<(Value, Place, bool)> = Vec::new();
        for (value, from) in numbers.flow.inputs(phi) {
            if let Some(edge) = numbers.edges.get(&(from, phi.block()))
                && inputs.iter().all(|known| known.1.time != edge.time)
            {
                inputs.push((numbers.flow.resolve(value), edge.clone(), edge.time > time));
            }
        }
        inputs
    }

    /// The cells that the phi's inputs suggest.
    fn candidates(&mut self, phi: Phi, open: &mut Vec<Phi>) -> Vec<Cell> {
        let mut found: Vec<Cell> = Vec::new();
        if open.contains(&phi) || open.len() == LONGEST_CHAIN || !self.numbers.prover.spend(8) {
            return found;
        }
        open.push(phi);
        let mut inputs = self.inputs(phi);
        inputs.sort_by_key(|input| std::cmp::Reverse(input.1.time));
        for (input, edge, is_back) in inputs {
            let homes = match (self.homes.get(&input), input.as_phi()) {
                (Some(known), _) => known.iter().cloned().collect(),
                (None, Some(other)) if self.walk.places.contains_key(&other) => {
                    self.candidates(other, open)
                }
                _ => Vec::new(),
            };
            for (cell, _) in self.copies(input, homes, &edge) {
                let cell =
                    if is_back { self.shifted(&cell, edge.nest.len() - 1, -1) } else { Some(cell) };
                let is_new = |cell: &Cell| {
                    found.iter().all(|known| {
                        (known.array, &known.subscripts) != (cell.array, &cell.subscripts)
                    })
                };
                found.extend(cell.filter(|cell| cell.pointer.is_none() && is_new(cell)));
            }
        }
        open.pop();
        found.truncate(MOST_CANDIDATES);
        found
    }

    fn arrives_in(&mut self, phi: Phi, cell: &Cell) -> bool {
        let nest = self.walk.places[&phi].nest.clone();
        self.inputs(phi).into_iter().all(|(input, edge, is_back)| {
            let there = match nest.len() {
                depth if is_back => self.shifted(cell, depth - 1, 1),
                depth if depth > edge.nest.len() => {
                    self.fixed(cell, depth - 1, self.walk.spans[nest[depth - 1]].first.as_ref())
                }
                _ => Some(cell.clone()),
            };
            there.is_some_and(|there| self.find(input, &edge, Some(&there)).is_some())
        })
    }

    /// The cells that have held the value before the place, each with the point since when.
    fn copies(&mut self, value: Value, homes: Vec<Cell>, place: &Place) -> Vec<(Cell, Place)> {
        let defined = value.as_inst().and_then(|inst| self.walk.places.get(&inst));
        let mut copies: Vec<_> =
            homes.into_iter().filter_map(|cell| Some((cell, defined?.clone()))).collect();
        self.numbers.prover.spend(1 + self.writes.len() / 16);
        for write in self.writes.iter().rev() {
            if write.value == Some(value)
                && write.place.time < place.time
                && write.cell.pointer.is_none()
                && self.has_run(&write.place, place)
            {
                copies.push((write.cell.clone(), write.place.clone()));
            }
        }
        copies
            .into_iter()
            .filter_map(|(cell, since)| Some((self.seen_from(cell, &since, place)?, since)))
            .collect()
    }

    /// Whether the earlier place has run, in the last iteration of any loop that has ended.
    fn has_run(&self, earlier: &Place, place: &Place) -> bool {
        let mut reach = &earlier.reach;
        for &span in earlier.nest[earlier.shared_depth(place)..].iter().rev() {
            let span = &self.walk.spans[span];
            if !Rc::ptr_eq(reach, &span.body) {
                return false;
            }
            reach = &span.entered;
        }
        reach.covers(&place.reach, &self.numbers.prover)
    }

    fn seen_from(&mut self, mut cell: Cell, since: &Place, place: &Place) -> Option<Cell> {
        for depth in (since.shared_depth(place)..since.nest.len()).rev() {
            cell = self.fixed(&cell, depth, self.walk.spans[since.nest[depth]].last.as_ref())?;
        }
        Some(cell)
    }

    fn shifted(&mut self, cell: &Cell, depth: usize, by: i64) -> Option<Cell> {
        self.fixed(cell, depth, Some(&(&Affine::from(Var::Counter(depth)) + by)))
    }

    /// The cell at one value of its innermost counter, which need not be known if it plays no part.
    fn fixed(&mut self, cell: &Cell, depth: usize, value: Option<&Affine>) -> Option<Cell> {
        let (mut cell, prover) =
            (cell.pointer.is_none().then(|| cell.clone())?, &mut self.numbers.prover);
        for subscript in &mut cell.subscripts {
            if prover.depth(subscript.vars()) > depth {
                *subscript =
                    prover.substitute_affine(subscript, &[(Var::Counter(depth), value?.into())])?;
            }
        }
        Some(cell)
    }

    fn is_same(&self, one: &Cell, other: &Cell, place: &Place) -> bool {
        let mut pairs = one.subscripts.iter().zip(&other.subscripts);
        (one.array, one.pointer, other.pointer) == (other.array, None, None)
            && pairs.all(|(a, b)| self.numbers.prover.are_equal_on(place.domain(), a, b))
    }

    /// Whether nothing writes to the cell between the two places.
    pub fn is_undisturbed(&mut self, cell: &Cell, since: &Place, place: &Place) -> bool {
        let common = since.shared_depth(place);
        for index in 0..self.writes.len() {
            let write = &self.writes[index];
            if write.cell.array != cell.array {
                continue;
            }
            let shared = write.place.shared_depth(place);
            let is_between = since.time < write.place.time && write.place.time < place.time;
            // The write's instance first differs from the reader's in the loop at this depth.
            let mut depths = (common..shared).chain(is_between.then_some(shared));
            if depths.any(|depth| self.may_touch(index, depth, cell, since, place).unwrap_or(true))
            {
                return false;
            }
        }
        true
    }

    fn may_touch(
        &mut self,
        write: usize,
        depth: usize,
        cell: &Cell,
        since: &Place,
        place: &Place,
    ) -> Option<bool> {
        let (Write { place: at, cell: written, .. }, prover) =
            (&self.writes[write], &mut self.numbers.prover);
        let other = |depth| Affine::from(Var::Counter(OTHER + depth));
        let renaming: Vec<_> = (depth..at.nest.len())
            .map(|each| (Var::Counter(each), Polynomial::from(&other(each))))
            .collect();
        let mut renamed = |form: &Affine| match prover.depth(form.vars()) > depth {
            true => prover.substitute_affine(form, &renaming),
            false => Some(form.clone()),
        };
        let mut rows = Conjunction::new();
        if cell.pointer.is_none() && written.pointer.is_none() {
            for (mine, theirs) in cell.subscripts.iter().zip(&written.subscripts) {
                let difference = mine - &renamed(theirs)?;
                if difference.as_constant().is_some_and(|gap| gap != 0) {
                    return Some(false);
                }
                rows.extend([-&difference, difference]);
            }
        }
        if depth < at.shared_depth(place) {
            rows.push(&(&Affine::from(Var::Counter(depth)) - &other(depth)) + -1);
        }
        for ended in since.shared_depth(place)..at.shared_depth(since) {
            if let Some(last) = &self.walk.spans[at.nest[ended]].last {
                rows.push(&other(ended) - &renamed(last)?);
            }
        }
        let parts = at.domain().0.iter().map(|part| part.iter().map(&mut renamed).collect());
        let parts: Vec<Conjunction> = parts.collect::<Option<_>>()?;
        let meets = |theirs: &Conjunction| {
            place.domain().0.iter().any(|mine| !prover.is_empty(&[&rows, mine, theirs]))
        };
        Some(parts.iter().any(meets))
    }
}
