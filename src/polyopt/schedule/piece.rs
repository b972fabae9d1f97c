//! Pieces: parts of statements, which the search places in loops one counter at a time.

use crate::polyopt::conflict::{SHARED, SINK, counter};
use crate::polyopt::solver::replace;
use crate::scop::{Affine, Conjunction, StatementId, Var};

/// The name of a direction along which pieces are placed. Several loops may run along one: tiles,
/// and then the points of a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis(pub usize);

impl Axis {
    /// The position along it, or for an axis of tiles only, where the tile starts.
    pub fn var(self) -> Var {
        Var::Counter(SHARED + self.0)
    }
}

/// Where a piece's instances lie along an axis.
#[derive(Clone, Debug)]
pub struct Place {
    pub axis: Axis,
    pub position: Affine,
    /// The counter that a loop along the axis runs through, unless the piece has one position.
    pub walks: Option<usize>,
}

/// Some instances of a statement. Unless said otherwise, its forms are in the statement's counters.
#[derive(Clone, Debug)]
pub struct Piece {
    pub statement: StatementId,
    /// What sets it apart from the statement's other pieces.
    pub within: Conjunction,
    /// A convex set that holds it.
    pub hull: Conjunction,
    /// Each counter, in terms of the axes so far and of the counters that are still *free*.
    pub counters: Vec<Affine>,
    /// About how many values each counter takes.
    pub extents: Vec<f64>,
    pub places: Vec<Place>,
}

/// A form in a statement's counters, with these values for them.
pub fn with_counters(form: &Affine, values: &[Affine]) -> Affine {
    replace(form, |var| match var {
        Var::Counter(depth @ ..SINK) => Some(values[depth].clone()),
        _ => None,
    })
}

impl Piece {
    /// Its free counters, outermost first.
    pub fn free(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..self.counters.len())
            .filter(|&depth| self.counters[depth].factor(Var::Counter(depth)) != 0)
    }

    pub fn rank(&self) -> usize {
        self.free().count()
    }

    /// About how many instances it has in all.
    pub fn volume(&self) -> f64 {
        self.extents.iter().product()
    }

    /// A form, such as a subscript, in terms of the axes and the free counters.
    pub fn at(&self, form: &Affine) -> Affine {
        with_counters(form, &self.counters)
    }

    pub fn place(&self, axis: Axis) -> &Place {
        let place = self.places.iter().find(|place| place.axis == axis);
        place.expect("a piece is placed along each loop around it")
    }

    /// Records its position along an axis, and gives the counter that moves with it.
    pub fn put(&mut self, axis: Axis, position: &Affine) -> Option<usize> {
        let current = self.at(position);
        let walks = self.free().rev().find(|&depth| current.factor(Var::Counter(depth)).abs() == 1);
        self.places.push(Place { axis, position: position.clone(), walks });
        walks
    }

    /// Keeps the instances at one position along an axis. This uses up a free counter, if it can.
    pub fn fix(&mut self, axis: Axis, position: &Affine) {
        let Some(depth) = self.put(axis, position) else { return };
        let (var, zero) = (Var::Counter(depth), &self.at(position) - &axis.var().into());
        let value = &zero.without(var) * -zero.factor(var);
        self.counters.iter_mut().for_each(|each| *each = each.substitute(var, &value));
    }

    pub fn whole(statement: StatementId, hull: Conjunction, extents: Vec<f64>) -> Piece {
        let counters = (0..extents.len()).map(counter).collect();
        Piece { statement, within: Vec::new(), hull, counters, extents, places: Vec::new() }
    }
}
