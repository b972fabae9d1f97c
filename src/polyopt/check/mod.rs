//! The check that a plan computes what its model does. It knows nothing of how the plan was found:
//! it reads the finished tree by the rules in [`plan`](super::plan), and proves that
//!
//! - every instance is in exactly one piece;
//! - two instances that touch one cell, one of them writing, keep their order;
//! - two lives of a private scalar never interleave in one register;
//! - nothing writes a cell while a packed copy of it is in use.
//!
//! What it cannot prove, it rejects.

use super::conflict::{SHARED, SINK, Source, all_zero, at_sink, counter, effects, touches};
use super::plan::{Kind, Loop, Piece, Plan, Step, TILE};
use super::solver::{Solver, at_most, below, equal, negation, replace};
use crate::scop::{Affine, ArrayId, Conjunction, StatementId, Var};

const MAX_WORK: u64 = 20_000_000;

/// What is wrong with a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Coverage(StatementId),
    Order { source: StatementId, sink: StatementId, array: ArrayId },
    Lives(ArrayId),
    StalePack(ArrayId),
    TooLarge,
}

pub fn check(source: &Source, plan: &Plan) -> Result<(), Flaw> {
    let mut checker = Checker { source, solver: Solver::default(), leaves: Vec::new() };
    checker.collect(&plan.body, &[], &[]);
    (0..source.scop.statements.len()).try_for_each(|statement| checker.coverage(statement))?;
    for a in &checker.leaves {
        checker.lives(a)?;
        for b in &checker.leaves {
            checker.order(a, b)?;
            checker.packs(a, b)?;
            if checker.solver.work() > MAX_WORK {
                return Err(Flaw::TooLarge);
            }
        }
    }
    Ok(())
}

struct Checker<'a> {
    source: &'a Source<'a>,
    solver: Solver,
    leaves: Vec<Leaf<'a>>,
}

struct Leaf<'a> {
    piece: &'a Piece,
    loops: Vec<&'a Loop>,
    /// Its index in the plan's body, and then in that of each loop.
    path: Vec<usize>,
    /// Its instances, and the starts of their tiles.
    parts: Vec<Conjunction>,
}

/// An instance of `a` and one of `b`, the sink.
#[derive(Clone, Copy)]
struct Pair<'a> {
    a: &'a Leaf<'a>,
    b: &'a Leaf<'a>,
}

impl Pair<'_> {
    /// How many loops surround both.
    fn shared(self) -> usize {
        let paths = self.a.path.iter().zip(&self.b.path);
        paths.take_while(|(a, b)| a == b).count().min(self.a.loops.len())
    }

    fn distance(self, depth: usize) -> Affine {
        &at_sink(&self.b.piece.at[depth]) - &self.a.piece.at[depth]
    }

    /// That they are in one iteration, tile or block of a loop.
    fn together(self, depth: usize) -> [Affine; 2] {
        let kind = self.a.loops[depth].kind;
        if let Kind::Tiles(_) = kind {
            return equal(&counter(TILE + depth), &counter(SINK + TILE + depth));
        }
        let (distance, reach) = (self.distance(depth), i64::from(kind.block()) - 1);
        [&distance + reach, &-&distance + reach]
    }

    fn domains(self) -> impl Iterator<Item = Conjunction> {
        let both = |a: &Conjunction, b: &Conjunction| {
            a.iter().cloned().chain(b.iter().map(at_sink)).collect()
        };
        self.a.parts.iter().flat_map(move |a| self.b.parts.iter().map(move |b| both(a, b)))
    }
}

/// That `position` is in the tile of this size that begins at `start`.
fn in_tile(position: &Affine, start: &Affine, size: u32) -> [Affine; 2] {
    [at_most(start, position), below(position, &(start + i64::from(size)))]
}

