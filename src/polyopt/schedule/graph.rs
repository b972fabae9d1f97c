//! Dependences: the pairs of instances that touch one cell, at least one of them writing.

use std::rc::Rc;

use super::piece::{Axis, Piece, with_counters};
use crate::polyopt::conflict::{SHARED, SINK, Source, at_sink};
use crate::polyopt::solver::{Solver, equal, replace};
use crate::scop::{Affine, ArrayId, Conjunction, Var};

/// A convex set of pairs of instances. The equalities between them are solved, so that most
/// distances come out as plain numbers.
#[derive(Clone)]
pub struct Pairs {
    /// The counters of the source and of the sink, in terms of the unknowns that remain.
    ends: [Vec<Affine>; 2],
    constraints: Conjunction,
}

impl Pairs {
    /// Those of the pairs at which a form is 0. It may leave an empty set unnoticed.
    fn equate(&mut self, zero: &Affine) -> Option<()> {
        let is_solvable = |term: &&(Var, i64)| matches!(term, (Var::Counter(..SHARED), 1 | -1));
        if let Some(&(var, factor)) = zero.terms.iter().rev().find(is_solvable) {
            let value = &zero.without(var) * -factor;
            let forms = self.ends.iter_mut().flatten().chain(&mut self.constraints);
            forms
                .filter(|form| form.factor(var) != 0)
                .for_each(|form| *form = form.substitute(var, &value));
        } else if let Some(number) = zero.as_constant() {
            return (number == 0).then_some(());
        } else {
            self.constraints.extend(equal(zero, &Affine::default()));
        }
        Some(())
    }

    /// A form in the counters of both ends, in terms of the unknowns.
    fn resolve(&self, form: &Affine) -> Affine {
        replace(form, |var| match var {
            Var::Counter(depth @ ..SINK) => Some(self.ends[0][depth].clone()),
            Var::Counter(number @ ..SHARED) => Some(self.ends[1][number - SINK].clone()),
            _ => None,
        })
    }

    /// Those whose ends meet these constraints, if there may be any.
    fn within(&self, ends: [&[Affine]; 2], solver: &Solver) -> Option<Pairs> {
        let mut pairs = self.clone();
        for (constraints, counters) in ends.iter().zip(&self.ends) {
            for new in constraints.iter().map(|each| with_counters(each, counters)) {
                if !pairs.constraints.contains(&new) {
                    pairs.constraints.push(new);
                }
            }
        }
        solver.is_feasible(&[&pairs.constraints]).then_some(pairs)
    }
}

#[derive(Clone)]
pub struct Edge {
    pub source: usize,
    pub sink: usize,
    pub array: ArrayId,
    pub is_flow: bool,
    /// Whether the ends may run in either order, as long as they do not run at once.
    pub commutes: bool,
    /// For a private scalar, its private depth. The ends are in one life.
    private_depth: usize,
    pairs: Rc<Pairs>,
}

impl Edge {
    /// How much further the sink is than the source, given the position of each.
    pub fn distance(&self, source: &Affine, sink: &Affine) -> Affine {
        &with_counters(sink, &self.pairs.ends[1]) - &with_counters(source, &self.pairs.ends[0])
    }

    pub fn maximum(&self, form: &Affine, solver: &Solver) -> Option<i64> {
        form.as_constant().or_else(|| solver.maximum(&[&self.pairs.constraints], form))
    }

    pub fn is_always_zero(&self, form: &Affine, solver: &Solver) -> bool {
        let holds = |form: &Affine| solver.implies(&[&self.pairs.constraints], form);
        form.as_constant().map_or_else(|| holds(&-form) && holds(form), |number| number == 0)
    }
}

/// Pieces, and the dependences between them that the loops around them do not carry.
#[derive(Clone)]
pub struct Graph {
    pub pieces: Vec<Piece>,
    pub edges: Vec<Edge>,
}

impl Graph {
    /// `None` if there are more than `limit` dependences.
    pub fn new(source: &Source, pieces: Vec<Piece>, solver: &Solver, limit: usize) -> Option<Self> {
        let domains: Vec<_> = pieces.iter().map(|piece| source.domain(piece.statement)).collect();
        let mut edges = Vec::new();
        for (from, to) in (0..pieces.len()).flat_map(|a| (0..pieces.len()).map(move |b| (a, b))) {
            let (a, b) = (&pieces[from], &pieces[to]);
            let ends = [a.counters.clone(), b.counters.iter().map(at_sink).collect()];
            for conflict in source.conflicts(a.statement, b.statement) {
                for (same, constraints) in source.orders(a.statement, b.statement, conflict.array) {
                    let mut pairs = Pairs { ends: ends.clone(), constraints };
                    let mut zeros = same.iter().chain(&conflict.differences);
                    if zeros.try_for_each(|zero| pairs.equate(&pairs.resolve(zero))).is_none() {
                        continue;
                    }
                    let parts = domains[from]
                        .iter()
                        .flat_map(|a| domains[to].iter().map(move |b| [&a[..], b]));
                    edges.extend(parts.filter_map(|ends| pairs.within(ends, solver)).map(
                        |pairs| Edge {
                            source: from,
                            sink: to,
                            array: conflict.array,
                            is_flow: conflict.is_flow,
                            commutes: conflict.commutes,
                            private_depth: source.private_depth(conflict.array),
                            pairs: Rc::new(pairs),
                        },
                    ));
                }
                (edges.len() <= limit).then_some(())?;
            }
        }
        Some(Graph { pieces, edges })
    }

