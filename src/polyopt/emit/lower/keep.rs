//! Chooses the cells that stay in registers while a loop runs: accumulators, and operands that
//! the loop does not move along. Each is kept across the outermost loop that allows it.

use super::bounds::exactly;
use crate::polyopt::emit::code::{Array, Home, Kept, Node, Run, Spread, Version, mentions};
use crate::polyopt::plan::TILE;
use crate::polyopt::solver::{Solver, replace};
use crate::scop::{Access, Affine, Conjunction, Var};

pub fn choose(solver: &Solver, arrays: &[Array], body: &mut [Node]) {
    Keeper { solver, arrays, outer: Vec::new(), next: 0 }.nodes(body);
}

struct Keeper<'a> {
    solver: &'a Solver,
    arrays: &'a [Array],
    /// The counters of the loops around the one in hand.
    outer: Vec<Var>,
    next: usize,
}

/// An access of a run.
#[derive(Clone, Copy)]
struct Site<'a> {
    run: &'a Run,
    access: &'a Access,
    /// The run's index among those of the loop, and the access's in the run.
    at: (usize, usize),
}

impl Site<'_> {
    fn is_write(&self) -> bool {
        self.at.1 == self.run.statement.reads.len()
    }

    fn spreads(&self) -> Vec<Spread> {
        let moves = |spread: &Spread| mentions(&self.access.subscripts, spread.position);
        self.run.spreads.iter().copied().filter(moves).collect()
    }
}

impl Keeper<'_> {
    fn nodes(&mut self, nodes: &mut [Node]) {
        for node in nodes {
            match node {
                Node::If(_, body) => self.nodes(body),
                Node::Run(_) => {}
                Node::Loop(l) => {
                    self.version(&mut l.main);
                    self.outer.push(l.counter);
                    self.nodes(&mut l.main.body);
                    l.edge.iter_mut().for_each(|edge| self.nodes(&mut edge.body));
                    self.outer.pop();
                }
            }
        }
    }

    fn version(&mut self, version: &mut Version) {
        let mut runs = runs(&mut version.body);
        let all = runs
            .iter()
            .enumerate()
            .flat_map(|(run, each)| (0..each.uses.len()).map(move |access| (run, access)));
        for at in all.collect::<Vec<_>>() {
            let Some((kept, members)) = self.group(&runs, at, &version.facts) else { continue };
            for (run, access) in members {
                let run = &mut *runs[run];
                let holds = |c| self.solver.implies(&[&kept.is_real, &version.facts], c);
                run.uses[access].is_partial = !run.predicate.iter().all(holds);
                run.uses[access].kept = Some(kept.id);
            }
            version.kept.push(kept);
            self.next += 1;
        }
    }

    /// The registers for one access, and all the accesses that share them.
    fn group(
        &self,
        runs: &[&mut Run],
        at: (usize, usize),
        facts: &[Affine],
    ) -> Option<(Kept, Vec<(usize, usize)>)> {
        let run = &*runs[at.0];
        let access = run.statement.accesses().nth(at.1)?;
        let (lead, usage) = (Site { run, access, at }, &run.uses[at.1]);
        let spreads = lead.spreads();
        let is_still = |var| {
            !matches!(var, Var::Counter(_))
                || self.outer.contains(&var)
                || spreads.iter().any(|s| s.position == var && self.outer.contains(&s.start))
        };
        let home = self.arrays[access.array].home;
        if usage.kept.is_some()
            || !usage.is_certain
            || home == Home::Copies(1)
            || !access.subscripts.iter().flat_map(Affine::vars).all(is_still)
        {
            return None;
        }
        let sites = runs.iter().enumerate().flat_map(|(index, run)| {
            let site = move |(nth, access)| Site { run, access, at: (index, nth) };
            run.statement.accesses().enumerate().map(site)
        });
        let sites: Vec<_> = sites.filter(|site| site.access.array == access.array).collect();
        if sites.iter().any(|site| site.access.indirect.is_some()) {
            return None;
        }
        let is_private = matches!(home, Home::Copies(_));
        let is_real = if is_private {
            // The copy that a pinned piece names may not exist.
            if spreads.len() < access.subscripts.len() {
                return None;
            }
            Vec::new()
        } else {
            let cells = exactly(self.solver, &run.domain, |var| !is_still(var))?;
            self.solver.simplify(cells, facts)
        };
        let is_member = |site: &Site| {
            site.access.subscripts == access.subscripts
                && site.spreads() == spreads
                && site.run.uses[site.at.1].kept.is_none()
                && is_real.iter().all(|c| self.solver.implies(&[&site.run.facts], c))
        };
        let (members, others): (Vec<_>, Vec<_>) = sites.into_iter().partition(is_member);
        let is_written = members.iter().any(Site::is_write);
        // Every cell that is stored afterwards must be one that the source stores to.
        let is_stored = || {
            is_private
                || members
                    .iter()
                    .any(|m| m.is_write() && m.at.0 == at.0 && run.uses[m.at.1].is_certain)
        };
        let cells = [facts, &is_real].concat();
        let clashes =
            |other: &Site| (is_written || other.is_write()) && self.meet(access, &cells, other);
        if is_written && !(is_stored() && copies_are_apart(access, &spreads))
            || others.iter().any(clashes)
        {
            return None;
        }
        let kept = Kept { id: self.next, access: access.clone(), spreads, is_real, is_written };
        Some((kept, members.iter().map(|site| site.at).collect()))
    }

    /// Whether a site may touch one of the kept `cells` during one run of the loop.
    fn meet(&self, access: &Access, cells: &[Affine], other: &Site) -> bool {
        let apart = |form: &Affine| {
            replace(form, |var| match var {
                Var::Counter(number) if !self.outer.contains(&var) => {
                    Some(Var::Counter(number + 4 * TILE).into())
                }
                _ => None,
            })
        };
        let pairs = access.subscripts.iter().zip(&other.access.subscripts);
        let same = pairs.map(|(a, b)| a - &apart(b)).flat_map(|gap| [-&gap, gap]);
        let there: Conjunction = other.run.facts.iter().map(apart).chain(same).collect();
        self.solver.is_feasible(&[cells, &there])
    }
}

/// Whether the registers of any two copies have no cell in common.
fn copies_are_apart(access: &Access, spreads: &[Spread]) -> bool {
    spreads.iter().all(|spread| {
        access.subscripts.iter().any(|subscript| {
            spreads.iter().all(|other| (subscript.factor(other.position) != 0) == (other == spread))
        })
    })
}

fn runs(nodes: &mut [Node]) -> Vec<&mut Run> {
    let of = |node| match node {
        &mut Node::Run(ref mut run) => vec![run],
        Node::If(_, body) => runs(body),
        Node::Loop(l) => {
            let versions = [&mut l.main].into_iter().chain(&mut l.edge);
            versions.flat_map(|version| runs(&mut version.body)).collect()
        }
    };
    nodes.iter_mut().flat_map(of).collect()
}
