//! Chooses a basis for each row of a family, so that the differences are few and simple.
//!
//! Rows that differ in one coefficient lie on a *line*. Sorting finds each row's neighbours on its
//! lines, and the bases are a minimum spanning tree of those, so no two rows are compared unless
//! they are neighbours.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::successors;

use rustc_hash::FxHashMap;

use super::polynomial::{Polynomial, Term};

/// A row, and the row that it is computed from. In a list of links, bases come first.
#[derive(Clone, Copy)]
pub struct Link {
    pub row: usize,
    pub basis: Option<usize>,
}

/// How bad a step from one row to another is. The fields are in order of importance.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Weight {
    terms_to_compute: usize,
    /// A difference is computed once, however many steps use it.
    popularity: Reverse<usize>,
    /// Such a step computes its basis before the program needs it.
    backwards: bool,
    distance: usize,
}

/// For each row, the rows that could be computed from it.
pub struct Neighbours(Vec<Vec<(Weight, usize)>>);

impl Neighbours {
    /// `rows` are in program order. `exists` says whether the program already has a value.
    pub fn new(rows: &[Polynomial], exists: impl Fn(&Polynomial) -> bool) -> Self {
        let pairs = neighbouring_pairs(rows);
        let differences: Vec<_> = pairs.iter().map(|&(a, b)| rows[b].minus(&rows[a])).collect();
        let size = |each: &Polynomial| each.fingerprint().min(each.scaled(-1).fingerprint());
        let mut popularity = FxHashMap::<u64, usize>::default();
        for difference in &differences {
            *popularity.entry(size(difference)).or_default() += 1;
        }

        let mut steps = vec![Vec::new(); rows.len()];
        for (&(a, b), difference) in pairs.iter().zip(&differences) {
            let terms = difference.terms().len();
            let is_simple = terms == 1 || exists(&difference.factor_content().1);
            for (from, to) in [(a, b), (b, a)] {
                let is_shortcut = is_simple || terms + 1 < rows[to].terms().len();
                // Any other atom of the basis could be poison, or not be defined yet.
                if is_shortcut && rows[to].has_all_atoms_of(&rows[from]) {
                    let weight = Weight {
                        terms_to_compute: if is_simple { 1 } else { terms },
                        popularity: Reverse(popularity[&size(difference)]),
                        backwards: to < from,
                        distance: b - a,
                    };
                    steps[from].push((weight, to));
                }
            }
        }
        Self(steps)
    }

    /// Grows a tree from `origin`, and another from each row that is still left out.
    pub fn link(&self, origin: usize) -> Vec<Link> {
        let mut linked = vec![false; self.0.len()];
        let mut links = Vec::with_capacity(self.0.len());
        let mut frontier = BinaryHeap::new();
        for root in [origin].into_iter().chain(0..self.0.len()) {
            frontier.push(Reverse((None, root, None)));
            while let Some(Reverse((_, row, basis))) = frontier.pop() {
                if !std::mem::replace(&mut linked[row], true) {
                    links.push(Link { row, basis });
                    let steps = self.0[row].iter().filter(|&&(_, to)| !linked[to]);
                    frontier.extend(steps.map(|&(cost, to)| Reverse((Some(cost), to, Some(row)))));
                }
            }
        }
        links
    }
}

/// Rows that are next to each other on a line or in the program, or that differ by having a term.
fn neighbouring_pairs(rows: &[Polynomial]) -> Vec<(usize, usize)> {
    let by_fingerprint: FxHashMap<u64, usize> =
        rows.iter().enumerate().map(|(index, row)| (row.fingerprint(), index)).collect();
    let mut pairs: Vec<_> = (1..rows.len()).map(|index| (index - 1, index)).collect();
    let mut points = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        for (term, others) in row.fingerprints_without_each_term() {
            pairs.extend(by_fingerprint.get(&others).map(|&without| (without, index)));
            let direction = Term { coefficient: 1, ..*term }.fingerprint();
            points.push(((direction, others), term.coefficient, index));
        }
    }
    points.sort_unstable();
    let on_one_line = points.windows(2).filter(|pair| pair[0].0 == pair[1].0);
    pairs.extend(on_one_line.map(|pair| (pair[0].2, pair[1].2)));
    for (a, b) in &mut pairs {
        (*a, *b) = (*a.min(b), *a.max(b));
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// Shortens each run of equal steps. `fan` rows in turn share a basis, which addressing modes can
/// then add multiples of the step to; and after `max_chain` such groups, a row skips back to the
/// start, so that the chain of dependent adds grows with the logarithm of the run's length.
pub fn shorten(links: &[Link], rows: &[Polynomial], fan: usize, max_chain: usize) -> Vec<Link> {
    let mut bases = vec![None; rows.len()];
    let mut runs = vec![(0, 0); rows.len()];
    let shortened = links.iter().map(|&Link { row, basis }| {
        bases[row] = basis;
        let Some(basis) = basis else { return Link { row, basis } };
        let step = rows[row].minus(&rows[basis]).fingerprint();
        let (previous_step, previous_length) = runs[basis];
        let length: usize = if step == previous_step { previous_length + 1 } else { 1 };
        runs[row] = (step, length);
        let skips = successors(Some(fan), |skip| skip.checked_mul(max_chain.max(2)));
        let back = skips.take_while(|&skip| length.is_multiple_of(skip)).last();
        let back = back.unwrap_or(length % fan);
        Link { row, basis: successors(Some(row), |&each| bases[each]).nth(back) }
    });
    shortened.collect()
}
