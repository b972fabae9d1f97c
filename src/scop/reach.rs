//! When and in which iterations a point of the region is reached.

use std::rc::Rc;

use super::affine::{Conjunction, Set};
use super::prover::{Prover, insert};
use crate::llvm::{Block, Value};

const MOST_PATHS: usize = 8;

/// The order of the points within one iteration. New statements fit between those of the old code.
pub type Time = u64;
pub const TICK: Time = 1 << 20;

/// A condition on data, and the value that it must have.
pub type Literal = (Value, bool);

/// One way to a point. Each literal may be evaluated only where those before it hold.
#[derive(Clone, PartialEq)]
pub struct Path {
    pub set: Set,
    pub literals: Vec<Literal>,
}

/// The ways to a point, which exclude one another. Points that always run together mostly share one.
pub struct Reach {
    /// The union of the paths' sets.
    pub domain: Set,
    pub paths: Vec<Path>,
}

#[derive(Clone)]
pub struct Place {
    pub reach: Rc<Reach>,
    /// The loops around it, outermost first, as indices of spans.
    pub nest: Rc<[usize]>,
    /// The block from which it sees values.
    pub block: Block,
    pub time: Time,
    /// Whether it runs in the first iteration of all those loops.
    pub is_certain: bool,
}

impl Place {
    pub fn domain(&self) -> &Set {
        &self.reach.domain
    }

    pub fn later(&self, by: usize) -> Place {
        Place { time: self.time + by as Time, ..self.clone() }
    }

    pub fn shared_depth(&self, other: &Place) -> usize {
        shared_depth(&self.nest, &other.nest)
    }

    /// Whether a loop around this place has ended by the time of the other.
    pub fn has_ended_at(&self, other: &Place) -> bool {
        self.shared_depth(other) < self.nest.len()
    }
}

pub fn shared_depth(one: &[usize], other: &[usize]) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}

impl Reach {
    pub fn of(domain: Set) -> Rc<Reach> {
        Rc::new(Reach { paths: vec![Path { set: domain.clone(), literals: Vec::new() }], domain })
    }

    pub fn depends_on_data(&self) -> bool {
        self.paths.iter().any(|path| !path.literals.is_empty())
    }

    /// With more constraints, which are not searched for contradictions.
    pub fn bounded(&self, rows: &Conjunction) -> Rc<Reach> {
        let bound = |set: &Set| {
            let mut set = set.clone();
            for part in &mut set.0 {
                rows.iter().for_each(|row| insert(part, row.clone()));
            }
            set
        };
        let paths = self.paths.iter().map(|path| Path { set: bound(&path.set), ..path.clone() });
        Rc::new(Reach { domain: bound(&self.domain), paths: paths.collect() })
    }

    pub fn within(&self, set: &Set, prover: &Prover) -> Option<Rc<Reach>> {
        let mut paths = Vec::new();
        for path in &self.paths {
            paths.push(Path { set: prover.intersection(&path.set, set)?, ..path.clone() });
        }
        paths.retain(|path| !path.set.0.is_empty());
        Reach::from_paths(paths, prover)
    }

    pub fn given(&self, literal: Literal) -> Rc<Reach> {
        let mut paths = self.paths.clone();
        paths.iter_mut().for_each(|path| path.literals.push(literal));
        Rc::new(Reach { domain: self.domain.clone(), paths })
    }

    /// `None` if it takes too many paths or parts.
    pub fn union(all: &[Rc<Reach>], prover: &Prover) -> Option<Rc<Reach>> {
        if let [only] = all {
            return Some(only.clone());
        }
        let mut pending: Vec<Path> = all.iter().rev().flat_map(|each| each.paths.clone()).collect();
        let mut done: Vec<Path> = Vec::new();
        while let Some(mut path) = pending.pop() {
            if let Some(at) = done.iter().position(|other| other.literals == path.literals) {
                path.set = prover.coalesced([done.remove(at).set.0, path.set.0].concat())?;
            } else if let Some(at) = done.iter().position(|other| other.complements(&path)) {
                done.remove(at);
                path.literals.pop();
            } else {
                done.push(path);
                continue;
            }
            pending.push(path);
        }
        Reach::from_paths(done, prover)
    }

    fn from_paths(paths: Vec<Path>, prover: &Prover) -> Option<Rc<Reach>> {
        let domain = match &paths[..] {
            [only] => only.set.clone(),
            _ => prover.coalesced(paths.iter().flat_map(|path| path.set.0.clone()).collect())?,
        };
        (paths.len() <= MOST_PATHS).then(|| Rc::new(Reach { domain, paths }))
    }

    /// Whether this is reached whenever the other is.
    pub fn covers(self: &Rc<Reach>, other: &Rc<Reach>, prover: &Prover) -> bool {
        let covers = |mine: &Path| {
            other.paths.iter().all(|path| path.literals.starts_with(&mine.literals))
                && other.domain.0.iter().all(|part| {
                    mine.set.0.iter().any(|rows| rows.iter().all(|row| prover.implies(part, row)))
                })
        };
        Rc::ptr_eq(self, other) || self.paths.iter().any(covers)
    }
}

impl Path {
    fn complements(&self, other: &Path) -> bool {
        match (self.literals.split_last(), other.literals.split_last()) {
            (Some((a, before_a)), Some((b, before_b))) => {
                *a == (b.0, !b.1) && before_a == before_b && self.set == other.set
            }
            _ => false,
        }
    }
}
