//! Recovers the dimensions of an array from the offsets of its accesses.
//!
//! Each round takes a counter's step as the size of a row, and splits every offset into
//! `row * size + column`. Different pairs mean different cells as long as all the columns lie
//! within one size of each other, and that is assumed. The rows are then split in their turn.

use rustc_hash::FxHashMap;

use super::affine::{Affine, Polynomial, Set, Var};
use super::demand::Clause;
use super::model::Dimension;
use super::prover::Prover;

/// A constant row of fewer elements is worth a dimension only if a loop runs along it.
const SHORT_ROW: i64 = 8;
const MOST_DIMENSIONS: usize = 8;
const MOST_SIZES: usize = 12;

#[derive(Default)]
pub struct Shape {
    pub dimensions: Vec<Dimension>,
    /// For each access.
    pub subscripts: Vec<Vec<Affine>>,
    pub clauses: Vec<Clause>,
}

struct Split {
    size: Polynomial,
    rows: Vec<Polynomial>,
    columns: Vec<Affine>,
}

pub struct Recovery<'a> {
    prover: &'a mut Prover,
    domains: &'a [&'a Set],
    /// The least values of the forms without a constant, by the address of the domain.
    lowest: FxHashMap<(*const Set, Affine), Vec<Affine>>,
}

impl<'a> Recovery<'a> {
    /// The accesses run on these domains.
    pub fn new(prover: &'a mut Prover, domains: &'a [&'a Set]) -> Self {
        Recovery { prover, domains, lowest: FxHashMap::default() }
    }

    /// Offsets and elements are in bytes. `None` if no dimensions make the subscripts affine.
    pub fn shape(&mut self, mut offsets: Vec<Polynomial>, element: i64) -> Option<Shape> {
        let mut shape = Shape { subscripts: vec![Vec::new(); offsets.len()], ..Shape::default() };
        let (mut unit, mut scale) = (element, Polynomial::from(1));
        while shape.dimensions.len() < MOST_DIMENSIONS {
            let stride = scale.scaled(unit)?;
            let Some((split, clauses)) = self.best_split(&offsets, unit) else {
                let columns: Vec<_> =
                    offsets.iter().map(|each| in_units(each, unit)).collect::<Option<_>>()?;
                self.prepend(&mut shape, columns, stride)?;
                return Some(shape);
            };
            self.prepend(&mut shape, split.columns, stride)?;
            shape.clauses.extend(clauses);
            (offsets, unit, scale) = (split.rows, 1, scale.times(&split.size)?);
        }
        None
    }

    /// Adds a dimension outside the others.
    pub fn prepend(
        &mut self,
        shape: &mut Shape,
        subscripts: Vec<Affine>,
        stride: Polynomial,
    ) -> Option<()> {
        let [lowest, highest] = self.extent(&subscripts)?;
        shape.dimensions.insert(0, Dimension { stride, lowest, highest });
        shape.subscripts.iter_mut().zip(subscripts).for_each(|(all, each)| all.insert(0, each));
        Some(())
    }

    fn best_split(&mut self, offsets: &[Polynomial], unit: i64) -> Option<(Split, Vec<Clause>)> {
        let is_flat = offsets.iter().all(|each| in_units(each, unit).is_some());
        let splits =
            self.sizes(offsets, unit).into_iter().filter_map(|size| Split::of(offsets, size, unit));
        let mut splits: Vec<_> = splits.map(|split| (self.clutter(&split), split)).collect();
        splits.retain(|(clutter, split)| {
            !is_flat
                || *clutter > 0
                || split.size.as_constant().is_none_or(|size| size >= SHORT_ROW * unit)
        });
        splits.sort_by_key(|each| each.0);
        let mut best: Option<(usize, Split, Vec<Clause>)> = None;
        for (clutter, mut split) in splits {
            if best.as_ref().is_some_and(|best| best.0 < clutter || best.2.is_empty()) {
                break;
            }
            if let Some(clauses) =
                self.centre(&mut split, unit).and_then(|()| self.fit(&split, unit))
                && (clauses.is_empty() || !is_flat || !self.steps_over_rows(&split))
                && best.as_ref().is_none_or(|best| clauses.len() < best.2.len())
            {
                best = Some((clutter, split, clauses));
            }
        }
        best.map(|best| (best.1, best.2))
    }

    /// What the size of a row may be, the likelier first.
    fn sizes(&self, offsets: &[Polynomial], unit: i64) -> Vec<Polynomial> {
        let steps: Vec<Polynomial> =
            offsets.iter().flat_map(|each| self.prover.steps(each)).collect();
        // A diagonal steps by a row and a column, and a strided loop by several rows.
        let stripped = steps
            .iter()
            .filter_map(|step| step.plus(-step.constant()).filter(|rest| !rest.is_zero()));
        let single =
            stripped.clone().filter_map(|step| step.divided_exactly(step.content())?.scaled(unit));
        let terms = offsets.iter().flat_map(|each| &each.terms);
        let products =
            terms.filter(|term| term.0.len() > 1 && self.prover.depth(term.0.clone()) == 0);
        let factors =
            products.flat_map(|term| &term.0).filter_map(|&var| Polynomial::from(var).scaled(unit));
        let mut sizes = Vec::new();
        for size in steps.iter().cloned().chain(stripped).chain(single).chain(factors) {
            if size.as_constant().is_none_or(|size| size > unit)
                && !sizes.contains(&size)
                && sizes.len() < MOST_SIZES
            {
                sizes.push(size);
            }
        }
        sizes
    }

    /// How far the columns are from being plain counters.
    fn clutter(&self, split: &Split) -> usize {
        let of_column = |column: &Affine| {
            let counters = column.terms.iter().filter(|term| self.prover.depth_of(term.0) > 0);
            2 * counters.clone().count().pow(2) + counters.filter(|term| term.1 < 0).count()
        };
        split.columns.iter().map(of_column).sum()
    }

    /// Whether a row's counter belongs to a loop with a long step, as in `a[i]` with `i += 16`.
    fn steps_over_rows(&self, split: &Split) -> bool {
        split.rows.iter().zip(self.domains).any(|(row, domain)| {
            let is_strided = |var| domain.0.iter().flatten().any(|bound| bound.factor(var) < -1);
            row.vars().any(|var| matches!(var, Var::Counter(_)) && is_strided(var))
        })
    }

    /// Moves whole rows out of each column, so that its middle lies in the row at typical sizes.
    /// That tells `a[i][n - 1]` from `a[i + 1][j - 1]`.
    fn centre(&mut self, split: &mut Split, unit: i64) -> Option<()> {
        let sign =
            |var| split.size.terms.iter().find(|term| term.0.contains(&var)).map(|term| term.1 > 0);
        let typical = |other: f64| {
            move |var| sign(var).map_or(other, |grows| if grows { 1024.0 } else { 16.0 })
        };
        let width = self.prover.estimate(&split.size, &typical(0.0)) / unit as f64;
        let sample = typical((width / 4.0).min(256.0));
        for (index, (row, column)) in split.rows.iter_mut().zip(&mut split.columns).enumerate() {
            let mut ends = [0.0; 2];
            for (end, form) in ends.iter_mut().zip([column.clone(), -&*column]) {
                let bounds = self.least(&form, index)?;
                *end = bounds
                    .iter()
                    .map(|each| self.prover.estimate(&each.into(), &sample))
                    .fold(f64::MAX, f64::min);
            }
            let rows = ((ends[0] + ends[0].max(-ends[1])) / 2.0 / width).floor();
            if rows != 0.0
                && rows.abs() < 1e6
                && let Some(moved) =
                    Polynomial::from(&*column).scaled(unit)?.add_scaled(-rows as i64, &split.size)
                && let Some(moved) = in_units(&moved, unit)
            {
                (*row, *column) = (row.plus(rows as i64)?, moved);
            }
        }
        Some(())
    }

    /// The clauses under which the columns fit in a row.
    fn fit(&mut self, split: &Split, unit: i64) -> Option<Vec<Clause>> {
        let everywhere = Set(vec![Vec::new()]);
        let mut rooms = vec![split.size.plus(-unit)?];
        let is_one_row = split
            .rows
            .iter()
            .all(|row| *row == split.rows[0] && self.prover.depth(row.vars()) == 0);
        if !is_one_row {
            let [lowest, highest] = self.extent(&split.columns)?;
            for (low, high) in
                lowest.iter().flat_map(|low| highest.iter().map(move |high| (low, high)))
            {
                rooms.push(rooms[0].add_scaled(-unit, &(&(high - low)).into())?);
            }
        }
        let mut clauses = Vec::new();
        for room in rooms {
            clauses.extend(self.prover.demand_sign(&room, &everywhere)?);
        }
        clauses.iter().flatten().all(|room| !room.is_tiny()).then_some(clauses)
    }

    /// The forms in the parameters whose least and greatest bound one form of each access.
    fn extent(&mut self, forms: &[Affine]) -> Option<[Vec<Affine>; 2]> {
        let mut ends = [Vec::new(), Vec::new()];
        for (end, sign) in ends.iter_mut().zip([1, -1]) {
            for (index, form) in forms.iter().enumerate() {
                for bound in self.least(&(form * sign), index)? {
                    let is_below = |a: &Affine, b: &Affine| match (b - a).as_constant() {
                        Some(gap) => gap >= 0,
                        None => self.prover.implies(&[], &(b - a)),
                    };
                    if !end.contains(&bound) && !end.iter().any(|known| is_below(known, &bound)) {
                        end.retain(|known| !is_below(&bound, known));
                        end.push(bound);
                    }
                }
            }
            end.iter_mut().for_each(|bound| *bound = &*bound * sign);
        }
        Some(ends)
    }

    /// A lower bound for each part of an access's domain.
    fn least(&mut self, form: &Affine, access: usize) -> Option<Vec<Affine>> {
        let domain = self.domains[access];
        let key = (std::ptr::from_ref(domain), form + -form.constant);
        if !self.lowest.contains_key(&key) {
            let mut bounds = Vec::new();
            for part in &domain.0 {
                let choices = self.prover.least(&(&key.1).into(), part, &mut Vec::new())?;
                let best = choices
                    .iter()
                    .min_by_key(|each| (each.numerator.varying_terms().len(), each.denominator))?;
                bounds
                    .push(-&self.prover.quotient(&-&best.numerator.as_affine()?, best.denominator));
            }
            self.lowest.insert(key.clone(), bounds);
        }
        Some(self.lowest[&key].iter().map(|bound| bound + form.constant).collect())
    }
}

impl Split {
    fn of(offsets: &[Polynomial], size: Polynomial, unit: i64) -> Option<Split> {
        let (mut rows, mut columns) = (Vec::new(), Vec::new());
        for offset in offsets {
            let (row, column) = offset.divided(&size)?;
            columns.push(in_units(&column, unit)?);
            rows.push(row);
        }
        Some(Split { size, rows, columns })
    }
}

pub fn in_units(offset: &Polynomial, unit: i64) -> Option<Affine> {
    offset.divided_exactly(unit)?.as_affine()
}

impl Prover {
    /// How far each counter moves an offset, taken to be positive, where that is invariant.
    pub fn steps(&self, offset: &Polynomial) -> Vec<Polynomial> {
        let mut steps = Vec::new();
        for var in offset.vars().filter(|&var| self.depth_of(var) > 0) {
            let step = offset.split(var).0;
            let highest = step.terms.iter().filter(|term| term.0.len() == step.degree());
            let step = if highest.clone().all(|term| term.1 < 0) { step.negated() } else { step };
            if self.depth(step.vars()) == 0 && !steps.contains(&step) {
                steps.push(step);
            }
        }
        steps
    }

    fn estimate(&self, polynomial: &Polynomial, sample: &dyn Fn(Var) -> f64) -> f64 {
        let value = |&var: &Var| match var {
            Var::Quotient(index) => {
                let quotient = &self.quotients[index];
                self.estimate(&(&quotient.dividend).into(), sample) / quotient.divisor as f64
            }
            _ => sample(var),
        };
        polynomial
            .terms
            .iter()
            .map(|term| term.1 as f64 * term.0.iter().map(value).product::<f64>())
            .sum()
    }
}
