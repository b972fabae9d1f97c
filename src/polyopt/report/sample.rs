//! A model run at a small size, to find instances and dependences that a drawing can show.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::scop::{Access, Affine, ArrayId, Node, Scop, StatementId, Var};

/// The value of every parameter, and the most iterations that a loop takes.
pub const SIZE: i64 = 12;
/// The most iterations in all.
const MAX_STEPS: usize = 200_000;

pub struct Instance {
    pub statement: StatementId,
    pub counters: Vec<i64>,
    /// The indices of the instances whose results it reads.
    pub sources: Vec<usize>,
}

/// The instances in their original order. In deep nests only the loops at `depths` run far.
pub fn run(scop: &Scop, depths: [usize; 2]) -> Vec<Instance> {
    let mut run =
        Run { scop, depths, steps: 0, instances: Vec::new(), writers: FxHashMap::default() };
    run.body(&scop.body, &mut Vec::new());
    run.instances
}

/// The instances of the same statement whose results reach one, by way of a few others at most.
pub fn origins<'a>(instances: &'a [Instance], of: &'a Instance) -> Vec<&'a Instance> {
    let (mut found, mut others) = (Vec::new(), vec![of]);
    for _ in 0..3 {
        let sources = others.iter().flat_map(|each| &each.sources).unique();
        let (same, rest): (Vec<_>, _) =
            sources.map(|&at| &instances[at]).partition(|each| each.statement == of.statement);
        found.extend(same);
        others = rest;
    }
    found
}

pub fn value(scop: &Scop, form: &Affine, counters: &[i64]) -> i64 {
    form.terms.iter().fold(form.constant, |sum, &(var, factor)| {
        let value = match var {
            Var::Param(_) => SIZE,
            Var::Counter(depth) => counters.get(depth).copied().unwrap_or(0),
            Var::Quotient(id) => {
                let quotient = &scop.quotients[id];
                value(scop, &quotient.dividend, counters).div_euclid(quotient.divisor)
            }
        };
        sum.saturating_add(value.saturating_mul(factor))
    })
}

struct Run<'a> {
    scop: &'a Scop,
    depths: [usize; 2],
    steps: usize,
    instances: Vec<Instance>,
    /// The last instance that wrote each cell.
    writers: FxHashMap<(ArrayId, Vec<i64>), usize>,
}

impl Run<'_> {
    fn body(&mut self, body: &[Node], counters: &mut Vec<i64>) {
        let (scop, depth) = (self.scop, counters.len());
        for node in body {
            match node {
                Node::Statement(id) => self.statement(*id, counters),
                Node::Loop(band) => {
                    let bounds = |sign: i64| {
                        let own =
                            band.bounds.iter().map(|each| (each.factor(Var::Counter(depth)), each));
                        let own = own.filter(|each| each.0.signum() == sign);
                        own.map(|(factor, each)| {
                            value(scop, each, counters).div_euclid(factor.abs())
                        })
                        .min()
                    };
                    let (first, last) = (-bounds(1).unwrap_or(0), bounds(-1).unwrap_or(i64::MAX));
                    let is_long = scop.depth() <= 4 || self.depths.contains(&depth);
                    for counter in (first..=last).take(if is_long { SIZE as usize } else { 2 }) {
                        self.steps += 1;
                        if self.steps < MAX_STEPS {
                            counters.push(counter);
                            self.body(&band.body, counters);
                            counters.pop();
                        }
                    }
                }
            }
        }
    }

    fn statement(&mut self, id: StatementId, counters: &[i64]) {
        let (scop, statement) = (self.scop, &self.scop.statements[id]);
        let at = |form: &Affine| value(scop, form, counters);
        if statement.domain.0.iter().any(|part| part.iter().all(|each| at(each) >= 0)) {
            let cell = |access: &Access| (access.array, access.subscripts.iter().map(at).collect());
            let reads = statement.reads.iter().filter(|read| read.indirect.is_none());
            let sources = reads.filter_map(|read| self.writers.get(&cell(read)).copied()).collect();
            self.writers.insert(cell(&statement.write), self.instances.len());
            self.instances.push(Instance { statement: id, counters: counters.to_vec(), sources });
        }
    }
}