impl<'a> Checker<'a> {
    fn collect(&mut self, body: &'a [Step], loops: &[&'a Loop], path: &[usize]) {
        for (index, step) in body.iter().enumerate() {
            let path = [path, &[index]].concat();
            match step {
                Step::Loop(inner) => self.collect(&inner.body, &[loops, &[inner]].concat(), &path),
                Step::Run(piece) => {
                    let mut own = piece.within.clone();
                    for (depth, each) in loops.iter().enumerate() {
                        if let Kind::Tiles(size) = each.kind {
                            own.extend(in_tile(&piece.at[depth], &counter(TILE + depth), size));
                        }
                    }
                    let parts = self.source.domain(piece.statement).into_iter();
                    let parts = parts.map(|part| [&part[..], &own].concat()).collect();
                    self.leaves.push(Leaf { piece, loops: loops.to_vec(), path, parts });
                }
            }
        }
    }

    /// Whether a form may be other than 0.
    fn may_differ(&self, known: &[Affine], form: &Affine) -> bool {
        [form + -1, &-form + -1].into_iter().any(|side| self.solver.is_feasible(&[known, &[side]]))
    }

    fn coverage(&self, statement: StatementId) -> Result<(), Flaw> {
        // Pieces in different loops agree on the start of a tile of the same form and size.
        let mut tiles: Vec<(&Affine, Kind)> = Vec::new();
        let mut known = Conjunction::new();
        let mut pieces: Vec<Conjunction> = Vec::new();
        for leaf in self.leaves.iter().filter(|leaf| leaf.piece.statement == statement) {
            let mut starts = Vec::new();
            for (position, each) in leaf.piece.at.iter().zip(&leaf.loops) {
                let index = tiles.iter().position(|&tile| tile == (position, each.kind));
                starts.push(counter(SHARED + index.unwrap_or(tiles.len())));
                if let (None, Kind::Tiles(size)) = (index, each.kind) {
                    known.extend(in_tile(position, &counter(SHARED + tiles.len()), size));
                    tiles.push((position, each.kind));
                }
            }
            let start = |var| match var {
                Var::Counter(number @ TILE..) => Some(starts[number - TILE].clone()),
                _ => None,
            };
            pieces.push(leaf.piece.within.iter().map(|each| replace(each, start)).collect());
        }
        let mut left = self.source.domain(statement);
        let domain = left.clone();
        for (index, piece) in pieces.iter().enumerate() {
            let meets = |other: &Conjunction| {
                domain.iter().any(|part| self.solver.is_feasible(&[&known, part, piece, other]))
            };
            if pieces[..index].iter().any(meets) {
                return Err(Flaw::Coverage(statement));
            }
            let outside = |part: &Conjunction, at: usize| {
                [part, &piece[..at], &[negation(&piece[at])]].concat()
            };
            left = left
                .iter()
                .flat_map(|part| (0..piece.len()).map(move |at| outside(part, at)))
                .collect();
            left.retain(|part| self.solver.is_feasible(&[&known, part]));
        }
        let is_missed = left.iter().any(|part| self.solver.is_feasible(&[part]));
        if is_missed { Err(Flaw::Coverage(statement)) } else { Ok(()) }
    }

    fn order(&self, a: &Leaf, b: &Leaf) -> Result<(), Flaw> {
        let (source, sink, pair) = (a.piece.statement, b.piece.statement, Pair { a, b });
        if pair.shared() == 0 && a.path < b.path {
            return Ok(());
        }
        for conflict in self.source.conflicts(source, sink) {
            let meet = all_zero(&conflict.differences);
            for (same, later) in self.source.orders(source, sink, conflict.array) {
                let ordered = [&meet[..], &all_zero(&same), &later].concat();
                let holds = |domains: Conjunction| {
                    self.keeps_order(pair, [&ordered[..], &domains].concat(), conflict.commutes)
                };
                if self.solver.is_feasible(&[&ordered]) && !pair.domains().all(holds) {
                    return Err(Flaw::Order { source, sink, array: conflict.array });
                }
            }
        }
        Ok(())
    }

    /// Whether the sink runs later in each of these pairs, or if they `commute`, at another time.
    fn keeps_order(&self, pair: Pair, mut pairs: Conjunction, commute: bool) -> bool {
        if !self.solver.is_feasible(&[&pairs]) {
            return true;
        }
        let mut lanes = None;
        for depth in 0..pair.shared() {
            let distance = pair.distance(depth);
            if !commute && !self.solver.implies(&[&pairs], &distance) {
                return false;
            }
            pairs.extend(pair.together(depth));
            if let Kind::Lanes { .. } = pair.a.loops[depth].kind {
                lanes = Some(distance);
            }
        }
        if pair.a.path == pair.b.path {
            lanes.is_none_or(|distance| !self.may_differ(&pairs, &distance))
        } else {
            commute || pair.a.path < pair.b.path || !self.solver.is_feasible(&[&pairs])
        }
    }

    /// An instance parts from all other lives of a scalar further out in the tree than from any
    /// instance of its own life. So no other can come between two of its own.
    fn lives(&self, a: &Leaf) -> Result<(), Flaw> {
        let statements = &self.source.scop.statements;
        let mut arrays: Vec<ArrayId> =
            effects(&statements[a.piece.statement]).map(|each| each.0.array).collect();
        arrays.dedup();
        for array in arrays {
            let copied_at = a.loops.iter().rposition(|each| each.private.contains(&array));
            if self.source.private_depth(array) == 0 && copied_at.is_none() {
                continue;
            }
            let others =
                self.leaves.iter().filter(|b| touches(&statements[b.piece.statement], array));
            let pairs = others.map(|b| Pair { a, b });
            let whole = pairs.clone().map(|pair| self.whole_depth(pair, array)).min().unwrap_or(0);
            let mut near = pairs.filter(|pair| pair.shared() >= whole);
            if copied_at.is_some_and(|depth| depth >= whole)
                || near.any(|pair| self.mixes(pair, array, whole))
            {
                return Err(Flaw::Lives(array));
            }
        }
        Ok(())
    }

    /// Forms that are 0 for two instances in one life.
    fn life_distances(&self, pair: Pair, array: ArrayId) -> Vec<Affine> {
        let shared = self.source.shared_loops(pair.a.piece.statement, pair.b.piece.statement);
        let depths = 0..self.source.private_depth(array).min(shared);
        depths.map(|depth| &counter(SINK + depth) - &counter(depth)).collect()
    }

    /// How many outer loops hold two instances of one life at one position.
    fn whole_depth(&self, pair: Pair, array: ArrayId) -> usize {
        let same = all_zero(&self.life_distances(pair, array));
        let depth = |mut pairs: Conjunction| {
            pairs.extend_from_slice(&same);
            let parts = (0..pair.shared()).find(|&depth| {
                let differs = self.may_differ(&pairs, &pair.distance(depth));
                pairs.extend(pair.together(depth));
                differs
            });
            parts.or_else(|| self.solver.is_feasible(&[&pairs]).then(|| pair.shared()))
        };
        pair.domains().filter_map(depth).min().unwrap_or(pair.a.loops.len())
    }

    /// Whether two lives may use one register in one iteration of the `whole` outer loops.
    fn mixes(&self, pair: Pair, array: ArrayId, whole: usize) -> bool {
        let together =
            (0..whole).flat_map(|depth| match pair.a.loops[depth].private.contains(&array) {
                true => equal(&pair.distance(depth), &Affine::default()),
                false => pair.together(depth),
            });
        let together: Conjunction = together.collect();
        let distances = self.life_distances(pair, array);
        pair.domains().any(|domains| {
            let pairs = [&domains[..], &together].concat();
            distances.iter().any(|distance| self.may_differ(&pairs, distance))
        })
    }

    fn packs(&self, a: &Leaf, b: &Leaf) -> Result<(), Flaw> {
        let (pair, statements) = (Pair { a, b }, &self.source.scop.statements);
        for (depth, each) in a.loops[..pair.shared()].iter().enumerate() {
            for pack in each.packs.iter().filter(|pack| pack.statement == a.piece.statement) {
                let read = &statements[pack.statement].reads[pack.read];
                let writes = effects(&statements[b.piece.statement]).filter(|each| each.1);
                for (write, ..) in writes.filter(|write| write.0.array == read.array) {
                    let mut meet = all_zero(&self.source.differences(read, write));
                    meet.extend((0..=depth).flat_map(|outer| pair.together(outer)));
                    if pair.domains().any(|domains| self.solver.is_feasible(&[&meet, &domains])) {
                        return Err(Flaw::StalePack(read.array));
                    }
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