    /// The piece with the most instances among those with the most free counters.
    pub fn lead(&self) -> usize {
        let weight =
            |&index: &usize| (self.pieces[index].rank(), self.pieces[index].volume() as u64);
        (0..self.pieces.len()).rev().max_by_key(weight).expect("a graph has a piece")
    }

    /// Whether the edge is within a life of a scalar that has other lives in this graph. Its ends
    /// must then stay together, lest another life come between them.
    pub fn is_tied(&self, edge: &Edge) -> bool {
        self.pieces[edge.source].free().next().is_some_and(|depth| depth < edge.private_depth)
    }

    /// The graph of some of the pieces.
    pub fn part(&self, members: &[usize]) -> Graph {
        let index = |piece| members.iter().position(|&member| member == piece);
        let edge = |edge: &Edge| {
            Some(Edge { source: index(edge.source)?, sink: index(edge.sink)?, ..edge.clone() })
        };
        Graph {
            pieces: members.iter().map(|&member| self.pieces[member].clone()).collect(),
            edges: self.edges.iter().filter_map(edge).collect(),
        }
    }

    /// The graph at one position along an axis.
    pub fn fix(&self, axis: Axis, positions: &[Affine], solver: &Solver) -> Graph {
        let mut pieces = self.pieces.clone();
        pieces.iter_mut().zip(positions).for_each(|(piece, position)| piece.fix(axis, position));
        let edge = |edge: &Edge| {
            let distance = edge.distance(&positions[edge.source], &positions[edge.sink]);
            if let Some(number) = distance.as_constant() {
                return (number == 0).then(|| edge.clone());
            }
            let mut pairs = Pairs::clone(&edge.pairs);
            pairs.equate(&distance)?;
            solver
                .is_feasible(&[&pairs.constraints])
                .then(|| Edge { pairs: Rc::new(pairs), ..edge.clone() })
        };
        Graph { pieces, edges: self.edges.iter().filter_map(edge).collect() }
    }

    /// The graph of new pieces, each the part of an old one that lies in its own hull.
    pub fn divide(&self, parts: Vec<(usize, Piece)>, solver: &Solver) -> Graph {
        let parts_of = |old: usize| {
            let found = parts.iter().enumerate().filter(move |(_, part)| part.0 == old);
            found.map(move |(index, part)| (index, &part.1.hull[self.pieces[old].hull.len()..]))
        };
        let mut edges = Vec::new();
        for edge in &self.edges {
            for (source, from) in parts_of(edge.source) {
                let Some(pairs) = edge.pairs.within([from, &[]], solver) else { continue };
                for (sink, to) in parts_of(edge.sink) {
                    let pairs = pairs.within([&[], to], solver).map(Rc::new);
                    edges.extend(pairs.map(|pairs| Edge { source, sink, pairs, ..edge.clone() }));
                }
            }
        }
        Graph { pieces: parts.into_iter().map(|part| part.1).collect(), edges }
    }

    /// The strongly connected components, in an order in which they may run: as near to that of the
    /// pieces as the dependences allow.
    pub fn components(&self) -> Vec<Vec<usize>> {
        let count = self.pieces.len();
        let mut reaches = vec![vec![false; count]; count];
        for edge in self.edges.iter().filter(|edge| !edge.commutes || self.is_tied(edge)) {
            reaches[edge.source][edge.sink] = true;
            reaches[edge.sink][edge.source] |= self.is_tied(edge);
        }
        for via in 0..count {
            let onward = reaches[via].clone();
            for row in reaches.iter_mut().filter(|row| row[via]) {
                row.iter_mut().zip(&onward).for_each(|(old, new)| *old |= new);
            }
        }
        let mut left: Vec<usize> = (0..count).collect();
        let mut components = Vec::new();
        while let Some(&first) =
            left.iter().find(|&&a| left.iter().all(|&b| !reaches[b][a] || reaches[a][b]))
        {
            components.push(left.extract_if(.., |b| *b == first || reaches[*b][first]).collect());
        }
        components
    }
}
